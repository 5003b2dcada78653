/* What the interactive views ask an explorer before they annotate. */
#pragma once

#include "query/explorer.h"

/* The question that annotation needs answered, under the filters of `asked`. It fills in `options`, which
 * must last as long as the question. */
Question annotate_question(const Recording *recording, const QueryOptions *asked, const GArray *zooms,
                           QueryOptions *options);

/* As `annotate_question`, for data types. */
Question type_question(const Recording *recording, const QueryOptions *asked, const GArray *zooms,
                       QueryOptions *options);

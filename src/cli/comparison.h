/* The two sides of a diff, as the command line names them. */
#pragma once

#include "cli/input.h"
#include "query/diff.h"

typedef struct {
    GPtrArray *paths[SIDES]; /* of the options, and then of the operands; they may be patterns */
    DiffOptions options;

    Input inputs[SIDES];
    Explorer explorers[SIDES];
} Comparison;

/* Into a Comparison. */
extern const Option comparison_options[];

/* Opens both sides with the options in `common`, which must outlive them. The operands fill the sides that no
 * option has named, and may be NULL. */
bool comparison_open(Comparison *comparison, const Input *common, const GPtrArray *operands, GError **error);

Diff *comparison_ask(Comparison *comparison, const Question *question, GError **error);

/* A new array of the lines that should go with the result. */
GPtrArray *comparison_warnings(const Comparison *comparison, const Diff *diff);

/* Start with `g_auto(Comparison) comparison = {0}`, after the common Input. */
void comparison_clear(Comparison *comparison);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Comparison, comparison_clear)

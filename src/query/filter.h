/* Which samples and frames a query looks at. A zeroed filter keeps all. */
#pragma once

#include "profile/needs.h"

typedef struct {
    bool is_relative; /* percentages are of what the filter keeps */
} Filter;

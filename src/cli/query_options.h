/* The options that make up a query, for every command that runs one. */
#pragma once

#include "cli/options.h"

extern const Option query_options[]; /* into a QueryOptions */
extern const Option key_options[];   /* into a KeyOptions */

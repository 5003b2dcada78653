/* The options that make up a query, for every command that runs one. */
#pragma once

#include "cli/options.h"

/* With a QueryOptions as their settings. */
extern const Setting query_settings[];

extern const Option query_options[]; /* into a QueryOptions */
extern const Option key_options[];   /* into a KeyOptions */

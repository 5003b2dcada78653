/* The options that choose samples and frames, for every command that reads a profile. */
#pragma once

#include "cli/config.h"
#include "cli/options.h"
#include "query/filter.h"

typedef struct {
    const char *comms, *hosts, *pids, *tids, *cpus, *sockets, *times, *percentage, *max_stack;
    const char *objects, *symbols, *symbol_part, *callers, *callees, *ignored_callees;
    GPtrArray *focused, *ignored, *hidden;
    bool collapses_recursion;

    Filter filter; /* its parts are the settings' own */
} FilterSettings;

/* Both into a FilterSettings. */
extern const Option filter_options[];
extern const Setting filter_settings[];

/* Fills in `filter` once the options are parsed. */
bool filter_settings_finish(FilterSettings *settings, NameStyle names, GError **error);

/* Start with `g_auto(FilterSettings) settings = {0}`. */
void filter_settings_clear(FilterSettings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FilterSettings, filter_settings_clear)

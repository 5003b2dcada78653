/* A command line that is meant for `perf record`, understood just well enough to add to it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *name;  /* the long one, also where it was negated */
    const char *value; /* or NULL */
} PerfOption;

typedef struct {
    GPtrArray *words; /* the options and their values as they were given, without hotlens's own */
    GArray *options;  /* of PerfOption */
    char **command;   /* ends with NULL, and may be empty */
    bool waits, wants_help, wants_version;
} PerfWords;

/* Borrows the texts of `arguments`, which ends with NULL. */
PerfWords perf_words_split(char **arguments);
void perf_words_clear(PerfWords *words);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PerfWords, perf_words_clear)

/* The last option that has one of the names, which spaces separate; NULL if there is none. */
const PerfOption *perf_words_find(const PerfWords *words, const char *names);

/* Whether an event of -e is a tracepoint, a probe or a breakpoint, whose every hit perf would record. */
bool perf_words_trace(const PerfWords *words);

/* The words as a shell would need them. To be freed. */
char *shell_line(char *const *words);

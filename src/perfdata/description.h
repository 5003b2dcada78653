/* What a header says about the machine, the command and the events, as facts to show. What it does not say is
 * left out. */
#pragma once

#include "perfdata/recording.h"

typedef struct {
    const char *key;   /* for programs, such as "perf_version" */
    const char *title; /* for people */
    char *value;       /* as recorded, so not yet printable */
} Fact;

/* These return an array of Fact, which frees its values. */
GArray *describe_header(const Header *header);
GArray *describe_event(const Header *header, const Event *event);
GArray *describe_part(const Recording *part); /* of a combined recording */

/* The names of these PERF_SAMPLE_ bits, in lower case. */
char *describe_fields(uint64_t sample_type, const char *separator);

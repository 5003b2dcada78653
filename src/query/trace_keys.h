/* The keys that a recording's tracepoints give: `trace`, and one for each field that is asked for.
 *
 * A name is [EVENT.]FIELD[/raw], where FIELD may be `*`. A field that several events have is one key. */
#pragma once

#include "base/suggest.h"
#include "perfdata/recording.h"
#include "query/keys.h"
#include "query/trace_printer.h"

typedef struct TraceKeys TraceKeys;

/* The recording must outlive the result, which owns the keys that it gives. */
TraceKeys *trace_keys_new(const Recording *recording, const KeyOptions *options);
void trace_keys_free(TraceKeys *keys);

/* The whole payload, as the kernel prints it. */
const Key *trace_keys_output(const TraceKeys *keys);

/* Whether every event is a tracepoint whose payloads can be printed. */
bool trace_keys_cover_all(const TraceKeys *keys);

/* Whether `name` is that of a field, or can be meant as nothing else. */
bool trace_keys_claim(const TraceKeys *keys, const char *name);

/* Appends to `found` the keys that `name` stands for. */
bool trace_keys_find(TraceKeys *keys, const char *name, GPtrArray *found, GError **error);

/* Fails, and says how to record them, if there are no payloads that can be printed. */
bool trace_keys_check(const TraceKeys *keys, const char *name, GError **error);

void trace_keys_offer_fields(const TraceKeys *keys, Suggestions *near);

/* For one thread, which frees it before the keys. */
TracePrinter *trace_keys_new_printer(const TraceKeys *keys);

/* Appends the `trace` key's text for any payload. Returns false if that is not known. */
bool trace_keys_append(const TraceKeys *keys, TracePrinter *printer, GString *to, uint32_t event,
                       Bytes payload, const Profile *profile);

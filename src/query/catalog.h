/* The keys and fields that one recording can be reported by, and how names are matched to them. */
#pragma once

#include "perfdata/recording.h"
#include "query/fields.h"

#define DEFAULT_KEYS "comm,dso,symbol"

typedef struct Catalog Catalog;

/* One of the two is set. */
typedef struct {
    const Key *key;
    const Field *field;
} CatalogEntry;

/* The catalog owns the keys that it makes, so it must outlive the queries that use them. */
Catalog *catalog_new(const Recording *recording, const KeyOptions *options, Counting counting,
                     GError **error);
void catalog_free(Catalog *catalog);

/* The names that do not come from a recording, as those of a tracepoint's fields do. */
GPtrArray *catalog_fixed_names(void);

/* The sort keys of a report that names none. */
const char *catalog_default_keys(const Catalog *catalog);

/* Lets keys that need these PERF_SAMPLE_ bits be found although the recording lacks them. */
void catalog_assume_fields(Catalog *catalog, uint64_t fields);

/* Appends to `entries` what `name` stands for, which may be several keys. A name may be cut short. Fails for
 * an unknown name, and for one that the recording has no data for. */
bool catalog_find(Catalog *catalog, const char *name, GArray *entries, GError **error);

/* All that can be found for an event, as an array of CatalogEntry: its tracepoint's fields come last. */
GArray *catalog_offers(Catalog *catalog, uint32_t event);

/* A name by which the entry is found, such as "%2.pid" for a tracepoint's field that is called like a key. To
 * be freed. */
char *catalog_spell(Catalog *catalog, CatalogEntry entry);

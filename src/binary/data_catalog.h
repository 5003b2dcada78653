/* What types and variables are read from: one binary's units, what each defines, and handles to read with.
 *
 * libdw is not thread-safe, so a thread takes a whole *reader* for as long as it reads: a handle, with the
 * types that were made through it. Indexes are shared, and name entries in a way that suits any reader. */
#pragma once

#include "base/sort.h"
#include "binary/debug_unit.h"
#include "binary/function_names.h"

#include <pthread.h>

typedef struct DataCatalog DataCatalog;

/* Reads no file. */
DataCatalog *data_catalog_new(DebugInfo *info);
void data_catalog_free(DataCatalog *catalog);

/* The sections before this one are read. */
#define DATA_SECTIONS DEBUG_FRAME

typedef struct {
    pthread_mutex_t lock;
    DataCatalog *catalog;
    DebugInfo *info;
    Dwarf *dwarf;
    GHashTable *units;         /* DebugUnits, by their place in the catalog */
    GHashTable *types, *names; /* by the addresses of entries */
    GHashTable *completions;   /* types, by the names of their declarations */
    GPtrArray *memory;         /* freed with the reader */
    FunctionNames *scopes;
    bool is_rust; /* as of the last unit that had a language, which those that dwz makes have not */
} DataReader;

/* Waits for a reader. NULL if the binary has no DWARF that can be read. */
DataReader *data_reader_take(Binary *binary);
void data_reader_release(DataReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DataReader, data_reader_release)

/* Returns `memory`, which now lives as long as the reader. */
void *data_reader_keep(DataReader *reader, void *memory);

/* Finds the function that holds one of the DWARF's addresses. Returns its unit, or NULL. */
DebugUnit *data_reader_function_at(DataReader *reader, uint64_t address, Dwarf_Die *function);

typedef enum {
    INDEX_GLOBALS,       /* by address */
    INDEX_UNPLACED,      /* variables without a location, by the hash of their symbol */
    INDEX_THREAD_LOCALS, /* by offset */
    INDEX_DEFINITIONS,   /* structs and unions, by `name_hash` of the name with its scopes */
    INDEX_PROTOTYPES,    /* external functions, by `name_hash` of the symbol's name */
    INDEX_KINDS,
} IndexKind;

/* Of the whole binary: by key, and then in the order of the file. Its values are for `data_reader_entry`. */
const SortItem *data_reader_index(DataReader *reader, IndexKind kind, size_t *count);
/* The items of an index by name that have this one. `reader` may be NULL, and then there are none. */
const SortItem *data_reader_named(DataReader *reader, IndexKind kind, const char *name, size_t *count);

bool data_reader_entry(DataReader *reader, uint64_t value, Dwarf_Die *entry);

/* Of all units, those that `dwz` shares included. An unreadable one has no root. */
size_t data_reader_unit_count(const DataReader *reader);
bool data_reader_root(DataReader *reader, size_t unit, Dwarf_Die *root);

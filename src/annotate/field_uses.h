/* From a field to what uses it: the instructions and lines that touch it, and the threads that write near it.
 */
#pragma once

#include "annotate/type_listing.h"
#include "binary/demangle.h"

/* An instruction, or a line. */
typedef struct {
    const Location *code;  /* for a line, its hottest instruction */
    char *function, *text; /* not yet safe for a terminal; `text` is "" if the code cannot be had */
    const char *file;      /* NULL if unknown */
    uint32_t line;
    Cost *costs;
    MemoryFigures memory;
    double heat;
} FieldUse;

typedef struct {
    GArray *instructions, *lines; /* of FieldUse, hottest first */
} FieldUses;

FieldUses field_uses_find(const TypeListing *listing, const FieldRow *row, NameStyle names, unsigned jobs);
void field_uses_clear(FieldUses *uses);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FieldUses, field_uses_clear)

/* Maps each FieldRow whose path, such as "item.price", is `name` or ends in it, to that path. */
GHashTable *fields_named(const TypeListing *listing, const char *name);

/* Fails, with the nearest names, unless one of the types has such a field. */
bool fields_check_name(const TypeProfile *types, const char *name, GError **error);

typedef struct {
    WrittenLine line; /* its writers are of any type */
    uint64_t stores;
    GPtrArray *fields; /* the paths of those written, by offset */
} SharedLine;

/* The cache lines that several threads write, and that the type lies in: an array of SharedLine, most stores
 * first. */
GArray *shared_lines_find(const TypeListing *listing);

/* What the dynamic linker would read of a binary: what it defines, what it needs, and how its slots are
 * filled.
 */
#pragma once

#include "binary/store.h"

#include <libelf.h>

typedef struct {
    uint64_t address;
    bool is_resolver; /* the function there only chooses among implementations, as memcpy's does */
} Definition;

/* A slot of the global offset table holds a function either by name, or from a resolver in the same binary.
 */
typedef struct {
    const char *name;
    uint64_t resolver;
} Slot;

/* For one thread. */
typedef struct {
    Elf *elf;                /* NULL if there is no file; the tables are then empty */
    GHashTable *definitions; /* a Definition for each name */
    GHashTable *slots;       /* a Slot for each address */
    GPtrArray *needed;       /* names of libraries, in the order of the search */
    bool is_program;         /* and no library */
    bool is_go;
} Linkage;

bool linkage_is_go(Binary *binary);

Linkage *linkage_read(Binary *binary);
void linkage_free(Linkage *linkage);

/* The reverse of `binary_address_of`. */
uint64_t linkage_offset_of(const Linkage *linkage, uint64_t address);

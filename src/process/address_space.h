/* Which file was mapped at an address, at a given epoch.
 *
 * A space remembers replaced mappings too, so samples can be resolved in any order and on any thread. It is
 * filled in order of time and then sealed. */
#pragma once

#include "process/shared_object.h"

/* How many side-band records have been applied. */
typedef uint32_t Epoch;

typedef struct {
    uint64_t start, end;
    uint64_t bias; /* an address plus this is an offset, in the sense of binary/binary.h */
    const SharedObject *object;
    Epoch since;
} Mapping;

typedef struct AddressSpace AddressSpace;

/* The new space starts as `parent`, which may be NULL, was at `epoch`. */
AddressSpace *address_space_new(const AddressSpace *parent, Epoch epoch);
void address_space_free(AddressSpace *space);

/* Hides the parts of older mappings that `mapping` covers, from `mapping->since` on. */
void address_space_add(AddressSpace *space, const Mapping *mapping);

/* Generated code lies above the other mappings, none of which hides it: compilers keep changing the
 * protection of memory that is in use. A mapping without an object takes such code away again. */
void address_space_add_code(AddressSpace *space, const Mapping *mapping);

void address_space_seal(AddressSpace *space);

/* The addresses around one that share its answer. */
typedef struct {
    uint64_t first, last;
    const Mapping *mapping; /* NULL where nothing was mapped */
} AddressRange;

AddressRange address_space_find(const AddressSpace *space, uint64_t address, Epoch epoch);

/* Equal versions, of any spaces, give equal answers. */
const void *address_space_version(const AddressSpace *space, Epoch epoch);

/* What may be known of a register or a stack slot, and the arithmetic on it.
 *
 * Every value is a starting point, plus `offset`, plus some multiple of `stride` that only the running
 * program knows. The stride is what tells p[i].x, which steps over whole objects, from p->array[i], which
 * stays inside one, and both from an offset that may lead anywhere. */
#pragma once

#include "binary/types.h"
#include "code/accesses.h"

typedef enum {
    VALUE_UNSEEN,   /* no known path gives it a value, so it yields to any other */
    VALUE_NUMBER,   /* from 0. With a stride of 1 it may be anything */
    VALUE_POINTER,  /* from an object of `type` */
    VALUE_GLOBAL,   /* from the binary's address 0 */
    VALUE_FRAME,    /* from the CFA */
    VALUE_THREAD,   /* from the binary's thread-local block */
    VALUE_JUMP,     /* an entry of the jump table whose block is `offset` */
    VALUE_CANARY,   /* or its address */
    VALUE_DISPUTED, /* paths disagree */
} ValueKind;

typedef struct {
    const DataType *type;
    int64_t offset;
    int32_t stride;
    /* Numbers of one origin other than 0 multiply their strides by the same unknown, so 8x - x is 7x. */
    uint32_t origin : 24;
    uint32_t kind : 7;
    uint32_t is_in_array : 1; /* the object is known to have neighbours of its type */
} Value;

#define ANY_VALUE ((Value){.kind = VALUE_NUMBER, .stride = 1})

static inline Value value_at(ValueKind kind, int64_t offset)
{
    return (Value){.kind = kind, .offset = offset};
}

static inline bool value_is_exactly(Value value, ValueKind kind)
{
    return value.kind == kind && !value.stride;
}

static inline bool value_equal(Value a, Value b)
{
    return a.kind == b.kind && a.offset == b.offset && a.stride == b.stride && a.origin == b.origin &&
           a.is_in_array == b.is_in_array && data_type_equal(a.type, b.type);
}

/* ANY_VALUE for NULL. A pointer to an array is one to its elements. */
Value value_pointing_to(const DataType *target, int64_t offset);

/* The same for a variable, which unlike a pointer's target has no neighbours for an index to step to. */
Value value_into_variable(const DataType *type, int64_t offset, int32_t stride);

/* base + index * scale */
Value value_add(Value base, Value index, int64_t scale);
Value value_multiply(Value a, Value b);
Value value_mask(Value value, int64_t mask);

/* What holds for both. Joining values into `old` over and over comes to an end. */
Value value_join(Value old, Value other);

/* Corrects what the code showed by a pointer that DWARF declares, unless it says the same more exactly. */
Value value_correct(Value found, Value declared);

/* False for pointers to void, to bytes and to undefined types, which programs use for anything. */
bool value_is_specific(Value value);

/* Where `size` bytes at a VALUE_POINTER lie. Sets the status, type, offset and `is_indexed`. */
Access value_locate(Value pointer, uint32_t size);

/* What a word that is read through `pointer` holds. */
Value value_loaded_from(Value pointer);

/* The data that a binary's code reaches without a pointer: globals, thread-locals, and the slots of the
 * global offset table that lead to them. It never changes once read, so threads can share it. */
#pragma once

#include "arch/operations.h"
#include "code/values.h"

typedef enum {
    FIXED_VALUE,      /* the slot holds the value */
    FIXED_MODULE,     /* __tls_get_addr returns it, given the slot's address */
    FIXED_DESCRIPTOR, /* so does a call through the slot, which changes no other register */
} FixedSlotKind;

typedef struct {
    FixedSlotKind kind;
    Value value;
    const char *name; /* of the symbol, or NULL */
    bool is_foreign;  /* it holds the address of another binary's variable */
} FixedSlot;

typedef struct {
    Binary *binary;
    const Lowering *lowering;
    bool is_absolute;       /* it is loaded at its own addresses, so a plain number can be one */
    int64_t thread_pointer; /* counted from the thread-local block */
    GHashTable *slots;
    GArray *thread_locals; /* of Symbol */
} FixedData;

FixedData *fixed_data_read(Binary *binary);
void fixed_data_free(FixedData *data);

/* The slot that a value points to, or NULL. */
const FixedSlot *fixed_data_slot(const FixedData *data, Value address);

/* What a load from the slot gives. */
Value fixed_data_content(const FixedData *data, const FixedSlot *slot);

/* Turns the address of a global or thread-local variable into a VALUE_POINTER. Leaves any other as it is. */
Value fixed_data_pointer(const FixedData *data, Value address);

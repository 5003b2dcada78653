/* The table of functions that the Go runtime keeps for its own tracebacks ("pclntab"), from Go 1.2 on.
 * Stripping leaves it in place. */
#pragma once

#include "binary/elf_image.h"
#include "binary/symbol_table.h"

typedef struct {
    size_t count;   /* 0 if the file has no table */
    Bytes index;    /* each function's start and the place of its record, and then the end of the last */
    Bytes records;  /* what those places count from */
    Bytes names;    /* what a record's name counts from */
    Bytes programs; /* what a record's tables by address count from */
    uint64_t text;  /* what starts count from */
    unsigned width; /* of a start */
    unsigned instruction_unit;
    unsigned flags_place; /* in a record, after its start; 0 if it has none */
    bool swapped;
} GoTable;

/* The table points into the image. */
GoTable go_table_find(const ElfImage *image);

void go_table_add_symbols(const GoTable *go, SymbolTable *table);

/* How far the stack pointer at `address` is below the one that its function was entered with. */
bool go_table_frame_size(const GoTable *go, uint64_t address, uint32_t *size);

/* Whether the function there sets the stack pointer at will, as those do that go to the system stack. Go
 * marks them since 1.17. */
bool go_table_switches_stacks(const GoTable *go, uint64_t address);

/* Whether this is a function that the runtime begins a stack with. */
bool go_is_outermost(const char *function);

/* The table of the binary's own file, which is looked for once. */
const GoTable *binary_go_table(Binary *binary);

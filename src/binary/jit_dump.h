/* The code that a JIT compiler logs in jit-PID.dump: each function with its name, its bytes and its times.
 *
 * Compilers reuse memory, so a run-time address does not identify a function. Each one therefore has an
 * address of its own in the dump, which is its symbol's: the run-time address if no other function ever had
 * any of that memory, and else one far from all others. So a call's target never leads to a wrong name. */
#pragma once

#include "base/mapped_file.h"
#include "binary/symbol_table.h"

/* A function came to lie at `start`, or left it. */
typedef struct {
    uint64_t time;
    uint64_t start, size;
    uint64_t address; /* of `start`, in the dump */
    bool is_gone;
} JitPlacement;

/* Memory that held the same functions throughout, for when the times are of no use. */
typedef struct {
    uint64_t start, size;
    uint64_t address; /* of `start`, in the dump */
    bool is_shared;   /* by functions of several names; then there is no `address` */
} JitSpan;

typedef struct {
    char *path;
    MappedFile *file;
    bool swapped;
    unsigned machine;   /* as in ELF */
    bool has_own_clock; /* times are the processor's, not CLOCK_MONOTONIC */
    bool is_cut;
    GArray *functions;  /* by address */
    GArray *placements; /* of JitPlacement, in the file's order */
    GArray *spans;      /* of JitSpan */
} JitDump;

/* Reads every whole record. Errors are as from `mapped_file_open`, or say that this is no jitdump. */
JitDump *jit_dump_open(const char *path, GError **error);
void jit_dump_free(JitDump *dump);

/* Fills an empty table and finishes it. Equal names are one pointer, into the dump. */
void jit_dump_symbols(const JitDump *dump, SymbolTable *table);

/* `data` is NULL unless one function holds all the bytes. */
Bytes jit_dump_bytes(const JitDump *dump, uint64_t address, uint64_t size);

/* The source line that an address came from. `file` points into the dump. */
bool jit_dump_line(const JitDump *dump, uint64_t address, const char **file, uint32_t *line);

/* The binary's dump. NULL if it has none that can be read. */
const JitDump *binary_jit_dump(Binary *binary);

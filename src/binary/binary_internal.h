/* What the store and its binaries know of each other. */
#pragma once

#include "base/parallel.h"
#include "base/text_pool.h"
#include "binary/binary.h"
#include "binary/debug_info.h"
#include "binary/elf_image.h"
#include "binary/go_table.h"
#include "binary/jit_dump.h"
#include "binary/kernel_symbols.h"

struct Binary {
    BinaryStore *store;
    const BinarySearch *search;
    BinarySearch own_search; /* what `search` points to, if the identity has a symfs */
    BinaryIdentity identity;
    Binary *stand_in;                 /* what the store gives in its place, or NULL */
    uint64_t first_round, last_round; /* in which the store was asked for it */
    KernelSymbols *kernel;            /* for a kernel only */

    Once code_once, debug_once, alt_once, symbols_once;
    ElfImage *code, *debug, *alt;
    ElfImage *mini; /* set with `symbols` */
    uint64_t slide; /* from the addresses in a vmlinux to the recorded ones */
    SymbolTable symbols;
    JitDump *dump; /* set with `symbols` */
    Once go_once;
    GoTable go;
    DebugInfo *debug_info;
    struct DataCatalog *data_catalog;
    struct SourceCache *source_cache;
    GHashTable *source_files; /* by path */
    GHashTable *listed;       /* a set of Symbols, or NULL */
    pthread_mutex_t listed_lock;
    pthread_mutex_t source_files_lock;
    const ListingFile *listing; /* set with `symbols`, as is the next */
    char *jit_path;
    GError *code_problem, *debug_problem, *symbols_problem;
};

/* Each is found on first use, and NULL if there is none. The debug image is the code's if it has no other. */
const ElfImage *binary_code_image(Binary *binary);
const ElfImage *binary_debug_image(Binary *binary);
const ElfImage *binary_alt_image(Binary *binary);

/* The kernel of the recording that a module or vdso is from, or NULL. */
Binary *binary_kernel(const Binary *binary);

/* Copies the identity. `search` is the store's own. */
Binary *binary_new(BinaryStore *store, const BinarySearch *search, const BinaryIdentity *identity);
void binary_free(Binary *binary);

/* NULL if there is no file. */
const ElfImage *binary_image(Binary *binary, ElfRole role);

/* Where the names of source files and inlined functions are kept. */
TextPool *binary_store_texts(BinaryStore *store);

/* The store's kernels, in the order in which they were first asked for. NULL after the last. */
Binary *binary_store_kernel(BinaryStore *store, size_t index);

/* Gives a stand-in to those of the store's binaries that are the same code as others. Sorts `binaries`. */
void binaries_unite(BinaryStore *store, GPtrArray *binaries);

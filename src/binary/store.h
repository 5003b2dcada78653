/* All the binaries that recordings name, each held once. The store and its binaries are thread-safe, and
 * outlive the profiles that point into them. */
#pragma once

#include "base/build_id.h"
#include "base/progress.h"

#include <glib.h>

typedef struct BinaryStore BinaryStore;
typedef struct Binary Binary;

typedef enum {
    BINARY_ELF,
    BINARY_VDSO,
    BINARY_KERNEL,
    BINARY_MODULE,
    BINARY_JIT_MAP,
    BINARY_JIT_DUMP,
    BINARY_KERNEL_CODE, /* one function that the kernel generated, whose name is the path */
    BINARY_LISTED,      /* it has no file, only the names that a samples table gives */
} BinaryKind;

/* How the recording kernel knew a mapped file. All zeros if that was not recorded. */
typedef struct {
    uint32_t major, minor;
    uint64_t inode, generation;
} FileNumber;

/* What a recording says about a binary. */
typedef struct {
    BinaryKind kind;
    const char *path; /* as recorded; for a JIT map, /tmp/perf-PID.map */
    BuildId build_id;

    /* The kernel: a symbol such as "_text", and its address while recording (0 if that was hidden).
     * A module: no name, and the address at which it was loaded. */
    const char *reference_name;
    uint64_t reference_address;
    uint64_t mapped_size; /* the kernel only */

    /* The kernel and the vdso: what `uname -r` said while recording, or NULL. Where there is no build id,
     * this tells whether the running system's may be used. */
    const char *kernel_release;

    /* Without a build id, these tell whether the file at the path is still the one that was mapped. */
    FileNumber file;
    const char *host;       /* the recording machine's name, or NULL */
    int64_t recording_time; /* when the recording was last written, in nanoseconds since 1970; 0 if unknown */
    bool is_superseded;     /* another file took its path: during the recording, or on another host */

    uint32_t pid;          /* a process that mapped it, whose root may be a container's; not compared */
    const char *kcore_dir; /* the kernel: the folder that `perf record --kcore` left, or NULL */

    /* Only where several recordings are read as one. */
    uint32_t part;     /* the recording's number; compared only without a build id */
    const char *symfs; /* in place of the search's, or NULL */
    Binary *kernel;    /* of the same recording, if that is known by now; not compared */
} BinaryIdentity;

/* Where to look for files. The store copies what it needs. */
typedef struct {
    const char *symfs;              /* put before every path; NULL for none */
    GPtrArray *folders;             /* to be searched whole, or NULL */
    const char *kallsyms, *vmlinux; /* the only ones to use, or NULL */
    const char *cache;              /* in place of ~/.debug, or NULL; a symfs has its own */
    bool ignores_vmlinux;
    const char *source_prefix;    /* put before the path of a source file, or NULL */
    unsigned source_prefix_strip; /* how many of the path's folders it replaces */
    bool keeps_generated_lines;   /* rather than the lines that they were generated from */

    /* The store fills these in. */
    struct FolderIndex *index;
    struct Servers *servers;
} BinarySearch;

BinaryStore *binary_store_new(const BinarySearch *search);
void binary_store_free(BinaryStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BinaryStore, binary_store_free)

/* Where downloads report. To be called while no other thread uses the store. */
void binary_store_set_progress(BinaryStore *store, Progress progress);

/* Reads no file. Equal identities give the same binary. */
Binary *binary_store_get(BinaryStore *store, const BinaryIdentity *identity);

/* For several recordings, once the store has been asked for the binaries of all. From then on, those that are
 * the same code give one binary: the best copy that can be found, whose identity may name another path, or
 * for a kernel another address. To be called while no other thread uses the store. */
void binary_store_unite(BinaryStore *store);
bool binary_store_is_united(const BinaryStore *store);

/* A live recording is loaded in rounds, and meets new binaries for ever. Both are to be called while no other
 * thread uses the store. The second frees the binaries that none of `rounds`, of uint64_t, can have asked
 * for. */
uint64_t binary_store_begin_round(BinaryStore *store);
void binary_store_keep_rounds(BinaryStore *store, const GArray *rounds);

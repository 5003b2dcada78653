/* One search for an ELF file. Places are tried in order, until one has a file that passes the checks; the
 * later steps then do nothing. The first file that was there but would not do is remembered. */
#pragma once

#include "binary/elf_image.h"
#include "binary/servers.h"
#include "binary/store.h"

/* A warning is a GError whose code is the BinaryStatus behind it. */
#define BINARY_PROBLEM g_quark_from_static_string("hotlens-binary")
#define set_problem(error, status, ...) g_set_error(error, BINARY_PROBLEM, status, __VA_ARGS__)

typedef struct Hunt Hunt;
struct Hunt {
    const BinarySearch *search;
    BuildId id; /* which the file must have, unless there is none */

    /* Further checks. A file may be passed over without an error. */
    bool (*accepts)(Hunt *hunt, const ElfImage *image, GError **error);
    const void *context;

    ElfImage *found;
    GError *problem, *server_problem;
};

/* The path is joined from its parts, which end with NULL. A `root` of NULL stands for "/". */
void hunt_at(Hunt *hunt, const char *root, ...) G_GNUC_NULL_TERMINATED;

void hunt_in_cache(Hunt *hunt, const BuildId *id, const char *name);
void hunt_in_debug_folder(Hunt *hunt, const char *root);

/* Tries the files under --search-path that have the build id, or the name if that is not NULL. */
void hunt_in_folders(Hunt *hunt, const char *name);
void hunt_on_servers(Hunt *hunt, ServedKind kind);

/* Returns the file. Without one, `error` may be set to what stood in the way, followed by `consequence`. */
ElfImage *hunt_finish(Hunt *hunt, const char *consequence, GError **error);

/* Where `perf record` keeps a file of this build, relative to the home folder or the symfs. */
char *cache_place(const BuildId *id, const char *name);
char *cache_path(const BinarySearch *search, const BuildId *id, const char *name);

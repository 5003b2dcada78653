/* What is in an archive: a tar file of regular files, compressed with zstd. Every later release must open
 * what this one writes, so a change that an older one would misread needs a new version. */
#pragma once

enum { LAYOUT_VERSION = 1 };

#define LAYOUT_ROOT "hotlens-archive/"
#define LAYOUT_VERSION_FILE LAYOUT_ROOT "version" /* comes first, and holds the number as text */
#define LAYOUT_RECORDING LAYOUT_ROOT "recording"  /* a folder, as `perf record --threads` writes */
#define LAYOUT_FILES LAYOUT_ROOT "files"          /* a folder for --symfs */

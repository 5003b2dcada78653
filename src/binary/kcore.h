/* A kernel's memory as an ELF core file: /proc/kcore, or the part of it that `perf record --kcore` copies.
 * It has the code as it ran, with the patches that the kernel makes at boot. It cannot be mapped, so pieces
 * are read on request. Not thread-safe. */
#pragma once

#include "base/cursor.h"

typedef struct Kcore Kcore;

/* NULL if the file cannot be read. */
Kcore *kcore_open(const char *path);
void kcore_free(Kcore *core);

unsigned kcore_machine(const Kcore *core);

/* The bytes belong to `core`. `data` is NULL unless it has them all. */
Bytes kcore_bytes(Kcore *core, uint64_t address, uint64_t size);

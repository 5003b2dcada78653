/* Keeps from libdw the call frame information that it would take too much memory for.
 *
 * It makes room for every register up to the highest that a rule names, and copies all of that for each state
 * that is remembered. So a few bytes can ask for gigabytes. The guard finds the entries that libdw would run
 * for an address, and reads their instructions first. */
#pragma once

#include "binary/elf_image.h"

typedef struct {
    const unsigned char *identity; /* of the ELF file */
    Bytes entries;
    bool is_eh_frame;

    /* Where there is a table, libdw runs the one entry that it gives. Else it may come to any. */
    Bytes table;
    uint64_t table_base, entries_address;

    uint64_t judged; /* one more than the offset of the entry that `is_tame` is about; 0 without a table */
    bool is_tame;
} FrameGuard;

FrameGuard frame_guard_of_eh_frame(const ElfImage *image, Elf *elf);
FrameGuard frame_guard_of_debug_frame(const ElfImage *image, Bytes section);

bool frame_guard_allows(FrameGuard *guard, uint64_t address);

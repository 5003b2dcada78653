/* The DWARF sections of one ELF file, each inflated on first use and then shared by all threads.
 *
 * libdw is not thread-safe, and given a whole file it inflates every section for every handle. So it never
 * sees the file: each thread gets a handle over just the sections that it needs, and nothing is copied. */
#pragma once

#include "binary/elf_image.h"

#include <elfutils/libdw.h>

typedef enum {
    DEBUG_INFO,
    DEBUG_LINE,
    DEBUG_STR,
    DEBUG_RNGLISTS,
    DEBUG_RANGES,
    DEBUG_ABBREV,
    DEBUG_LINE_STR,
    DEBUG_STR_OFFSETS,
    DEBUG_ADDR,
    DEBUG_UNIT_SECTIONS, /* those above are what units, lines and inlined calls need */
    DEBUG_LOCLISTS = DEBUG_UNIT_SECTIONS,
    DEBUG_LOC,
    DEBUG_TYPES,
    DEBUG_FRAME,
    DEBUG_CU_INDEX,
    DEBUG_ALTLINK,
    DEBUG_SUP,
    DEBUG_SECTION_COUNT,
} DebugSection;

typedef struct DebugSections DebugSections;

/* The image must outlive the result. With `is_split`, the sections are those whose names end in ".dwo". */
DebugSections *debug_sections_new(const ElfImage *image, bool is_split);
void debug_sections_free(DebugSections *sections);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DebugSections, debug_sections_free)

const ElfImage *debug_sections_image(const DebugSections *sections);
bool debug_sections_swapped(const DebugSections *sections);

/* The lowest address of any code. Linkers move what describes a discarded function to below it. */
uint64_t debug_sections_code_start(const DebugSections *sections);

/* The bytes that the section takes in the file; 0 if there is none. */
size_t debug_section_stored_size(const DebugSections *sections, DebugSection section);

/* Empty if there is no such section, or if it is damaged. */
Bytes debug_section(DebugSections *sections, DebugSection section);

/* Whether any section that was asked for could not be read. */
bool debug_sections_damaged(const DebugSections *sections);

/* Whether that is because it claims to unpack to more than the limit. */
bool debug_sections_past_limit(const DebugSections *sections);

/* What a handle is to see. */
typedef struct {
    Bytes of[DEBUG_SECTION_COUNT];
} DebugView;

/* The sections before `end`. */
DebugView debug_sections_view(DebugSections *sections, DebugSection end);

/* A handle for one thread, or NULL. Close it with `dwarf_handle_close`. */
Dwarf *dwarf_handle_open(const DebugSections *sections, const DebugView *view);
void dwarf_handle_close(Dwarf *dwarf);

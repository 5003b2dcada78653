/* One binary's DWARF: its sections, the file that dwz made it share, and which unit describes an address.
 * Each part is read on first use, by any thread. */
#pragma once

#include "base/text_pool.h"
#include "binary/binary.h"
#include "binary/debug_sections.h"

typedef struct DebugInfo DebugInfo;

/* Reads no file. */
DebugInfo *debug_info_new(Binary *binary, const BinarySearch *search, TextPool *texts);
void debug_info_free(DebugInfo *info);

TextPool *debug_info_texts(const DebugInfo *info);

/* The binary's own, which lives as long as it does. */
DebugInfo *binary_debug_info(Binary *binary);

/* The sections of one of the binary's files. NULL if there is no file. */
DebugSections *debug_info_file(DebugInfo *info, ElfRole role);

/* Those of the file that has the units. NULL if none has. */
DebugSections *debug_info_sections(DebugInfo *info);

/* A handle for one thread, over the sections before `end`, or NULL. Close it with `debug_info_close`. */
Dwarf *debug_info_open(DebugInfo *info, DebugSection end);
void debug_info_close(Dwarf *dwarf);

/* Gives the offset of the unit's own entry, for `dwarf_offdie`. */
bool debug_info_unit_at(DebugInfo *info, uint64_t address, Dwarf_Off *unit);

/* Where a file that the DWARF names may be: as named, from `folder` (which may be NULL) if the name is
 * relative, and then beside the debug file and the binary. */
GPtrArray *debug_info_places(DebugInfo *info, const char *folder, const char *name);

/* The binary's .dwp file, or NULL. */
DebugSections *debug_info_package(DebugInfo *info);

/* Notes that the file at `path` has passed its check, and that --symfs would find it at the absolute `place`.
 */
void debug_info_note_file(DebugInfo *info, const char *place, const char *path);
void debug_info_note_package(DebugInfo *info);

/* Adds the dwz, .dwo and .dwp files that have been used so far to a result of `binary_files`. */
void debug_info_add_files(DebugInfo *info, GPtrArray *files);

/* A .dwo file's name may be relative to nothing, so archives keep it by its id. Adds that to `places`, and
 * returns it for `debug_info_note_file`. */
char *debug_info_add_split_place(DebugInfo *info, GPtrArray *places, uint64_t id);

/* Of all complaints one is kept, whatever their order. */
void debug_info_complain(DebugInfo *info, const char *format, ...) G_GNUC_PRINTF(2, 3);
void debug_info_complain_of_damage(DebugInfo *info);
void debug_info_complain_of_nesting(DebugInfo *info, unsigned limit);
const char *debug_info_complaint(DebugInfo *info);

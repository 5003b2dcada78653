#include "query/line_shifts.h"

#include "base/interner.h"
#include "base/path.h"
#include "binary/demangle.h"
#include "binary/sources.h"

struct LineShifts {
    GHashTable *places; /* the later line, by "FILE:LINE"; 0 if there is none */
};

/* Builds are often made in different folders. */
static char *place_of(const char *file, uint64_t line)
{
    return g_strdup_printf("%s:%" G_GUINT64_FORMAT, path_last_part(file), line);
}

/* The distinct lines that a side's frames have, as SourceFrames which all name their function. */
static Interner lines_of(const FrameSet *frames)
{
    const Profile *profile = frames->profile;
    g_autofree SourceRequest *requests = g_new0(SourceRequest, profile->location_count);
    for (uint32_t i = 0; i < profile->location_count; i++) {
        const Location *location = &profile->locations[i];
        if (location->symbol && location->is_in_binary && !(location->flags & LOCATION_UNPLACED))
            requests[i] = (SourceRequest){.binary = location->object->binary, .address = location->address};
    }
    sources_find(requests, profile->location_count, frames->jobs, &(Progress){0});
    Interner lines = interner_new(3, 0);
    for (uint32_t i = 0; i < profile->location_count; i++)
        for (uint32_t level = 0; profile->locations[i].symbol && level < requests[i].chain.count; level++) {
            const SourceFrame *frame = &requests[i].chain.frames[level];
            const char *function = frame->function ? frame->function : profile->locations[i].symbol->name;
            if (frame->file && frame->first_line && frame->line >= frame->first_line)
                intern(&lines,
                       (uint64_t[]){(uintptr_t)function, (uintptr_t)frame->file,
                                    pack_pair(frame->first_line, frame->line)},
                       3);
        }
    return lines;
}

static SourceFrame line_at(const Interner *lines, uint32_t id)
{
    const uint64_t *words = interner_record(lines, id);
    return (SourceFrame){GSIZE_TO_POINTER(words[0]), GSIZE_TO_POINTER(words[1]), (uint32_t)words[2],
                         words[2] >> 32};
}

static char *function_of(SourceFrame frame)
{
    GString *text = g_string_new(path_last_part(frame.file));
    demangle_append(g_string_append_c(text, ':'), frame.function, NAMES_WITH_PARAMETERS | NAMES_OF_ORIGINALS);
    return g_string_free(text, FALSE);
}

/* Of several claims one is kept, whatever their order. This takes `key` over. */
static void keep_highest(GHashTable *table, char *key, uint32_t line)
{
    const uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(table, key));
    g_hash_table_insert(table, key, GUINT_TO_POINTER(MAX(known, line)));
}

static GHashTable *first_lines_of(const Interner *lines)
{
    GHashTable *firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t id = 0; id < lines->count; id++)
        keep_highest(firsts, function_of(line_at(lines, id)), line_at(lines, id).first_line);
    return firsts;
}

LineShifts *line_shifts_new(const FrameSet *const frames[SIDES])
{
    LineShifts *shifts = g_new(LineShifts, 1);
    shifts->places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(Interner) before = lines_of(frames[BEFORE]), after = lines_of(frames[AFTER]);
    g_autoptr(GHashTable) earlier = first_lines_of(&before), later = first_lines_of(&after),
                          moved = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree uint32_t *targets = g_new0(uint32_t, before.count);
    for (uint32_t id = 0; id < before.count; id++) {
        const SourceFrame frame = line_at(&before, id);
        g_autofree char *function = function_of(frame);
        const int64_t from = GPOINTER_TO_UINT(g_hash_table_lookup(earlier, function)),
                      to = GPOINTER_TO_UINT(g_hash_table_lookup(later, function));
        targets[id] = to ? MAX(frame.line + to - from, 0) : 0;
        if (to && to != from)
            g_hash_table_add(moved, (char *)path_last_part(frame.file));
    }
    for (uint32_t id = 0; id < before.count; id++) {
        const SourceFrame frame = line_at(&before, id);
        if (g_hash_table_contains(moved, path_last_part(frame.file)))
            keep_highest(shifts->places, place_of(frame.file, frame.line), targets[id]);
    }
    return shifts;
}

void line_shifts_free(LineShifts *shifts)
{
    g_hash_table_unref(shifts->places);
    g_free(shifts);
}

bool line_shifts_apply(const LineShifts *shifts, const char *file, uint64_t *line)
{
    g_autofree char *place = place_of(file, *line);
    void *later;
    if (!g_hash_table_lookup_extended(shifts->places, place, NULL, &later))
        return true;
    if (later)
        *line = GPOINTER_TO_UINT(later);
    return later;
}

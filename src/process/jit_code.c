#include "process/jit_code.h"

#include "binary/jit_dump.h"

#include <time.h>

static bool has_monotonic_clock(const Recording *recording)
{
    const Event *event = event_at(&recording->header.events, 0);
    return recording->is_timed && event->flags & EVENT_CHOSE_CLOCK && event->clock == CLOCK_MONOTONIC;
}

static void add_change(GArray *changes, const SideBand *announcement, uint64_t time, Mapping mapping)
{
    const Instant instant = time > announcement->instant.time ? (Instant){time, 0} : announcement->instant;
    const CodeChange change = {instant, announcement->pid, mapping};
    g_array_append_val(changes, change);
}

static void add_placements(GArray *changes, const SideBand *announcement, const JitDump *dump,
                           const SharedObject *object)
{
    for (size_t i = 0; i < dump->placements->len; i++) {
        const JitPlacement *code = &g_array_index(dump->placements, JitPlacement, i);
        add_change(changes, announcement, code->time,
                   (Mapping){.start = code->start,
                             .end = code->start + code->size,
                             .bias = code->address - code->start,
                             .object = code->is_gone ? NULL : object});
    }
}

static void add_spans(GArray *changes, const SideBand *announcement, const JitDump *dump,
                      const SharedObject *object, const SharedObject *shared)
{
    for (size_t i = 0; i < dump->spans->len; i++) {
        const JitSpan *span = &g_array_index(dump->spans, JitSpan, i);
        add_change(changes, announcement, 0,
                   (Mapping){.start = span->start,
                             .end = span->start + span->size,
                             .bias = span->is_shared ? 0 : span->address - span->start,
                             .object = span->is_shared ? shared : object});
    }
}

static void add_dump(GArray *changes, ObjectList *objects, const SideBand *announcement)
{
    const SharedObject *object = object_list_jit_dump(objects, announcement);
    const JitDump *dump = binary_jit_dump(object->binary);
    /* What the file lacks is sampled in the bare memory. */
    if (binary_warning(object->binary))
        object_list_warn_of_jit_memory(objects, announcement->pid, binary_warning(object->binary));
    if (!dump)
        return;
    if (dump->is_cut) {
        g_autofree char *cut = g_strdup_printf(
            "%s is cut short or damaged, so later JIT code has no names; let the program end by itself",
            object->path);
        object_list_warn_of_jit_memory(objects, announcement->pid, cut);
    }
    if (has_monotonic_clock(objects->recording) && !dump->has_own_clock) {
        add_placements(changes, announcement, dump, object);
        return;
    }
    g_autofree char *warning = g_strdup_printf(
        "%s has another clock than the recording, so JIT code in reused memory has no names; %s",
        object->path,
        dump->has_own_clock ? "run without JITDUMP_USE_ARCH_TIMESTAMP, under `perf record -k 1`"
                            : "record with `perf record -k 1`");
    add_spans(changes, announcement, dump, object, object_list_copy_with_warning(objects, object, warning));
}

static int compare_instants(const void *left, const void *right)
{
    const CodeChange *a = left, *b = right;
    return instant_before(b->instant, a->instant) - instant_before(a->instant, b->instant);
}

GArray *jit_code_changes(ObjectList *objects)
{
    /* A file belongs to the first process that maps it. Any other has only inherited the mapping. */
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(CodeChange));
    const GArray *side_band = objects->recording->side_band;
    for (size_t i = 0; i < side_band->len; i++) {
        const SideBand *record = &g_array_index(side_band, SideBand, i);
        if (record->kind == SIDE_BAND_MAP && mode_of_record(record->misc) == MODE_USER &&
            is_jit_dump_path(record->text) && g_hash_table_add(seen, (char *)record->text))
            add_dump(changes, objects, record);
    }
    g_array_sort(changes, compare_instants); /* which is stable */
    return changes;
}

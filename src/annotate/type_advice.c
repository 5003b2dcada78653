#include "annotate/type_advice.h"

#include "binary/variables.h"
#include "perfdata/features.h"
#include "perfdata/recording.h"

enum { MAX_NAMED_BINARIES = 3 };

static int compare_objects(const void *left, const void *right, void *samples)
{
    const SharedObject *a = left, *b = right;
    const size_t of_a = GPOINTER_TO_SIZE(g_hash_table_lookup(samples, a)),
                 of_b = GPOINTER_TO_SIZE(g_hash_table_lookup(samples, b));
    return of_a != of_b ? (of_a < of_b) - (of_a > of_b) : g_strcmp0(a->path, b->path);
}

void count_for_object(GHashTable *samples, const SharedObject *object, uint64_t count)
{
    const size_t sum = GPOINTER_TO_SIZE(g_hash_table_lookup(samples, object)) + count;
    g_hash_table_insert(samples, (void *)object, GSIZE_TO_POINTER(sum));
}

static GList *largest_first(GHashTable *samples)
{
    return g_list_sort_with_data(g_hash_table_get_keys(samples), compare_objects, samples);
}

static const char *dwarf_remedy(const SharedObject *object)
{
    return object->binary && !object->is_jit ? variables_remedy(object->binary) : NULL;
}

void advise_on_dwarf(GHashTable *samples, GPtrArray *warnings)
{
    g_autoptr(GList) objects = largest_first(samples);
    unsigned count = 0;
    for (const GList *link = objects; link; link = link->next) {
        const SharedObject *object = link->data;
        const char *remedy = dwarf_remedy(object);
        if (remedy && count++ < MAX_NAMED_BINARIES)
            g_ptr_array_add(warnings, g_strdup_printf("%s has no DWARF; %s", object->name, remedy));
    }
    if (count > MAX_NAMED_BINARIES)
        g_ptr_array_add(warnings,
                        g_strdup_printf("more binaries have no DWARF (%u); --dsos chooses among them",
                                        count - MAX_NAMED_BINARIES));
}

void advise_on_unknown_types(GHashTable *samples, uint64_t resolved, GPtrArray *warnings)
{
    g_autoptr(GList) objects = largest_first(samples);
    size_t total = 0;
    for (const GList *link = objects; link; link = link->next)
        total += GPOINTER_TO_SIZE(g_hash_table_lookup(samples, link->data));
    const SharedObject *largest = objects ? objects->data : NULL;
    const size_t most = GPOINTER_TO_SIZE(g_hash_table_lookup(samples, largest));
    if (largest && most > resolved && !dwarf_remedy(largest))
        g_ptr_array_add(warnings, g_strdup_printf("%s has %zu of the %zu samples of unknown type; "
                                                  "--type-stat gives the reasons",
                                                  largest->name, most, total));
    advise_on_dwarf(samples, warnings);
}

/* Faults, probes and waits are reported by the instruction itself. AMD's IBS and Arm's SPE follow one
 * operation. */
bool event_is_precise(const Profile *profile, uint32_t event)
{
    const Event *recorded = event_at(&profile->recording->header.events, event);
    if (event_is_waiting(recorded))
        return true;
    if (recorded->type == PERF_TYPE_SOFTWARE)
        return !event_counts_time(recorded);
    return recorded->type == PERF_TYPE_TRACEPOINT || recorded->flags >> EVENT_PRECISION_SHIFT & 3 ||
           g_str_has_prefix(recorded->name, "ibs_op") || g_str_has_prefix(recorded->name, "arm_spe");
}

void advise_on_skid(const Profile *profile, GPtrArray *warnings)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (uint32_t event = 0; event < profile->event_count; event++)
        if (profile->events[event].total.samples && !event_is_precise(profile, event))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", profile->events[event].name);
    if (!names->len)
        return;
    const bool is_arm = g_str_equal(feature_string(&profile->recording->header, FEATURE_ARCH), "aarch64");
    g_ptr_array_add(
        warnings,
        g_strdup_printf("samples of %s are not precise: they land after the slow instruction, often "
                        "on another field; record with `perf mem record` or `-e %s`",
                        names->str, is_arm ? "arm_spe//" : "cycles:pp"));
}

void advise_on_types(const Profile *profile, GPtrArray *warnings)
{
    g_autoptr(GHashTable) samples = g_hash_table_new(NULL, NULL);
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++)
        count_for_object(samples, profile->locations[profile->nodes[row->stack].location].object,
                         row->cost.samples);
    advise_on_dwarf(samples, warnings);
    advise_on_skid(profile, warnings);
}

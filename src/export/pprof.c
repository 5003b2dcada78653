/* Messages that follow each other are read as one, so the profile is packed a few entries at a time. */
#include "export/export.h"

#include "base/exhaustion.h"
#include "base/sort.h"
#include "export/pprof.pb-c.h"
#include "export/pprof_mappings.h"
#include "export/site_tree.h"
#include "query/frame_test.h"

#include <libdeflate.h>

enum { FASTEST_COMPRESSION = 1 };
enum { THREAD_NAME, PID, TID, LABELS };

typedef struct {
    ProtobufCBuffer buffer;
    GString *packed;
    Sites *sites;
    Interner functions;
} Writer;

/* A part of the profile, with one entry of one of its lists. */
#define PART(list, entry)                                                                                    \
    &(Pprof__Profile)                                                                                        \
    {                                                                                                        \
        PROTOBUF_C_MESSAGE_INIT(&pprof__profile__descriptor), .n_##list = 1, .list = (entry)                 \
    }

static void append_bytes(ProtobufCBuffer *buffer, size_t size, const uint8_t *bytes)
{
    g_string_append_len(((Writer *)buffer)->packed, (const char *)bytes, (gssize)size);
}

static void pack(Writer *writer, const Pprof__Profile *part)
{
    pprof__profile__pack_to_buffer(part, &writer->buffer);
}

static uint32_t pack_sample_type(Writer *writer, const char *name, const char *suffix, const char *unit)
{
    g_autofree char *whole = g_strconcat(name, suffix, NULL);
    Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
    type.name = sites_text(writer->sites, whole);
    type.unit = sites_text(writer->sites, unit);
    pack(writer, PART(sample_types, &(Pprof__ValueType *){&type}));
    return type.name;
}

/* Each event has two values: its samples, and its period. Returns the name of the first event's period. */
static uint32_t pack_sample_types(Writer *writer)
{
    const Sites *sites = writer->sites;
    uint32_t first = 0;
    for (uint32_t slot = 0; slot < sites->events->len; slot++) {
        const char *event = sites_event(sites, slot)->name;
        unsigned namesakes = 0;
        for (uint32_t earlier = 0; earlier < slot; earlier++)
            namesakes += g_str_equal(event, sites_event(sites, earlier)->name);
        g_autofree char *name = namesakes ? g_strdup_printf("%s#%u", event, namesakes + 1) : g_strdup(event);
        pack_sample_type(writer, name, "_samples", "count");
        const uint32_t period = pack_sample_type(
            writer, name, "", sites_event_counts_time(sites, slot) ? "nanoseconds" : "count");
        first = slot ? first : period;
    }
    return first;
}

static uint32_t function_id(Writer *writer, const Frame *frame)
{
    Pprof__Function function = PPROF__FUNCTION__INIT;
    function.name = sites_function_name(writer->sites, frame);
    function.raw_name = sites_lasting_text(writer->sites, frame_function(frame));
    function.file = sites_lasting_text(writer->sites, frame->file);
    /* pprof would take a name that equals its raw name for one that is yet to be shortened. */
    if (function.raw_name == function.name)
        function.raw_name = 0;
    const uint32_t known = writer->functions.count;
    function.id = 1 + intern(&writer->functions,
                             (uint64_t[]){pack_pair(function.name, function.raw_name), function.file}, 2);
    if (function.id > known)
        pack(writer, PART(functions, &(Pprof__Function *){&function}));
    return function.id;
}

static void pack_location(Writer *writer, uint32_t index, uint32_t mapping, uint64_t shift)
{
    const Site *site = &writer->sites->sites[index];
    g_autofree Pprof__Line *lines = g_new(Pprof__Line, site->frame_count);
    g_autofree Pprof__Line **pointers = g_new(Pprof__Line *, site->frame_count);
    for (uint32_t i = 0; i < site->frame_count; i++) {
        const Frame *frame = &site->frames[site->frame_count - 1 - i];
        lines[i] = (Pprof__Line){PROTOBUF_C_MESSAGE_INIT(&pprof__line__descriptor),
                                 function_id(writer, frame), frame->line};
        pointers[i] = &lines[i];
    }
    Pprof__Location location = PPROF__LOCATION__INIT;
    location.id = index + 1;
    location.mapping = mapping;
    location.address = site->location->flags & LOCATION_UNPLACED ? 0 : site->location->address + shift;
    location.n_lines = site->frame_count;
    location.lines = pointers;
    pack(writer, PART(locations, &(Pprof__Location *){&location}));
}

static void pack_code(Writer *writer)
{
    Sites *sites = writer->sites;
    g_autoptr(GArray) mappings = pprof_mappings(sites);
    for (uint32_t i = 0; i < mappings->len; i++) {
        const PprofMapping *from = &g_array_index(mappings, PprofMapping, i);
        const SharedObject *object = sites->sites[from->first_site].location->object;
        Pprof__Mapping mapping = PPROF__MAPPING__INIT;
        mapping.id = i + 1;
        mapping.start = from->start;
        mapping.limit = from->limit;
        mapping.offset = from->offset;
        mapping.path = sites_text(sites, object_path(object));
        mapping.build_id = sites_text(sites, object_build_id(object).text);
        mapping.has_functions = true; /* or pprof takes names from whatever file is at the path by now */
        mapping.has_files = mapping.has_lines = mapping.has_inlines = from->has_lines;
        pack(writer, PART(mappings, &(Pprof__Mapping *){&mapping}));
        for (uint32_t site = from->first_site; site < from->first_site + from->site_count; site++)
            pack_location(writer, site, mapping.id, from->shift);
    }
    for (uint32_t site = 0; site < sites->count; site++)
        if (!sites->sites[site].location->object->is_mapped)
            pack_location(writer, site, 0, 0);
}

static int compare_threads(const void *left, const void *right, void *profile)
{
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order =
        compare_numbers(profile_column(profile, a, COLUMN_PID), profile_column(profile, b, COLUMN_PID));
    order = order ? order
                  : compare_numbers(profile_column(profile, a, COLUMN_TID),
                                    profile_column(profile, b, COLUMN_TID));
    return order ? order
                 : g_strcmp0(profile_text(profile, a, COLUMN_COMM), profile_text(profile, b, COLUMN_COMM));
}

/* Returns the rows that have samples, sorted by the pair of their thread's rank and their node in the tree.
 */
static SortItem *sort_rows(const Profile *profile, const SiteTree *tree, size_t *count)
{
    g_autofree uint32_t *order = g_new(uint32_t, profile->context_count);
    g_autofree uint32_t *ranks = g_new(uint32_t, profile->context_count);
    for (uint32_t i = 0; i < profile->context_count; i++)
        order[i] = i;
    g_qsort_with_data(order, (int)profile->context_count, sizeof *order, compare_threads, (void *)profile);
    for (uint32_t i = 0, rank = 0; i < profile->context_count; i++) {
        rank += i && compare_threads(&order[i - 1], &order[i], (void *)profile);
        ranks[order[i]] = rank;
    }
    SortItem *items = g_new(SortItem, profile->row_count);
    *count = 0;
    for (uint32_t i = 0; i < profile->row_count; i++) {
        const ProfileRow *row = &profile->rows[i];
        if (row->cost.samples)
            items[(*count)++] =
                (SortItem){pack_pair(ranks[row->context], tree->node_of_stack[row->stack]), i};
    }
    sort_by_key(items, *count);
    return items;
}

static void set_labels(Sites *sites, uint32_t context, Pprof__Label *labels)
{
    const char *const keys[LABELS] = {[THREAD_NAME] = "thread", [PID] = "pid", [TID] = "tid"};
    for (size_t i = 0; i < LABELS; i++)
        labels[i] = (Pprof__Label){PROTOBUF_C_MESSAGE_INIT(&pprof__label__descriptor),
                                   .key = sites_lasting_text(sites, keys[i])};
    labels[THREAD_NAME].text = sites_lasting_text(sites, profile_text(sites->profile, context, COLUMN_COMM));
    labels[PID].number = (int32_t)profile_column(sites->profile, context, COLUMN_PID);
    labels[TID].number = (int32_t)profile_column(sites->profile, context, COLUMN_TID);
}

static void pack_samples(Writer *writer)
{
    const Profile *profile = writer->sites->profile;
    g_auto(SiteTree) tree = site_tree_new(writer->sites);
    size_t count = 0;
    g_autofree SortItem *items = sort_rows(profile, &tree, &count);
    g_autofree uint32_t *locations = g_new(uint32_t, tree.count);
    g_autofree int64_t *values = g_new0(int64_t, 2 * writer->sites->events->len);
    Pprof__Label labels[LABELS];
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    sample.locations = locations;
    sample.values = values;
    sample.n_values = 2 * writer->sites->events->len;
    sample.labels = (Pprof__Label *[]){&labels[THREAD_NAME], &labels[PID], &labels[TID]};
    sample.n_labels = LABELS;
    for (const SortItem *item = items; item < items + count; item++) {
        const ProfileRow *row = &profile->rows[item->value];
        if (item == items || item[-1].key >> 32 != item->key >> 32)
            set_labels(writer->sites, row->context, labels);
        const uint32_t slot = sites_event_slot(writer->sites, row->context);
        values[2 * slot] += (int64_t)row->cost.samples;
        values[2 * slot + 1] = (int64_t)MIN(values[2 * slot + 1] + row->cost.period, INT64_MAX);
        if (item + 1 < items + count && item[1].key == item->key)
            continue;
        sample.n_locations = 0;
        for (uint32_t node = item->key; node != NO_STACK; node = tree.nodes[node].caller)
            locations[sample.n_locations++] = tree.nodes[node].location + 1;
        pack(writer, PART(samples, &(Pprof__Sample *){&sample}));
        memset(values, 0, sample.n_values * sizeof *values);
    }
}

static void write_compressed(Output *output, const GString *packed)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(FASTEST_COMPRESSION);
    if (!compressor)
        end_out_of_memory();
    const size_t room = libdeflate_gzip_compress_bound(compressor, packed->len);
    g_autofree void *bytes = g_malloc(room);
    output_write(output, bytes, libdeflate_gzip_compress(compressor, packed->str, packed->len, bytes, room));
    libdeflate_free_compressor(compressor);
}

void export_pprof(Output *output, const Selection *selection, const ExportOptions *options)
{
    g_autoptr(Sites) sites = sites_new(selection, options->names);
    g_autoptr(GString) packed = g_string_new(NULL);
    Writer writer = {{append_bytes}, packed, sites, interner_new(2, 0)};
    Pprof__Profile rest = PPROF__PROFILE__INIT;
    rest.default_sample_type = pack_sample_types(&writer);
    pack_code(&writer);
    pack_samples(&writer);
    rest.n_texts = sites->texts.list->len;
    rest.texts = (char **)sites->texts.list->pdata;
    if (!selection->spans)
        rest.nanoseconds = (int64_t)(sites->profile->last_time - sites->profile->first_time);
    pack(&writer, &rest);
    interner_clear(&writer.functions);
    write_compressed(output, packed);
}

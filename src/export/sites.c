#include "export/sites.h"

#include "base/sort.h"
#include "base/text.h"
#include "perfdata/recording.h"
#include "query/frame_test.h"

typedef enum { TEXT_PLAIN, TEXT_FUNCTION, TEXT_OBJECT } TextKind;

typedef struct {
    uint64_t text, kind;
    uint32_t number_plus_one;
} KnownText;

const char *object_path(const SharedObject *object)
{
    return object->path && *object->path ? object->path : object->name;
}

BuildIdHex object_build_id(const SharedObject *object)
{
    return build_id_hex(object->binary ? &binary_identity(object->binary)->build_id : &(BuildId){0});
}

static int compare_objects(const void *left, const void *right)
{
    const SharedObject *a = *(const SharedObject *const *)left, *b = *(const SharedObject *const *)right;
    int order = strcmp(object_path(a), object_path(b));
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : strcmp(object_build_id(a).text, object_build_id(b).text);
}

static int compare_frames(const Frame *a, const Frame *b)
{
    int order = g_strcmp0(frame_function(a), frame_function(b));
    order = order ? order : g_strcmp0(a->file, b->file);
    return order ? order : compare_numbers(a->line, b->line);
}

/* Filters can leave different frames of one address. */
static int compare_sites(const void *left, const void *right)
{
    const uint32_t flags = LOCATION_CALLER | LOCATION_UNPLACED;
    const Site *a = left, *b = right;
    int order = compare_numbers(a->object, b->object);
    order = order ? order : compare_numbers(a->location->address, b->location->address);
    order = order ? order : compare_numbers(a->location->offset, b->location->offset);
    order = order ? order : compare_numbers(a->location->flags & flags, b->location->flags & flags);
    order = order ? order : compare_numbers(a->frame_count, b->frame_count);
    for (uint32_t i = 0; !order && i < a->frame_count; i++)
        order = compare_frames(&a->frames[i], &b->frames[i]);
    return order;
}

/* Sets `is_node_used`, and returns a site for each location that is used, without its object. */
static GArray *find_used(Sites *sites, const FrameSet *frames)
{
    const Profile *profile = sites->profile;
    g_autofree bool *is_used = g_new0(bool, profile->location_count);
    for (uint32_t row = 0; row < profile->row_count; row++)
        sites->is_node_used[profile->rows[row].stack] |= profile->rows[row].cost.samples > 0;
    for (uint32_t node = profile->node_count; node-- > 0;) {
        if (!sites->is_node_used[node])
            continue;
        is_used[profile->nodes[node].location] = true;
        if (profile->nodes[node].caller != NO_STACK)
            sites->is_node_used[profile->nodes[node].caller] = true;
    }
    GArray *used = g_array_new(FALSE, FALSE, sizeof(Site));
    for (uint32_t i = 0; i < profile->location_count; i++) {
        const FrameRange range = frames_in_stack(frames, i);
        if (is_used[i])
            g_array_append_vals(
                used, &(Site){&profile->locations[i], 0, &frames->frames[range.first], range.count}, 1);
    }
    return used;
}

static void number_objects(Sites *sites, Site *used, uint32_t count)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (uint32_t i = 0; i < count; i++)
        if (g_hash_table_add(numbers, (void *)used[i].location->object))
            g_ptr_array_add(all, (void *)used[i].location->object);
    g_ptr_array_sort(all, compare_objects);
    for (uint32_t i = 0; i < all->len; i++) {
        if (!i || compare_objects(&all->pdata[i - 1], &all->pdata[i]))
            g_ptr_array_add(sites->objects, all->pdata[i]);
        g_hash_table_insert(numbers, all->pdata[i], GUINT_TO_POINTER(sites->objects->len - 1));
    }
    for (uint32_t i = 0; i < count; i++)
        used[i].object = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, used[i].location->object));
}

Sites *sites_new(const Selection *selection, NameStyle names)
{
    const Profile *profile = &selection->profile;
    Sites *sites = g_new(Sites, 1);
    *sites = (Sites){profile,
                     .site_of_location = g_new0(uint32_t, profile->location_count),
                     .is_node_used = g_new0(bool, profile->node_count),
                     .objects = g_ptr_array_new(),
                     .events = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                     .names = names,
                     .texts = text_table_new(),
                     .known_texts = interner_new(2, sizeof(uint32_t))};
    sites_text(sites, "");
    for (uint32_t event = 0; event < profile->event_count; event++)
        if (profile->events[event].total.samples)
            g_array_append_val(sites->events, event);

    GArray *used = find_used(sites, selection->frames);
    const uint32_t count = used->len;
    number_objects(sites, (Site *)used->data, count);
    g_array_sort(used, compare_sites);
    sites->sites = (Site *)g_array_free(used, FALSE);
    for (uint32_t i = 0; i < count; i++) {
        const Site site = sites->sites[i];
        if (!i || compare_sites(&sites->sites[sites->count - 1], &site))
            sites->sites[sites->count++] = site;
        sites->site_of_location[site.location - profile->locations] = sites->count - 1;
    }
    return sites;
}

void sites_free(Sites *sites)
{
    g_free(sites->sites);
    g_free(sites->site_of_location);
    g_free(sites->is_node_used);
    g_ptr_array_unref(sites->objects);
    g_array_unref(sites->events);
    text_table_clear(&sites->texts);
    interner_clear(&sites->known_texts);
    g_free(sites);
}

uint32_t sites_text(Sites *sites, const char *text)
{
    g_autoptr(GString) printable = g_string_new(NULL);
    text_append_printable(printable, text ? text : "");
    return text_table_add(&sites->texts, printable->str);
}

static uint32_t known_text(Sites *sites, const char *text, TextKind kind)
{
    KnownText *known = intern_record(&sites->known_texts, (uint64_t[]){(uintptr_t)text, kind}, 2);
    if (!known->number_plus_one) {
        g_autoptr(GString) shown = g_string_new(NULL);
        if (kind == TEXT_FUNCTION)
            demangle_append(shown, text, sites->names);
        else if (text)
            g_string_printf(shown, kind == TEXT_OBJECT && *text != '[' ? "[%s]" : "%s", text);
        known->number_plus_one = sites_text(sites, shown->str) + 1;
    }
    return known->number_plus_one - 1;
}

uint32_t sites_lasting_text(Sites *sites, const char *text)
{
    return known_text(sites, text, TEXT_PLAIN);
}

uint32_t sites_function_name(Sites *sites, const Frame *frame)
{
    const char *name = frame_function(frame);
    if (name && *name)
        return known_text(sites, name, TEXT_FUNCTION);
    const Location *location = frame->location;
    return known_text(sites, location_is_unknown_caller(location) ? UNKNOWN_CALLER : location->object->name,
                      TEXT_OBJECT);
}

uint32_t sites_event_slot(const Sites *sites, uint32_t context)
{
    const uint64_t event = profile_column(sites->profile, context, COLUMN_EVENT);
    uint32_t slot = 0;
    while (g_array_index(sites->events, uint32_t, slot) != event)
        slot++;
    return slot;
}

bool sites_event_counts_time(const Sites *sites, uint32_t slot)
{
    const EventList *events = &sites->profile->recording->header.events;
    return event_counts_time(event_at(events, g_array_index(sites->events, uint32_t, slot)));
}

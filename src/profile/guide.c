#include "profile/guide.h"

#include "base/memory.h"
#include "base/sort.h"
#include "profile/naming.h"

void guide_clear(StackGuide *guide)
{
    interner_clear(&guide->places);
    g_clear_pointer(&guide->links, g_array_unref);
    g_free(guide->marks);
    g_free(guide->first_times);
    g_clear_pointer(&guide->repairs, g_array_unref);
}

/* Every repair is of a frame that was interrupted, together with its callee or its caller. */
void guide_shorten(Frames *frames, const Locator *locator)
{
    uint32_t kept = 0, done = 0;
    bool follows_interrupted = true;
    for (uint32_t i = 0; i < frames->depth; i++) {
        const bool is_interrupted = !(locator_place(locator, frames->places[i]).flags & LOCATION_CALLER);
        if (is_interrupted && done < i)
            frames->places[kept++] = frames->places[i - 1];
        if (is_interrupted || follows_interrupted) {
            frames->places[kept++] = frames->places[i];
            done = i + 1;
        }
        follows_interrupted = is_interrupted;
    }
    frames->depth = kept;
}

void guide_learn(StackGuide *guide, const Locator *locator, const uint32_t *locations)
{
    if (!guide->links)
        guide->links = g_array_new(FALSE, TRUE, sizeof(uint8_t));
    for (uint32_t id = 0; id < locator->links->len; id++) {
        const uint8_t link = g_array_index(locator->links, uint8_t, id);
        if (!link)
            continue;
        g_array_set_size(guide->links, MAX(guide->links->len, locations[id] + 1));
        g_array_index(guide->links, uint8_t, locations[id]) = link;
    }
}

void guide_begin(StackGuide *guide, const Profile *profile, const Arch *arch)
{
    const uint32_t count = profile->location_count;
    *guide = (StackGuide){profile,
                          arch,
                          interner_sized(PLACE_WORDS, 0, count + 1),
                          count,
                          guide->links,
                          g_new0(uint8_t, count),
                          g_array_new(FALSE, FALSE, sizeof(SortItem)),
                          guide->first_times};
    /* One more stands for any place that is new, as in a file that changes while it is read. */
    for (uint32_t i = 0; i <= count; i++) {
        const Location *at = &profile->locations[i];
        uint64_t key[PLACE_WORDS];
        place_to_key(
            i < count ? (Place){at->offset, at->object->id, at->flags} : (Place){.flags = UINT32_MAX}, key);
        intern(&guide->places, key, PLACE_WORDS);
    }
    guide->places.is_frozen = true;
}

void guide_add_repair(StackGuide *guide, uint32_t callee, uint32_t caller, RepairKind kind, uint32_t location)
{
    const SortItem repair = {pack_pair(callee, caller), pack_pair(kind, location)};
    g_array_append_val(guide->repairs, repair);
    guide->marks[callee] |= kind;
}

static void release_code(const Profile *profile)
{
    g_autoptr(GPtrArray) binaries = binaries_in_use(profile);
    for (size_t i = 0; i < binaries->len; i++)
        binary_release_code(binaries->pdata[i]);
    memory_give_back();
}

void guide_finish(StackGuide *guide)
{
    sort_by_key((void *)guide->repairs->data, guide->repairs->len);
    /* The repairs were the last to need the code, and the tables that they made of it. */
    release_code(guide->profile);
}

void guide_drop_stacks(Profile *profile)
{
    table_memory_free(g_steal_pointer(&profile->nodes), profile->node_count * sizeof(StackNode));
    table_memory_free(g_steal_pointer(&profile->rows), profile->row_count * sizeof(ProfileRow));
    profile->node_count = profile->row_count = 0;
    release_code(profile);
}

StackReader *stack_reader_new(const StackGuide *guide)
{
    StackReader *reader = g_new0(StackReader, 1);
    reader->guide = guide;
    locator_init(&reader->locator, guide->profile->machine);
    interner_clear(&reader->locator.places);
    reader->locator.places = guide->places;
    g_array_append_vals(reader->locator.links, guide->links->data, guide->links->len);
    return reader;
}

void stack_reader_free(StackReader *reader)
{
    reader->locator.places = (Interner){0};
    locator_clear(&reader->locator);
    g_free(reader);
}

const ThreadState *stack_reader_enter(StackReader *reader, const Sample *sample, uint64_t position)
{
    const Profile *profile = reader->guide->profile;
    tracker_enter(&reader->tracker, &reader->locator, profile->machine, profile->recording, sample, position);
    return &reader->tracker.thread;
}

static const SortItem *find_repair(const StackGuide *guide, uint32_t callee, uint32_t caller)
{
    const SortItem *repairs = (void *)guide->repairs->data;
    const uint64_t key = pack_pair(callee, caller);
    const size_t index = first_key_from(repairs, guide->repairs->len, key);
    return index < guide->repairs->len && repairs[index].key == key ? &repairs[index] : NULL;
}

bool stack_reader_read(StackReader *reader, const Sample *sample, bool with_callers)
{
    const StackGuide *guide = reader->guide;
    Frames *callers = &reader->callers;
    uint32_t callee = locator_find(&reader->locator, mode_of_record(sample->misc), sample->ip, 0), depth = 1;
    callers->depth = 0;
    callers->end = STACK_NOT_RECORDED;
    if (with_callers && sample_has_callers(sample))
        stack_add_callers(callers, &reader->locator, sample, guide->arch, guide->profile->recording);
    reader->locations[0] = callee;
    for (uint32_t i = 0; i < callers->depth && callee < guide->place_count; i++) {
        const uint32_t caller = callers->places[i];
        const SortItem *repair = guide->marks[callee] ? find_repair(guide, callee, caller) : NULL;
        if (repair)
            reader->locations[depth++] = (uint32_t)repair->value;
        if (!repair || repair->value >> 32 == REPAIR_INSERTS)
            reader->locations[depth++] = caller;
        callee = caller;
    }
    reader->depth = depth;
    return callee < guide->place_count;
}

#include "query/grouping.h"

#include "query/block_figures.h"
#include "query/sample_accesses.h"

static void classify_contexts(Grouping *grouping, const KeyScope *scope, uint64_t *ids)
{
    const Profile *profile = grouping->profile;
    grouping->class_of_context = g_new(uint32_t, profile->context_count);
    for (uint32_t context = 0; context < profile->context_count; context++) {
        size_t count = 0;
        for (ValueSet *set = grouping->values; set < grouping->values + grouping->key_count; set++)
            if (set->key->of_context)
                ids[count++] = value_set_add(set, set->key->of_context(set->key, scope, context));
        grouping->class_of_context[context] = intern(&grouping->context_classes, ids, count);
    }
}

static void join_class(Grouping *grouping, uint32_t frame, uint32_t frame_class)
{
    const Frame *frames = grouping->frames->frames;
    grouping->class_of_frame[frame] = frame_class;
    if (frame_class == grouping->frame_of_class->len)
        g_array_append_val(grouping->frame_of_class, frame);
    uint32_t *lowest = &g_array_index(grouping->frame_of_class, uint32_t, frame_class);
    if (frames[frame].location->address < frames[*lowest].location->address)
        *lowest = frame;
}

/* Neighbours often have the same value, such as their shared object. `last` is the id that the last one had.
 */
static uint32_t add_value(ValueSet *set, KeyValue value, uint32_t last)
{
    const KeyValue known = value_set_get(set, last);
    const bool is_same = set->values.count && known.text == value.text && known.number == value.number &&
                         known.detail == value.detail;
    return is_same ? last : value_set_add(set, value);
}

static void classify_frames(Grouping *grouping, const KeyScope *scope, uint64_t *ids)
{
    const FrameSet *frames = grouping->frames;
    grouping->class_of_frame = g_new(uint32_t, frames->count);
    grouping->frame_of_class = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t frame = 0; frame < frames->count; frame++) {
        size_t count = 0;
        for (ValueSet *set = grouping->values; set < grouping->values + grouping->key_count; set++) {
            if (!set->key->of_frame)
                continue;
            const KeyValue value = set->key->of_frame(set->key, scope, &frames->frames[frame]);
            ids[count] = add_value(set, value, frame ? ids[count] : 0);
            count++;
        }
        join_class(grouping, frame, intern(&grouping->frame_classes, ids, count));
    }
}

Grouping *grouping_new(const Selection *selection, KeyList keys)
{
    Grouping *grouping = g_new0(Grouping, 1);
    grouping->selection = selection;
    grouping->profile = &selection->profile;
    grouping->frames = selection->frames;
    grouping->texts = g_string_chunk_new(4096);
    g_autoptr(BlockIndex) blocks = block_index_new(grouping->profile);
    g_autofree Access *accesses =
        keys_need_accesses(keys) ? context_accesses_find(grouping->profile, selection->whole->jobs) : NULL;
    const KeyScope scope = {grouping->profile, grouping->frames, grouping->texts, blocks, accesses};
    grouping->key_count = keys.count;
    grouping->values = g_new(ValueSet, keys.count);
    grouping->slots = g_new(uint32_t, keys.count);
    uint32_t context_keys = 0, frame_keys = 0;
    for (size_t i = 0; i < keys.count; i++) {
        grouping->values[i] = value_set_new(keys.keys[i]);
        grouping->slots[i] = keys.keys[i]->of_frame ? frame_keys++ : context_keys++;
    }
    grouping->context_classes = interner_new(context_keys, 0);
    grouping->frame_classes = interner_new(frame_keys, 0);
    g_autofree uint64_t *ids = g_new0(uint64_t, keys.count + 1);
    classify_contexts(grouping, &scope, ids);
    classify_frames(grouping, &scope, ids);
    return grouping;
}

const Frame *grouping_frame(const Grouping *grouping, uint32_t frame_class)
{
    return &grouping->frames->frames[g_array_index(grouping->frame_of_class, uint32_t, frame_class)];
}

void grouping_free(Grouping *grouping)
{
    if (!grouping)
        return;
    for (size_t i = 0; i < grouping->key_count; i++)
        interner_clear(&grouping->values[i].values);
    interner_clear(&grouping->context_classes);
    interner_clear(&grouping->frame_classes);
    g_string_chunk_free(grouping->texts);
    g_array_unref(grouping->frame_of_class);
    g_free(grouping->values);
    g_free(grouping->slots);
    g_free(grouping->class_of_context);
    g_free(grouping->class_of_frame);
    g_free(grouping);
}

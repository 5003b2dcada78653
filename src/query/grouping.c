#include "query/grouping.h"

#include "base/parallel.h"
#include "query/block_figures.h"
#include "query/sample_accesses.h"

enum { REMEMBERED_VALUES = 1024, SLOW_VALUES_IN_ROUND = 1 << 16, SLOW_VALUES_IN_TASK = 64 };

typedef struct {
    uint64_t column;
    uint32_t event_plus_one, id;
} Remembered;

/* A key that reads one column has the same value in many contexts, which differ in the others. */
static uint32_t context_value(ValueSet *set, const KeyScope *scope, uint32_t context, Remembered *recent)
{
    const Key *key = set->key;
    if (!key->columns || key->columns & (key->columns - 1))
        return value_set_add(set, key->of_context(key, scope, context));
    const uint64_t column = profile_column(scope->profile, context, __builtin_ctzll(key->columns));
    const uint32_t event = profile_column(scope->profile, context, COLUMN_EVENT);
    Remembered *known = &recent[hash_mix(event, column) % REMEMBERED_VALUES];
    if (known->column != column || known->event_plus_one != event + 1)
        *known = (Remembered){column, event + 1, value_set_add(set, key->of_context(key, scope, context))};
    return known->id;
}

/* A slow key's values for some contexts, which are worked out side by side. */
typedef struct {
    const Key *key;
    const KeyScope *scope;
    uint32_t first, count;
    KeyValue *values;
} Round;

static void find_slow_values(void *context, size_t task, unsigned worker)
{
    const Round *round = context;
    KeyScope scope = *round->scope;
    scope.worker = worker;
    for (size_t at = task * SLOW_VALUES_IN_TASK; at < MIN((task + 1) * SLOW_VALUES_IN_TASK, round->count);
         at++)
        round->values[at] = round->key->of_context(round->key, &scope, round->first + at);
}

/* Returns the id of each context's value. */
static uint32_t *add_slow_values(ValueSet *set, const KeyScope *scope, unsigned jobs)
{
    const uint32_t total = scope->profile->context_count;
    g_autofree KeyValue *values = g_new0(KeyValue, MIN(total, SLOW_VALUES_IN_ROUND));
    uint32_t *ids = g_new0(uint32_t, total);
    for (Round round = {set->key, scope, .values = values}; round.first < total; round.first += round.count) {
        round.count = MIN(total - round.first, SLOW_VALUES_IN_ROUND);
        parallel_for(jobs, (round.count + SLOW_VALUES_IN_TASK - 1) / SLOW_VALUES_IN_TASK, find_slow_values,
                     &round);
        for (uint32_t i = 0; i < round.count; i++)
            ids[round.first + i] = value_set_add(set, values[i]);
    }
    return ids;
}

static void classify_contexts(Grouping *grouping, const KeyScope *scope)
{
    const uint32_t total = grouping->profile->context_count, width = grouping->context_classes.record_words;
    g_autofree Remembered *recent = g_new0(Remembered, grouping->key_count * REMEMBERED_VALUES);
    g_autofree uint64_t *ids = g_new0(uint64_t, (size_t)width * INTERNED_AT_ONCE + 1);
    g_autoptr(GPtrArray) slow_ids = g_ptr_array_new_with_free_func(g_free); /* by key; NULL for the others */
    for (ValueSet *set = grouping->values; set < grouping->values + grouping->key_count; set++)
        g_ptr_array_add(slow_ids, set->key->is_slow
                                      ? add_slow_values(set, scope, grouping->selection->whole->jobs)
                                      : NULL);
    grouping->class_of_context = g_new(uint32_t, total);
    for (uint32_t first = 0; first < total; first += INTERNED_AT_ONCE) {
        const uint32_t count = MIN(total - first, INTERNED_AT_ONCE);
        for (size_t key = 0; key < grouping->key_count; key++) {
            ValueSet *set = &grouping->values[key];
            const uint32_t *known = slow_ids->pdata[key];
            for (size_t i = 0; set->key->of_context && i < count; i++)
                ids[i * width + grouping->slots[key]] =
                    known ? known[first + i]
                          : context_value(set, scope, first + i, recent + key * REMEMBERED_VALUES);
        }
        intern_many(&grouping->context_classes, ids, width, count, grouping->class_of_context + first);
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

static bool values_are_equal(KeyValue a, KeyValue b)
{
    return a.text == b.text && a.number == b.number && a.detail == b.detail;
}

/* Neighbours mostly have the same values, since they lie in one function. */
static void classify_frames(Grouping *grouping, const KeyScope *scope)
{
    const FrameSet *frames = grouping->frames;
    const uint32_t width = grouping->frame_classes.record_words;
    g_autofree KeyValue *last = g_new0(KeyValue, grouping->key_count);
    g_autofree uint64_t *ids = g_new0(uint64_t, width + 1);
    grouping->class_of_frame = g_new(uint32_t, frames->count);
    grouping->frame_of_class = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t frame = 0; frame < frames->count; frame++) {
        bool is_as_last = frame > 0;
        for (size_t i = 0; i < grouping->key_count; i++) {
            const Key *key = grouping->values[i].key;
            if (!key->of_frame)
                continue;
            const KeyValue value = key->of_frame(key, scope, &frames->frames[frame]);
            if (frame && values_are_equal(value, last[i]))
                continue;
            last[i] = value;
            ids[grouping->slots[i]] = value_set_add(&grouping->values[i], value);
            is_as_last = false;
        }
        join_class(grouping, frame,
                   is_as_last ? grouping->class_of_frame[frame - 1]
                              : intern(&grouping->frame_classes, ids, width));
    }
}

Grouping *grouping_new(const Selection *selection, KeyList keys)
{
    Grouping *grouping = g_new0(Grouping, 1);
    grouping->selection = selection;
    grouping->profile = &selection->profile;
    grouping->frames = selection->frames;
    grouping->texts = text_pool_new();
    g_autoptr(BlockIndex) blocks = block_index_new(grouping->profile);
    g_autofree Access *accesses =
        keys_need_accesses(keys) ? context_accesses_find(grouping->profile, selection->whole->jobs) : NULL;
    const KeyScope scope = {grouping->profile, grouping->frames, grouping->texts, blocks, accesses, 0};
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
    classify_contexts(grouping, &scope);
    classify_frames(grouping, &scope);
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
    text_pool_free(grouping->texts);
    g_array_unref(grouping->frame_of_class);
    g_free(grouping->values);
    g_free(grouping->slots);
    g_free(grouping->class_of_context);
    g_free(grouping->class_of_frame);
    g_free(grouping);
}

#include "query/recursion.h"

#include "query/frame_test.h"
#include "query/reshaper.h"

/* A location without its repeats. */
typedef struct {
    uint32_t first_function, last_function; /* 0 for one that may not be collapsed */
    uint32_t whole;
    uint32_t without_last; /* NO_FRAME if it has only one frame */
} Ends;

/* Numbers the functions from 1. An inlined copy has a name of its own, so names are compared by content. */
static uint32_t *number_functions(const FrameSet *frames, const bool *passes)
{
    uint32_t *functions = g_new0(uint32_t, frames->count);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(Interner) pairs = interner_new(2, 0);
    for (uint32_t i = 0; i < frames->count; i++) {
        const Frame *frame = &frames->frames[i];
        if (!passes[i])
            continue;
        const char *name = g_hash_table_lookup(names, frame_function(frame));
        if (!name)
            g_hash_table_add(names, (void *)(name = frame_function(frame)));
        functions[i] =
            1 + intern(&pairs, (uint64_t[]){(uintptr_t)name, (uintptr_t)frame->location->object}, 2);
    }
    return functions;
}

static Ends ends_of(Reshaper *reshaper, uint32_t location, const uint32_t *functions, bool *repeats)
{
    const FrameRange range = frames_in_stack(reshaper->frames, location);
    uint32_t last = range.first;
    for (uint32_t frame = range.first + 1; frame < range.first + range.count; frame++) {
        repeats[frame] = functions[frame] && functions[frame] == functions[frame - 1];
        last = repeats[frame] ? last : frame;
    }
    const FrameRange before_last = {range.first, last - range.first};
    return (Ends){functions[range.first], functions[last], reshaper_visible_part(reshaper, location, repeats),
                  before_last.count ? reshaper_part(reshaper, before_last, range.first, repeats) : NO_FRAME};
}

void stacks_collapse_recursion(Selection *selection, const bool *passes)
{
    const Profile *profile = &selection->profile;
    Reshaper reshaper = reshaper_new(selection, false);
    g_autofree uint32_t *functions = number_functions(selection->frames, passes);
    g_autofree bool *repeats = g_new0(bool, selection->frames->count);
    g_autofree Ends *ends = g_new0(Ends, profile->location_count);
    for (uint32_t location = 0; location < profile->location_count; location++)
        ends[location] = ends_of(&reshaper, location, functions, repeats);

    g_autofree uint32_t *stacks = g_new(uint32_t, profile->node_count);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const StackNode node = profile->nodes[i];
        const Ends *own = &ends[node.location];
        uint32_t caller = NO_STACK;
        if (node.caller != NO_STACK) {
            const Ends *above = &ends[profile->nodes[node.caller].location];
            caller = stacks[node.caller];
            if (own->first_function && own->first_function == above->last_function) {
                caller = reshaper.nodes[caller].caller;
                if (above->without_last != NO_FRAME)
                    caller = reshaper_add_node(&reshaper, caller, above->without_last);
            }
        }
        stacks[i] = reshaper_add_node(&reshaper, caller, own->whole);
    }
    reshaper_finish(&reshaper, stacks);
}

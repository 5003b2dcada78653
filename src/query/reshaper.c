#include "query/reshaper.h"

#include "base/exhaustion.h"
#include "process/machine.h"
#include "query/selection_edit.h"

typedef struct {
    FrameRange kept;
    uint64_t charged; /* NO_FRAME for the unknown caller */
    uint64_t hidden;
} Part;

enum { PART_WORDS = sizeof(Part) / sizeof(uint64_t) };

Reshaper reshaper_new(Selection *selection, bool keeps_nodes)
{
    const Profile *profile = &selection->profile;
    const Reshaper reshaper = {selection,
                               selection->frames,
                               g_new(StackNode, profile->node_count),
                               keeps_nodes ? profile->node_count : 0,
                               profile->node_count,
                               interner_new(PART_WORDS, 0)};
    memcpy(reshaper.nodes, profile->nodes, reshaper.node_count * sizeof(StackNode));
    return reshaper;
}

uint32_t reshaper_add_node(Reshaper *reshaper, uint32_t caller, uint32_t location)
{
    if (reshaper->node_count == reshaper->node_capacity) {
        if (reshaper->node_capacity > NO_STACK / 2)
            end_past_limit("frames in the filtered stacks", NO_STACK / 2);
        reshaper->node_capacity *= 2;
        reshaper->nodes = g_renew(StackNode, reshaper->nodes, reshaper->node_capacity);
    }
    reshaper->nodes[reshaper->node_count] = (StackNode){caller, location};
    return reshaper->node_count++;
}

uint32_t reshaper_part(Reshaper *reshaper, FrameRange kept, uint32_t charged, const bool *hidden)
{
    const uint32_t location_count = reshaper->selection->profile.location_count;
    if (kept.count == 1 && kept.first == charged && charged < location_count)
        return charged;
    uint64_t key[PART_WORDS];
    memcpy(key, &(Part){kept, charged, (uintptr_t)hidden}, sizeof key);
    return location_count + intern(&reshaper->parts, key, PART_WORDS);
}

uint32_t reshaper_visible_part(Reshaper *reshaper, uint32_t location, const bool *hidden)
{
    const FrameRange range = frames_in_stack(reshaper->frames, location);
    uint32_t outermost = NO_FRAME, visible = 0;
    for (uint32_t frame = range.first; frame < range.first + range.count; frame++)
        if (!hidden[frame] && !visible++)
            outermost = frame;
    if (visible == range.count)
        return location;
    return visible ? reshaper_part(reshaper, range, outermost, hidden) : NO_FRAME;
}

uint32_t reshaper_unknown_caller(Reshaper *reshaper)
{
    return reshaper_part(reshaper, (FrameRange){0}, NO_FRAME, NULL);
}

static Part part_at(const Reshaper *reshaper, uint32_t id)
{
    Part part;
    memcpy(&part, interner_record(&reshaper->parts, id), sizeof part);
    return part;
}

/* Fills in the location `at`, and appends the frames that it adds to a stack. */
static void build_part(const Reshaper *reshaper, Part part, FrameSet *set, Location *locations, uint32_t at)
{
    if (part.charged == NO_FRAME) {
        locations[at] = (Location){object_at(&set->profile->machine->objects, MODE_USER),
                                   .flags = LOCATION_CALLER | LOCATION_UNPLACED};
        set->frames[at] = (Frame){.location = &locations[at]};
        set->in_stacks[at] = (FrameRange){at, 1};
        return;
    }
    const bool *hidden = GSIZE_TO_POINTER(part.hidden);
    Frame *whole = &set->frames[at];
    *whole = reshaper->frames->frames[part.charged];
    locations[at] = *whole->location;
    whole->location = &locations[at];
    set->in_stacks[at] = (FrameRange){set->count, 0};
    for (uint32_t i = part.kept.first; i < part.kept.first + part.kept.count; i++) {
        if (hidden && hidden[i])
            continue;
        Frame *frame = &set->frames[set->count++];
        *frame = reshaper->frames->frames[i];
        frame->location = whole->location;
        whole->file = frame->file;
        whole->line = frame->line;
        set->in_stacks[at].count++;
    }
}

/* A frame set starts with a frame for each location, so the inlined ones move up to make room. */
static void add_parts(const Reshaper *reshaper)
{
    const Profile *profile = &reshaper->selection->profile;
    const FrameSet *old = reshaper->frames;
    const uint32_t known = profile->location_count, added = reshaper->parts.count;
    size_t most_frames = (size_t)old->count + added;
    for (uint32_t id = 0; id < added; id++)
        most_frames += part_at(reshaper, id).kept.count;

    Location *locations = g_new(Location, known + added);
    memcpy(locations, profile->locations, known * sizeof(Location));
    FrameSet *set = g_memdup2(old, sizeof *old);
    set->profile = profile;
    set->frames = g_new(Frame, most_frames);
    set->count += added;
    set->in_stacks = g_new(FrameRange, known + added);
    for (uint32_t i = 0; i < old->count; i++) {
        Frame *frame = &set->frames[i < known ? i : i + added];
        *frame = old->frames[i];
        frame->location = locations + (frame->location - profile->locations);
    }
    for (uint32_t i = 0; i < known; i++) {
        set->in_stacks[i] = frames_in_stack(old, i);
        set->in_stacks[i].first += set->in_stacks[i].first < known ? 0 : added;
    }
    for (uint32_t id = 0; id < added; id++)
        build_part(reshaper, part_at(reshaper, id), set, locations, known + id);
    selection_set_frames(reshaper->selection, set, locations, known + added);
}

void reshaper_finish(Reshaper *reshaper, const uint32_t *stacks)
{
    Selection *selection = reshaper->selection;
    selection_move_rows(selection, stacks);
    selection_set_nodes(selection, reshaper->nodes, reshaper->node_count);
    if (reshaper->parts.count)
        add_parts(reshaper);
    interner_clear(&reshaper->parts);
}

/* Whole stacks, one sample at a time, without keeping any.
 *
 * A profile that is loaded with a guide has every location, but of each stack only the parts that a repair
 * can change. So it is small, and names and repairs are still found once and in bulk. The guide remembers
 * them, and a reader then gives any sample the stack that an ordinary profile would have for it. */
#pragma once

#include "profile/stack.h"

typedef struct StackGuide {
    const Profile *profile;
    const Arch *arch;
    Interner places; /* those that the samples have, with their locations' indexes as ids */
    uint32_t place_count;
    GArray *links;         /* as in a Locator */
    uint8_t *marks;        /* by place, the kinds of repair that it is the callee of */
    GArray *repairs;       /* of SortItem: pack_pair(callee, caller) and pack_pair(kind, location) */
    uint64_t *first_times; /* of each batch's samples */
} StackGuide;

typedef enum { REPAIR_INSERTS = 1, REPAIR_REPLACES_CALLER = 2 } RepairKind;

/* Start with `g_auto(StackGuide) guide = {0}`, and name it in the LoadNeeds. */
void guide_clear(StackGuide *guide);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StackGuide, guide_clear)

/* For the loader, in this order. */
void guide_shorten(Frames *frames, const Locator *locator);
void guide_learn(StackGuide *guide, const Locator *locator, const uint32_t *locations);
void guide_begin(StackGuide *guide, const Profile *profile, const Arch *arch);
void guide_add_repair(StackGuide *guide, uint32_t callee, uint32_t caller, RepairKind kind,
                      uint32_t location);
void guide_finish(StackGuide *guide);

/* Frees the rows and nodes of a guide's profile, which readers do not need. No selection may remain. */
void guide_drop_stacks(Profile *profile);

/* For one thread. */
typedef struct {
    const StackGuide *guide;
    ThreadTracker tracker;
    Locator locator;
    Frames callers;
    uint32_t depth;
    uint32_t locations[2 * MAX_FRAMES + 2]; /* from the sampled one outwards */
} StackReader;

StackReader *stack_reader_new(const StackGuide *guide);
void stack_reader_free(StackReader *reader);

/* Goes to the sample's thread, as it was at that time. */
const ThreadState *stack_reader_enter(StackReader *reader, const Sample *sample, uint64_t position);

/* Fills in `locations` for the sample that was entered. Fails for one that the profile has not seen. */
bool stack_reader_read(StackReader *reader, const Sample *sample, bool with_callers);

#include "profile/repair.h"

#include "base/interner.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "code/skipped_caller.h"
#include "process/machine.h"

#define NO_LOCATION UINT32_MAX

/* To read one instruction can map megabytes around it, so a large program would soon be resident whole. */
enum { GAPS_PER_RELEASE = 128 };

/* Where a chain may have skipped a caller. */
typedef struct {
    uint64_t leaf_and_caller; /* locations; one stands for all of the leaf's function */
    Location skipped;         /* without an object if nothing was */
    uint32_t location;        /* its index */
} Gap;

typedef struct {
    uint64_t key[3];
    Location location;
} AddedLocation;

typedef struct {
    Profile *profile;
    const Arch *arch;
    CallMap *maps[MAX_JOBS];
    uint32_t *leaves; /* by location: one that stands for its function if it has no frame, else NO_LOCATION */
    Interner gaps, added;
    SortItem *order; /* of the gaps, so that a thread's share has much code in common */
    unsigned jobs;
    bool spares_memory;
} Repair;

/* One more node goes in before this one. */
typedef struct {
    uint32_t node;
    uint32_t gap;      /* if its caller was skipped */
    uint32_t location; /* else, what its caller's location becomes */
} Edit;

static bool is_interrupted_user_code(const Location *location)
{
    return !(location->flags & (LOCATION_CALLER | LOCATION_BRANCH)) && location->object->mode == MODE_USER &&
           location->object->binary;
}

static CallMap *map_of(Repair *repair, size_t share)
{
    const ObjectList *objects = &repair->profile->machine->objects;
    if (!repair->maps[share]) {
        CodeFile *files = g_new0(CodeFile, objects->all->len);
        for (uint32_t id = 0; id < objects->all->len; id++) {
            const SharedObject *object = object_at(objects, id);
            files[id] =
                (CodeFile){.binary = object->mode == MODE_USER ? object->binary : NULL, .name = object->name};
        }
        repair->maps[share] = call_map_new(repair->arch->decoder, files, objects->all->len);
    }
    return repair->maps[share];
}

static void check_leaves(void *context, size_t share, unsigned worker G_GNUC_UNUSED)
{
    Repair *repair = context;
    const size_t count = repair->profile->location_count;
    CallMap *map = map_of(repair, share);
    for (size_t i = count * share / repair->jobs; i < count * (share + 1) / repair->jobs; i++) {
        const Location *location = &repair->profile->locations[i];
        if (repair->leaves[i] == NO_LOCATION)
            continue;
        const FrameUse frame = map && binary_arch(location->object->binary) == repair->arch
                                   ? code_file_frame_at(&map->files[location->object->id], location->address)
                                   : FRAME_UNKNOWN;
        if (frame != FRAME_NONE && frame != FRAME_UNLINKED)
            repair->leaves[i] = NO_LOCATION;
    }
}

static bool has_chained_caller(const Profile *profile, const StackNode *node)
{
    return node->caller != NO_STACK &&
           profile->locations[profile->nodes[node->caller].location].flags & LOCATION_CHAINED;
}

static void find_leaves(Repair *repair)
{
    const Profile *profile = repair->profile;
    bool any = false;
    memset(repair->leaves, 0xff, profile->location_count * sizeof *repair->leaves);
    for (uint32_t i = 0; i < profile->location_count; i++)
        any |= profile->locations[i].flags & LOCATION_CHAINED;
    if (!any || !repair->arch->registers || repair->arch->registers->has_link_register)
        return;
    for (uint32_t i = 0; i < profile->location_count; i++)
        if (is_interrupted_user_code(&profile->locations[i]))
            repair->leaves[i] = i;
    parallel_for(repair->jobs, repair->jobs, check_leaves, repair);

    g_auto(Interner) functions = interner_new(2, sizeof(uint64_t));
    for (uint32_t i = 0; i < profile->location_count; i++) {
        const Location *location = &profile->locations[i];
        if (repair->leaves[i] == NO_LOCATION || !location->symbol)
            continue;
        uint64_t *record =
            intern_record(&functions, (uint64_t[]){location->object->id, location->symbol->start}, 2);
        record[2] = record[2] ? record[2] : i + 1;
        repair->leaves[i] = (uint32_t)record[2] - 1;
    }
}

static uint32_t add_location(Repair *repair, Location location)
{
    const uint32_t id =
        intern(&repair->added, (uint64_t[]){location.object->id, location.offset, location.flags}, 3);
    ((AddedLocation *)interner_record(&repair->added, id))->location = location;
    return repair->profile->location_count + id;
}

static bool follows_code(const Location *location, const unsigned char *wanted, size_t size)
{
    Bytes code;
    return binary_bytes(location->object->binary, location->address - size, size, &code, NULL) &&
           memcmp(code.data, wanted, size) == 0;
}

/* After a fault or an interrupt a thread resumes at the instruction itself, which may happen to follow a
 * system call. Without the kernel's names, the system call is by far the likelier. */
static bool made_system_call(const Arch *arch, const Location *user, const Location *entry)
{
    if (!is_interrupted_user_code(user) || (entry->symbol && (g_str_has_prefix(entry->symbol->name, "asm_") ||
                                                              g_str_has_suffix(entry->symbol->name, "_irq"))))
        return false;
    return follows_code(user, arch->system_call, arch->system_call_size) ||
           (arch->short_system_call[1] &&
            follows_code(user, arch->short_system_call, sizeof arch->short_system_call));
}

static Location one_byte_earlier(const Location *location)
{
    return (Location){.object = location->object,
                      .symbol = binary_symbol_at(location->object->binary, location->address - 1),
                      .offset = location->offset - 1,
                      .address = location->address - 1,
                      .is_in_binary = true,
                      .flags = LOCATION_CALLER};
}

static GArray *find_edits(Repair *repair)
{
    const Profile *profile = repair->profile;
    g_autofree bool *in_kernel = g_new(bool, profile->location_count);
    for (uint32_t i = 0; i < profile->location_count; i++)
        in_kernel[i] = profile->locations[i].object->mode == MODE_KERNEL;
    GArray *edits = g_array_new(FALSE, FALSE, sizeof(Edit));
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const StackNode *node = &profile->nodes[i];
        const uint32_t leaf = repair->leaves[node->location];
        if (node->caller == NO_STACK || (leaf == NO_LOCATION && !in_kernel[node->location]))
            continue;
        const uint32_t caller = profile->nodes[node->caller].location;
        Edit edit = {i, 0, NO_LOCATION};
        if (leaf != NO_LOCATION && has_chained_caller(profile, node))
            edit.gap = intern(&repair->gaps, &(uint64_t){pack_pair(leaf, caller)}, 1);
        else if (leaf == NO_LOCATION && !in_kernel[caller] &&
                 made_system_call(repair->arch, &profile->locations[caller],
                                  &profile->locations[node->location]))
            edit.location = add_location(repair, one_byte_earlier(&profile->locations[caller]));
        else
            continue;
        g_array_append_val(edits, edit);
    }
    return edits;
}

static Location location_of(const Repair *repair, const CallMap *map, SkippedCaller skipped)
{
    const ObjectList *objects = &repair->profile->machine->objects;
    const uint32_t flags =
        LOCATION_CALLER | LOCATION_INFERRED | (skipped.kind == SKIPPED_CALL ? 0 : LOCATION_UNPLACED);
    if (skipped.kind == SKIPPED_NOTHING)
        return (Location){0};
    if (skipped.kind == SKIPPED_UNKNOWN)
        return (Location){.object = object_at(objects, MODE_USER), .flags = flags};
    return (Location){.object = object_at(objects, (uint32_t)(skipped.file - map->files)),
                      .symbol = binary_symbol_at(skipped.file->binary, skipped.address),
                      .offset = linkage_offset_of(code_file_linkage(skipped.file), skipped.address),
                      .address = skipped.address,
                      .is_in_binary = true,
                      .flags = flags};
}

static void fill_some_gaps(void *context, size_t share, unsigned worker G_GNUC_UNUSED)
{
    Repair *repair = context;
    const size_t count = repair->gaps.count;
    CallMap *map = repair->maps[share];
    for (size_t i = count * share / repair->jobs; map && i < count * (share + 1) / repair->jobs; i++) {
        Gap *gap = interner_record(&repair->gaps, repair->order[i].value);
        const Location *leaf = &repair->profile->locations[gap->leaf_and_caller >> 32];
        const Location *caller = &repair->profile->locations[(uint32_t)gap->leaf_and_caller];
        if (!caller->object->binary || binary_arch(caller->object->binary) != repair->arch)
            continue;
        if (repair->spares_memory && i % GAPS_PER_RELEASE == 0)
            binary_release_code(caller->object->binary);
        const Function *function = code_file_function_at(&map->files[leaf->object->id], leaf->address);
        gap->skipped =
            location_of(repair, map,
                        skipped_caller_find(map, function, &map->files[caller->object->id], caller->address));
    }
}

static void fill_gaps(Repair *repair)
{
    if (!repair->gaps.count)
        return;
    g_autofree SortItem *order = repair->order = g_new(SortItem, repair->gaps.count);
    for (uint32_t id = 0; id < repair->gaps.count; id++) {
        const Gap *gap = interner_record(&repair->gaps, id);
        order[id] = (SortItem){repair->profile->locations[(uint32_t)gap->leaf_and_caller].address, id};
    }
    sort_by_key(order, repair->gaps.count);
    parallel_for(repair->jobs, repair->jobs, fill_some_gaps, repair);
    for (uint32_t id = 0; id < repair->gaps.count; id++) {
        Gap *gap = interner_record(&repair->gaps, id);
        gap->location = gap->skipped.object ? add_location(repair, gap->skipped) : NO_LOCATION;
    }
}

static void append_locations(Repair *repair)
{
    Profile *profile = repair->profile;
    const size_t size = profile->location_count * sizeof(Location);
    Location *locations = table_memory_new(size + repair->added.count * sizeof(Location));
    memcpy(locations, profile->locations, size);
    table_memory_free(profile->locations, size);
    profile->locations = locations;
    for (uint32_t id = 0; id < repair->added.count; id++)
        locations[profile->location_count++] =
            ((AddedLocation *)interner_record(&repair->added, id))->location;
}

static uint32_t location_to_add(const Repair *repair, const Edit *edit)
{
    return edit->location != NO_LOCATION ? edit->location
                                         : ((Gap *)interner_record(&repair->gaps, edit->gap))->location;
}

static void tell_guide(const Repair *repair, const GArray *edits, StackGuide *guide)
{
    const StackNode *nodes = repair->profile->nodes;
    for (size_t i = 0; i < edits->len; i++) {
        const Edit *edit = &g_array_index(edits, Edit, i);
        const uint32_t location = location_to_add(repair, edit);
        if (location != NO_LOCATION)
            guide_add_repair(guide, nodes[edit->node].location, nodes[nodes[edit->node].caller].location,
                             edit->location == NO_LOCATION ? REPAIR_INSERTS : REPAIR_REPLACES_CALLER,
                             location);
    }
    guide_finish(guide);
}

/* The nodes are copied, since a caller must keep a lower index than its callees. */
static void apply_edits(const Repair *repair, const Edit *edit, const Edit *end)
{
    Profile *profile = repair->profile;
    size_t total = profile->node_count;
    for (const Edit *counted = edit; counted < end; counted++)
        total += location_to_add(repair, counted) != NO_LOCATION;
    StackNode *nodes = table_memory_new(total * sizeof(StackNode)), *old = profile->nodes;
    uint32_t count = 0;
    for (uint32_t i = 0; i < profile->node_count; i++) {
        uint32_t caller = old[i].caller == NO_STACK ? NO_STACK : old[old[i].caller].caller;
        if (edit < end && edit->node == i) {
            const uint32_t location = location_to_add(repair, edit);
            if (location != NO_LOCATION) {
                nodes[count] =
                    (StackNode){edit->location == NO_LOCATION ? caller : nodes[caller].caller, location};
                caller = count++;
            }
            edit++;
        }
        nodes[count] = (StackNode){caller, old[i].location};
        old[i].caller = count++; /* from here on, where the node has moved to */
    }
    for (ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++)
        row->stack = old[row->stack].caller;
    table_memory_free(old, profile->node_count * sizeof(StackNode));
    profile->nodes = nodes;
    profile->node_count = count;
}

/* A signal handler, and the function of a new context, return to the first byte of code that never called
 * them. The byte before that belongs to something else. */
static void name_trampolines(Profile *profile)
{
    static const char *const names[] = {"__restore_rt", "__start_context", "__kernel_rt_sigreturn", NULL};
    for (Location *at = profile->locations; at < profile->locations + profile->location_count; at++) {
        if (!(at->flags & LOCATION_CALLER) || !at->is_in_binary || at->object->mode != MODE_USER ||
            (at->symbol && at->address + 1 < at->symbol->start + at->symbol->size))
            continue;
        const Symbol *next = binary_symbol_at(at->object->binary, at->address + 1);
        if (next && g_strv_contains(names, next->name)) {
            at->symbol = next;
            at->address++;
            at->offset++;
        }
    }
}

void repair_stacks(Profile *profile, const Arch *arch, unsigned jobs, StackGuide *guide)
{
    enum { MOST_USEFUL_JOBS = 8 }; /* each one decodes the commonest functions for itself */
    if (!arch)
        return;
    g_autofree uint32_t *leaves = g_new(uint32_t, profile->location_count);
    Repair repair = {.profile = profile,
                     .arch = arch,
                     .leaves = leaves,
                     .gaps = interner_new(1, sizeof(Gap) - sizeof(uint64_t)),
                     .added = interner_new(3, sizeof(Location)),
                     .jobs = CLAMP(jobs, 1, MOST_USEFUL_JOBS),
                     .spares_memory = guide};
    find_leaves(&repair);
    g_autoptr(GArray) edits = find_edits(&repair);
    fill_gaps(&repair);
    for (size_t i = 0; i < repair.jobs; i++)
        call_map_free(repair.maps[i]);
    if (guide)
        tell_guide(&repair, edits, guide);
    if (repair.added.count) {
        append_locations(&repair);
        apply_edits(&repair, &g_array_index(edits, Edit, 0), &g_array_index(edits, Edit, edits->len));
    }
    name_trampolines(profile);
    interner_clear(&repair.gaps);
    interner_clear(&repair.added);
}

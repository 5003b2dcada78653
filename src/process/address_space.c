#include "process/address_space.h"

#include "base/sort.h"

/* The mappings' ends cut the space into slices, which are the leaves of a segment tree. A mapping is listed
 * in the few nodes that together cover it, so the candidates for an address are on one path to the root. */
struct AddressSpace {
    const AddressSpace *parent;
    Epoch forked;
    GArray *mappings;   /* oldest first */
    AddressSpace *code; /* the layer of generated code, if there is any */

    uint64_t *cuts; /* slice i is from cuts[i] up to cuts[i + 1] */
    size_t cut_count;
    uint32_t *list_ends; /* node n lists listed[list_ends[n - 1]] up to listed[list_ends[n]] */
    uint32_t *listed;
    uint64_t *is_listing; /* a bit for each node; most list nothing, and these fit in the cache */
    unsigned height;      /* no node so far above the leaves lists anything */
};

static AddressSpace *layer_new(const AddressSpace *parent, Epoch epoch)
{
    AddressSpace *space = g_new0(AddressSpace, 1);
    /* A parent that has mapped nothing yet adds only a step to every search. */
    const bool skip = parent && !parent->mappings->len;
    space->parent = skip ? parent->parent : parent;
    space->forked = skip ? parent->forked : epoch;
    space->mappings = g_array_new(FALSE, FALSE, sizeof(Mapping));
    return space;
}

AddressSpace *address_space_new(const AddressSpace *parent, Epoch epoch)
{
    AddressSpace *space = layer_new(parent, epoch);
    if (parent && parent->code)
        space->code = layer_new(parent->code, epoch);
    return space;
}

static void layer_free(AddressSpace *space)
{
    if (!space)
        return;
    g_array_unref(space->mappings);
    g_free(space->cuts);
    g_free(space->list_ends);
    g_free(space->listed);
    g_free(space->is_listing);
    g_free(space);
}

void address_space_free(AddressSpace *space)
{
    if (space)
        layer_free(space->code);
    layer_free(space);
}

void address_space_add(AddressSpace *space, const Mapping *mapping)
{
    if (mapping->start < mapping->end)
        g_array_append_vals(space->mappings, mapping, 1);
}

void address_space_add_code(AddressSpace *space, const Mapping *mapping)
{
    if (!space->code && mapping->object)
        space->code = layer_new(NULL, 0);
    if (space->code)
        address_space_add(space->code, mapping);
}

static const Mapping *mapping_at(const AddressSpace *space, size_t index)
{
    return &g_array_index(space->mappings, Mapping, index);
}

/* Returns how many cuts are at or below the address. */
static size_t cuts_up_to(const AddressSpace *space, uint64_t address)
{
    size_t low = 0, left = space->cut_count;
    for (; left > 1; left -= left / 2) {
        /* Both places that the next step may read, since generated code can make millions of cuts. */
        __builtin_prefetch(&space->cuts[low + left / 4]);
        __builtin_prefetch(&space->cuts[low + left / 2 + left / 4]);
        low += space->cuts[low + left / 2] <= address ? left / 2 : 0;
    }
    return low + (left && space->cuts[low] <= address);
}

/* Returns the indexes of the cuts at each mapping's start and end. */
static uint32_t *find_cuts(AddressSpace *space)
{
    const size_t count = 2 * (size_t)space->mappings->len;
    g_autofree SortItem *ends = g_new0(SortItem, count);
    for (size_t i = 0; i < count; i++)
        ends[i] = (SortItem){i % 2 ? mapping_at(space, i / 2)->end : mapping_at(space, i / 2)->start, i};
    sort_by_key(ends, count);
    space->cuts = g_new(uint64_t, count);
    uint32_t *edges = g_new0(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        if (!i || ends[i].key != ends[i - 1].key)
            space->cuts[space->cut_count++] = ends[i].key;
        edges[ends[i].value] = space->cut_count - 1;
    }
    return edges;
}

static void list_in_node(AddressSpace *space, size_t node, uint32_t mapping)
{
    if (space->listed)
        space->listed[space->list_ends[node]] = mapping;
    space->list_ends[node]++;
    space->is_listing[node / 64] |= (uint64_t)1 << node % 64;
}

/* Before there is a `listed`, this only counts. */
static void list_mappings(AddressSpace *space, const uint32_t *edges)
{
    for (size_t i = 0; i < space->mappings->len; i++) {
        size_t low = space->cut_count + edges[2 * i], high = space->cut_count + edges[2 * i + 1];
        for (unsigned height = 1; low < high; low /= 2, high /= 2, height++) {
            space->height = MAX(space->height, height);
            if (low % 2)
                list_in_node(space, low++, i);
            if (high % 2)
                list_in_node(space, --high, i);
        }
    }
}

static void layer_seal(AddressSpace *space)
{
    if (!space || !space->mappings->len)
        return;
    g_autofree uint32_t *edges = find_cuts(space);
    space->list_ends = g_new0(uint32_t, 2 * space->cut_count);
    space->is_listing = g_new0(uint64_t, 2 * space->cut_count / 64 + 1);
    list_mappings(space, edges);
    uint32_t total = 0;
    for (size_t node = 0; node < 2 * space->cut_count; node++) {
        const uint32_t size = space->list_ends[node];
        space->list_ends[node] = total;
        total += size;
    }
    space->listed = g_new(uint32_t, total);
    list_mappings(space, edges);
}

void address_space_seal(AddressSpace *space)
{
    layer_seal(space);
    layer_seal(space->code);
}

/* Returns the newest of the node's mappings at `epoch`, if it is newer than `best`. */
static const Mapping *newest_in_node(const AddressSpace *space, size_t node, Epoch epoch, const Mapping *best)
{
    for (size_t low = space->list_ends[node - 1], high = space->list_ends[node]; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const Mapping *mapping = mapping_at(space, space->listed[middle]);
        if (mapping->since > epoch) {
            high = middle;
        } else {
            best = !best || mapping > best ? mapping : best;
            low = middle + 1;
        }
    }
    return best;
}

static AddressRange layer_find(const AddressSpace *space, uint64_t address, Epoch epoch, uint64_t first,
                               uint64_t last)
{
    AddressRange range = {first, last, NULL};
    for (; space && !range.mapping; epoch = space->forked, space = space->parent) {
        const size_t below = cuts_up_to(space, address);
        if (below < space->cut_count)
            range.last = MIN(range.last, space->cuts[below] - 1);
        if (!below)
            continue;
        range.first = MAX(range.first, space->cuts[below - 1]);
        for (size_t node = space->cut_count + below - 1, left = space->height; node && left;
             node /= 2, left--)
            if (space->is_listing[node / 64] >> node % 64 & 1)
                range.mapping = newest_in_node(space, node, epoch, range.mapping);
    }
    return range;
}

AddressRange address_space_find(const AddressSpace *space, uint64_t address, Epoch epoch)
{
    const AddressRange code = layer_find(space ? space->code : NULL, address, epoch, 0, UINT64_MAX);
    return code.mapping && code.mapping->object ? code
                                                : layer_find(space, address, epoch, code.first, code.last);
}

static const Mapping *latest_mapping(const AddressSpace *space, Epoch epoch)
{
    size_t low = 0, high = space ? space->mappings->len : 0;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (mapping_at(space, middle)->since <= epoch)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? mapping_at(space, low - 1) : NULL;
}

const void *address_space_version(const AddressSpace *space, Epoch epoch)
{
    const Mapping *plain = latest_mapping(space, epoch),
                  *code = latest_mapping(space ? space->code : NULL, epoch);
    const Mapping *latest = !plain || (code && code->since > plain->since) ? code : plain;
    return latest ? (const void *)latest : space;
}

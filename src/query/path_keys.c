#include "query/path_keys.h"

#include "base/error.h"
#include "base/interner.h"
#include "query/frame_test.h"
#include "query/graph_growth.h"

#include <inttypes.h>

/* A digest's low bits come from its last function alone, so a search can pass over most stacks at a glance.
 */
enum { LAST_BITS = 0xfff, DIGEST_BITS = 52 };

static uint64_t mix_text(uint64_t digest, const char *text)
{
    for (; text && *text; text++)
        digest = hash_mix(digest, (uint8_t)*text);
    return hash_mix(digest, UINT8_MAX + 1);
}

uint64_t path_key_digest(const char *first, const char *second)
{
    return mix_text(mix_text(0, first), second);
}

/* Static functions may share a name, so their addresses count too. */
static uint64_t function_digest(const CallStacks *stacks, uint32_t function)
{
    const Frame *frame = stacks->examples[function];
    const Location *location = frame->location;
    const bool has_address = !frame->inlined && location->symbol && !location->object->is_jit;
    uint64_t digest = path_key_digest(location->object->path, frame_function(frame));
    digest = hash_mix(digest, has_address ? location->symbol->start : location_is_unknown_caller(location));
    return hash_mix(digest, pack_pair(location->object->mode, frame->inlined != NULL));
}

PathKey path_key_extend_by(PathKey key, uint64_t function)
{
    const uint64_t path = hash_mix(hash_mix(1, key.digest), function) >> (64 - DIGEST_BITS);
    return (PathKey){key.depth + 1, (path & ~(uint64_t)LAST_BITS) | (function & LAST_BITS)};
}

PathKey path_key_extend(PathKey key, const CallStacks *stacks, uint32_t function)
{
    return path_key_extend_by(key, function_digest(stacks, function));
}

void path_key_append(GString *to, PathKey key)
{
    if (key.depth)
        g_string_append_printf(to, "%u-%" PRIx64, key.depth, key.digest);
}

bool path_key_parse(const char *text, PathKey *key, GError **error)
{
    *key = (PathKey){0};
    if (!*text)
        return true;
    g_auto(GStrv) parts = g_strsplit(text, "-", 2);
    guint64 depth = 0, digest = 0;
    if (!parts[1] || !g_ascii_string_to_unsigned(parts[0], 10, 1, UINT32_MAX, &depth, NULL) ||
        !g_ascii_string_to_unsigned(parts[1], 16, 0, UINT64_MAX, &digest, NULL))
        return fail_usage(error, "the focus is not the key of a frame; take it out of the address");
    *key = (PathKey){(uint32_t)depth, digest};
    return true;
}

GArray *path_key_find(PathKey key, const CallStacks *stacks, bool is_bottom_up)
{
    const uint32_t count = !key.depth ? 0 : stacks->functions->frame_classes.count;
    g_autofree uint64_t *digests = g_new0(uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        if (stacks->examples[i])
            digests[i] = function_digest(stacks, i);
    return path_key_find_by(key, stacks, digests, is_bottom_up);
}

GArray *path_key_find_by(PathKey key, const CallStacks *stacks, const uint64_t *digests, bool is_bottom_up)
{
    GArray *path = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    const GrowthRules rules = {.callers_first = !is_bottom_up};
    for (uint32_t i = 0; key.depth && i < stacks->chains->count; i++) {
        const Tail tail = tail_of_chain(&rules, &stacks->chains->chains[i]);
        if (tail.length < key.depth)
            continue;
        const uint32_t last = call_stacks_function_at(stacks, tail_after(&rules, tail, key.depth - 1).next);
        if ((digests[last] ^ key.digest) & LAST_BITS)
            continue;
        PathKey found = {0};
        while (found.depth < key.depth) {
            const uint32_t function =
                call_stacks_function_at(stacks, tail_after(&rules, tail, found.depth).next);
            g_array_append_val(path, function);
            found = path_key_extend_by(found, digests[function]);
        }
        if (found.digest == key.digest)
            break;
        g_array_set_size(path, 0);
    }
    return path;
}

/* Short texts that stand for paths in a call tree, for links that outlive the process.
 *
 * A key is a path's depth and a digest of the names on it, such as "3-9f2c41d07be51". So it holds under other
 * filters and events, and is as short for a thousand frames as for one. The root's key is empty. */
#pragma once

#include "query/call_stacks.h"

typedef struct {
    uint32_t depth;
    uint64_t digest;
} PathKey;

/* The key of a path that is one function longer. */
PathKey path_key_extend(PathKey key, const CallStacks *stacks, uint32_t function);

void path_key_append(GString *to, PathKey key);
bool path_key_parse(const char *text, PathKey *key, GError **error);

/* A new array of the functions on the path. It is empty if no stack has the path. */
GArray *path_key_find(PathKey key, const CallStacks *stacks, bool is_bottom_up);

/* The same for a caller that has its own digests of the functions, made of one or two texts. */
uint64_t path_key_digest(const char *first, const char *second);
PathKey path_key_extend_by(PathKey key, uint64_t function);
GArray *path_key_find_by(PathKey key, const CallStacks *stacks, const uint64_t *digests, bool is_bottom_up);

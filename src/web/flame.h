/* What the routes of the plain and the differential flame graph share. See web/flame.c. */
#pragma once

#include "query/call_tree.h"
#include "query/path_keys.h"
#include "web/route.h"

/* Fills in all of `tree` but its focus, for which it gives the key. */
bool flame_parse(const Request *request, TreeRequest *tree, PathKey *key, GError **error);

/* Lends `tree` the path that was found for the key, and writes "depth" and "isFocusLost". */
void flame_focus(Json *json, TreeRequest *tree, PathKey key, const GArray *path);

/* Writes a node's array, and leaves it open. `function` is a place in "functions". */
void flame_begin_box(Json *json, const CallGraph *tree, const TreeRequest *request, uint32_t index,
                     uint32_t function, PathKey key);

const char *flame_search_text(const Request *request, GError **error);

/* The distinct stacks of sites, in an order that follows from their contents: depth first, and by site. */
#pragma once

#include "export/sites.h"

typedef struct {
    StackNode *nodes; /* their locations are sites, and each node's descendants come right after it */
    uint32_t count;
    uint32_t *node_of_stack; /* for each node of the profile that is used */
} SiteTree;

SiteTree site_tree_new(const Sites *sites);
void site_tree_clear(SiteTree *tree);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SiteTree, site_tree_clear)

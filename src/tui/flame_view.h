/* What the flame graph (flame_view.c) shares with its keys (flame_keys.c). */
#pragma once

#include "tui/flame_boxes.h"
#include "tui/view.h"

typedef struct {
    View view;
    CallStacks *stacks; /* in a diff, AFTER's */
    DiffStacks *diff;
    Flame flame;
    GPtrArray *foci; /* a path for each zoom, after the root's empty one */
    uint32_t selected;
    int top, page;
    bool shows_selected; /* false once the graph has been scrolled */
    char *wanted;
    StackSearch search;
    Cost matched[SIDES]; /* in a diff, in place of the search's cost */
} FlameView;

static inline FlameView *flames(const View *view)
{
    return (FlameView *)view;
}

static inline const GArray *focus_of(const FlameView *view)
{
    return g_ptr_array_index(view->foci, view->foci->len - 1);
}

void flame_view_make_title(FlameView *view);

/* Lays the graph out anew, and selects the frame at the end of `path`, or else the nearest above it. */
void flame_view_arrange(FlameView *view, const GArray *path);

enum { DIFF_BINDINGS = 1 }; /* the first ones, which a plain graph lacks */

extern const Binding flame_bindings[];

bool flame_view_zoom_out(View *base);
void flame_view_click(View *base, Press press);

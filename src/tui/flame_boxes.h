/* Where the frames of a call tree lie in a flame graph made of text, and what its lines look like. */
#pragma once

#include "query/diff_tree.h"
#include "tui/screen.h"

typedef struct {
    uint32_t node, level;
    uint32_t parent,
        first_child; /* boxes; the root is its own parent, and a box without children its own child */
    uint64_t start;  /* the period to its left */
    int left, right;
    int narrow_left, narrow_right; /* the children that are too narrow for boxes, on the next level */
} FlameBox;

/* What a graph is of. */
typedef struct {
    const CallStacks *stacks;
    const DiffStacks *diff; /* in place of those, with its own numbers for functions; or NULL */
    Side widths;
    bool is_bottom_up;
} FlameSource;

typedef struct {
    FlameSource source;
    CallGraph *tree;
    GArray *changes; /* in a diff: a NodeChanges for each node */
    int width;
    GArray *boxes; /* of FlameBox: level by level, and from left to right */
    uint32_t levels;
} Flame;

/* `focus` is an array of the functions on the way to the frame that gets the whole width. */
Flame flame_new(FlameSource source, const GArray *focus, int width);
void flame_clear(Flame *flame);

static inline const FlameBox *flame_box(const Flame *flame, uint32_t box)
{
    return &g_array_index(flame->boxes, FlameBox, box);
}

/* NO_CLASS for the root. */
static inline uint32_t flame_function(const Flame *flame, uint32_t box)
{
    return graph_node(flame->tree, flame_box(flame, box)->node)->name;
}

/* A function with the stacks that know it by that number. */
static inline DiffFunction flame_resolve(const Flame *flame, uint32_t function)
{
    return flame->source.diff ? *diff_function(flame->source.diff, function)
                              : (DiffFunction){flame->source.stacks, .function = function};
}

static inline const Frame *flame_frame(const Flame *flame, uint32_t box)
{
    const DiffFunction found = flame_resolve(flame, flame_function(flame, box));
    return found.stacks->examples[found.function];
}

static inline const Change *flame_change(const Flame *flame, uint32_t box, Measure measure)
{
    return &g_array_index(flame->changes, NodeChanges, flame_box(flame, box)->node).changes[measure];
}

/* A new array of the functions on the way to a box, and the last box that there is on such a way. */
GArray *flame_path(const Flame *flame, uint32_t box);
uint32_t flame_follow(const Flame *flame, const GArray *path);

/* Not yet safe for a terminal. */
void flame_append_function(GString *to, const Flame *flame, uint32_t function, NameStyle names);

/* The name is printable. */
void flame_append_name(GString *to, const Flame *flame, uint32_t box, NameStyle names);

void flame_append_costs(GString *to, const Flame *flame, uint32_t box);

typedef struct {
    NameStyle names;
    uint32_t selected;
    const bool *matches; /* for each function; may be NULL */
} FlameMarks;

void flame_compose_level(const Flame *flame, uint32_t level, const FlameMarks *marks, StyledLine *line);

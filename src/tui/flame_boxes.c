#include "tui/flame_boxes.h"

#include "base/text.h"
#include "query/diff_outline.h"

static int cell_at(const Flame *flame, uint64_t period, uint64_t whole)
{
    return whole ? (int)(((unsigned __int128)period * flame->width + whole / 2) / whole) : 0;
}

static void add_children(Flame *flame, uint32_t index, uint32_t focus)
{
    FlameBox box = *flame_box(flame, index);
    const GraphNode *node = graph_node(flame->tree, box.node);
    const uint64_t whole = graph_node(flame->tree, focus)->cost.period;
    const uint32_t first = flame->boxes->len;
    uint64_t start = box.start;
    for (uint32_t i = node->first_child; i < node->first_child + node->child_count; i++) {
        FlameBox child = {i, box.level + 1, index, flame->boxes->len, start, .right = flame->width};
        if (i > focus) {
            child.left = cell_at(flame, start, whole);
            start += graph_node(flame->tree, i)->cost.period;
            child.right = cell_at(flame, start, whole);
        }
        if (child.left < child.right)
            g_array_append_val(flame->boxes, child);
    }
    if (box.node >= focus) {
        box.narrow_left = cell_at(flame, start, whole);
        box.narrow_right = cell_at(flame, box.start + node->cost.period - node->ending.period, whole);
    }
    box.first_child = first < flame->boxes->len ? first : index;
    g_array_index(flame->boxes, FlameBox, index) = box;
    flame->levels = MAX(flame->levels, box.level + 1 + (box.narrow_left < box.narrow_right));
}

Flame flame_new(FlameSource source, const GArray *focus, int width)
{
    const TreeRequest request = {source.is_bottom_up, (const void *)focus->data, focus->len, 1.0 / width};
    Flame flame = {source, .width = width, .boxes = g_array_new(FALSE, FALSE, sizeof(FlameBox))};
    flame.tree = source.diff ? diff_tree_new(source.diff, &request, source.widths, &flame.changes)
                             : call_tree_new(source.stacks, &request);
    g_array_append_vals(flame.boxes, &(FlameBox){.right = width}, 1);
    for (uint32_t i = 0; i < flame.boxes->len; i++)
        add_children(&flame, i, focus->len);
    return flame;
}

void flame_clear(Flame *flame)
{
    g_clear_pointer(&flame->tree, call_graph_free);
    g_clear_pointer(&flame->changes, g_array_unref);
    g_clear_pointer(&flame->boxes, g_array_unref);
}

GArray *flame_path(const Flame *flame, uint32_t box)
{
    GArray *path =
        g_array_set_size(g_array_new(FALSE, FALSE, sizeof(uint32_t)), flame_box(flame, box)->level);
    for (; box; box = flame_box(flame, box)->parent)
        g_array_index(path, uint32_t, flame_box(flame, box)->level - 1) = flame_function(flame, box);
    return path;
}

uint32_t flame_follow(const Flame *flame, const GArray *path)
{
    uint32_t found = 0;
    for (uint32_t i = 1; i < flame->boxes->len && flame_box(flame, i)->level <= path->len; i++)
        if (flame_box(flame, i)->parent == found &&
            flame_function(flame, i) == g_array_index(path, uint32_t, flame_box(flame, i)->level - 1))
            found = i;
    return found;
}

void flame_append_function(GString *to, const Flame *flame, uint32_t function, NameStyle names)
{
    const DiffFunction found = flame_resolve(flame, function);
    call_stacks_append_function(to, found.stacks, found.function, names);
}

void flame_append_name(GString *to, const Flame *flame, uint32_t box, NameStyle names)
{
    const size_t start = to->len;
    if (box)
        flame_append_function(to, flame, flame_function(flame, box), names);
    else
        g_string_append(to, "all");
    text_make_printable(to, start);
}

static void append_cost(GString *to, const Flame *flame, uint32_t box, Measure measure)
{
    if (flame->changes) {
        const Diff *diff = flame->source.diff->diff;
        const Change *change = flame_change(flame, box, measure);
        diff_append_sides(to, diff, change->costs);
        if (change->costs[BEFORE].samples || change->costs[AFTER].samples) {
            diff_append_growth(g_string_append(to, " ("), diff, change->costs);
            g_string_append(to, change->is_significant ? "*)" : ")");
        }
        return;
    }
    const uint32_t node = flame_box(flame, box)->node;
    const Cost cost = measure == DIFF_SELF ? call_tree_self(flame->tree, node, flame->source.is_bottom_up)
                                           : graph_node(flame->tree, node)->cost;
    text_append_percent(to, cost.period, flame->source.stacks->base.period);
    g_string_append_printf(to, "%% (%" G_GUINT64_FORMAT " sample%s)", cost.samples,
                           cost.samples == 1 ? "" : "s");
}

void flame_append_costs(GString *to, const Flame *flame, uint32_t box)
{
    append_cost(g_string_append(to, "total "), flame, box, DIFF_INCLUSIVE);
    append_cost(g_string_append(to, ", self "), flame, box, DIFF_SELF);
}

/* Scopes are the first part of a name to go, as they tell the least. */
static const char *without_scopes(const char *name, size_t room)
{
    const char *start = name;
    int nesting = 0;
    for (const char *at = name; *at; at++) {
        nesting += (strchr("<(", *at) != NULL) - (strchr(">)", *at) != NULL);
        if (!nesting && g_str_has_prefix(at, "::") && text_width(start, strlen(start)) > room)
            start = at + strlen("::");
    }
    return start;
}

/* A box is "[name   ]", or with another filling "[*name**]", so that what it means shows without colour. */
static void write_box(GString *text, const char *name, size_t width, char filling)
{
    if (width == 1) {
        g_string_append_c(text, filling == ' ' ? '|' : filling);
        return;
    }
    g_string_append_c(text, '[');
    if (filling != ' ')
        g_string_append_c(text, filling);
    size_t used = text->len;
    for (const char *at = without_scopes(name, width - MIN(width, used + 1)); *at;
         at = g_utf8_next_char(at)) {
        const size_t bytes = g_utf8_next_char(at) - at, cells = text_width(at, bytes);
        if (used + cells >= width)
            break;
        g_string_append_len(text, at, (gssize)bytes);
        used += cells;
    }
    if (used == width)
        return;
    text_append_repeated(text, filling, width - 1 - used);
    g_string_append_c(text, ']');
}

static int trend_of_box(const Flame *flame, uint32_t box)
{
    return flame->changes ? diff_trend(flame->source.diff->diff, flame_change(flame, box, DIFF_INCLUSIVE))
                          : 0;
}

static Style style_of_box(const Flame *flame, uint32_t box, const FlameMarks *marks, bool is_match)
{
    if (box == marks->selected)
        return STYLE_SELECTED;
    if (marks->matches)
        return is_match ? STYLE_SOURCE : STYLE_FAINT;
    if (flame->changes)
        return style_of_trend(trend_of_box(flame, box));
    const Cost self = call_tree_self(flame->tree, flame_box(flame, box)->node, flame->source.is_bottom_up);
    return style_of_percent(100 * (double)self.period / (double)MAX(flame->source.stacks->base.period, 1));
}

static void add_narrow_children(const FlameBox *box, StyledLine *line)
{
    if (box->narrow_left >= box->narrow_right)
        return;
    styled_line_pad(line, box->narrow_left, STYLE_PLAIN);
    while (line->width < (size_t)box->narrow_right)
        styled_line_add(line, ".", STYLE_FAINT);
}

static void add_box(const Flame *flame, uint32_t index, const FlameMarks *marks, StyledLine *line)
{
    const FlameBox *box = flame_box(flame, index);
    const bool is_match = index && marks->matches && marks->matches[flame_function(flame, index)];
    g_autoptr(GString) name = g_string_new(NULL), text = g_string_new(NULL);
    flame_append_name(name, flame, index, marks->names);
    write_box(text, name->str, box->right - box->left,
              (char)(is_match ? '*' : "- +"[trend_of_box(flame, index) + 1]));
    styled_line_pad(line, box->left, STYLE_PLAIN);
    styled_line_add(line, text->str, style_of_box(flame, index, marks, is_match));
}

void flame_compose_level(const Flame *flame, uint32_t level, const FlameMarks *marks, StyledLine *line)
{
    styled_line_empty(line);
    if (!level)
        add_box(flame, 0, marks, line);
    for (uint32_t parent = 0; parent < flame->boxes->len; parent++) {
        const FlameBox *box = flame_box(flame, parent);
        if (box->level + 1 != level)
            continue;
        for (uint32_t i = box->first_child;
             i != parent && i < flame->boxes->len && flame_box(flame, i)->parent == parent; i++)
            add_box(flame, i, marks, line);
        add_narrow_children(box, line);
    }
}

/* Each box is an <svg> of its own, which clips its label. It is placed in percent, so the graph fits any
 * width. */
#include "export/export.h"

#include "base/text.h"
#include "query/call_tree.h"

/* From web/, by tools/embed.py. */
extern const char flame_svg_css[], flame_svg_js[];

enum { WIDTH = 1200, TOP = 56, ROW = 18, LEAST_LABELLED_WIDTH = 16, MOST_BOXES = 12000 };
enum { KERNEL_HUE = 210, PROGRAM_HUE = 24, LIBRARY_HUE = 60, LIBRARY_HUES = 110 };

enum { MOST_PARTS = 20000 }; /* one of so many parts of the whole is the narrowest box */

typedef struct {
    uint64_t start;
    uint32_t depth;
} Place;

typedef struct {
    GString *to;
    const CallStacks *stacks;
    const CallGraph *tree;
    NameStyle names;
    char **texts; /* by function, ready for XML; made on first use */
} Writer;

/* XML has no way to write U+FFFE and U+FFFF, even as references. */
static char *xml_text(const char *text)
{
    g_autoptr(GString) printable = g_string_new(NULL);
    text_append_printable(printable, text);
    g_string_replace(printable, "\xef\xbf\xbe", "\\xef\\xbf\\xbe", 0);
    g_string_replace(printable, "\xef\xbf\xbf", "\\xef\\xbf\\xbf", 0);
    return g_markup_escape_text(printable->str, (gssize)printable->len);
}

static const char *name_of(const Writer *writer, uint32_t function)
{
    if (function == NO_CLASS)
        return "all";
    if (!writer->texts[function]) {
        g_autoptr(GString) name = g_string_new(NULL);
        call_stacks_append_function(name, writer->stacks, function, writer->names);
        writer->texts[function] = xml_text(name->str);
    }
    return writer->texts[function];
}

/* As in the browser: the hue tells the library, and the shade tells neighbours apart. */
static void write_colour(const Writer *writer, uint32_t function)
{
    if (function == NO_CLASS) {
        g_string_append(writer->to, "#ddd");
        return;
    }
    const Frame *frame = writer->stacks->examples[function];
    const SharedObject *object = frame->location->object;
    const unsigned shade = g_str_hash(name_of(writer, function));
    const unsigned hue = object->mode == MODE_KERNEL ? KERNEL_HUE
                         : strstr(object->name, ".so") || object->name[0] == '['
                             ? LIBRARY_HUE + g_str_hash(object->name) % LIBRARY_HUES
                             : PROGRAM_HUE;
    const unsigned saturation = frame->inlined             ? 45
                                : !frame->location->symbol ? 15
                                : hue == PROGRAM_HUE       ? 80
                                                           : 55;
    g_string_append_printf(writer->to, "hsl(%u,%u%%,%u%%)", hue + shade / 16 % 15 - 7, saturation,
                           (frame->inlined ? 78 : 68) + shade % 9);
}

static void write_box(const Writer *writer, uint32_t index, Place place)
{
    const GraphNode *node = graph_node(writer->tree, index);
    const uint64_t whole = graph_node(writer->tree, 0)->cost.period;
    const double scale = 100 / (double)MAX(whole, 1), width = index ? (double)node->cost.period * scale : 100;
    const char *name = name_of(writer, node->name);
    GString *to = writer->to;
    g_string_append(to, "<svg x=\"");
    text_append_fixed(to, (double)place.start * scale, 4);
    g_string_append(to, "%\" width=\"");
    text_append_fixed(to, width, 4);
    g_string_append_printf(to,
                           "%%\" y=\"%u\" height=\"%d\" data-parent=\"%u\" data-start=\"%" G_GUINT64_FORMAT
                           "\" data-cost=\"%" G_GUINT64_FORMAT "\"><title>%s (%" G_GUINT64_FORMAT
                           " sample%s, ",
                           TOP + place.depth * ROW, ROW - 1, node->parent, place.start, node->cost.period,
                           name, node->cost.samples, node->cost.samples == 1 ? "" : "s");
    text_append_percent(to, node->cost.period, whole);
    g_string_append_printf(to, "%%)</title><rect width=\"100%%\" height=\"%d\" fill=\"", ROW - 1);
    write_colour(writer, node->name);
    g_string_append_printf(to, "\"/><text x=\"3\" y=\"13\">%s</text></svg>\n",
                           width * WIDTH >= 100 * LEAST_LABELLED_WIDTH ? name : "");
}

static CallGraph *finest_tree(const CallStacks *stacks)
{
    for (unsigned parts = MOST_PARTS;; parts /= 3) {
        CallGraph *tree = call_tree_new(stacks, &(TreeRequest){.least_share = 1.0 / parts});
        if (tree->nodes->len <= MOST_BOXES || parts < WIDTH)
            return tree;
        call_graph_free(tree);
    }
}

/* Returns whether any box was left out. */
static bool lay_out(const CallGraph *tree, Place *places)
{
    bool is_pruned = false;
    for (uint32_t index = 0; index < tree->nodes->len; index++) {
        const GraphNode *node = graph_node(tree, index);
        uint64_t start = places[index].start, shown = node->ending.samples;
        for (uint32_t child = node->first_child; child < node->first_child + node->child_count; child++) {
            places[child] = (Place){start, places[index].depth + 1};
            start += graph_node(tree, child)->cost.period;
            shown += graph_node(tree, child)->cost.samples;
        }
        is_pruned |= shown < node->cost.samples;
    }
    return is_pruned;
}

void export_svg(Output *output, const Selection *selection, const ExportOptions *options)
{
    CallStacks *stacks = call_stacks_top_down(selection, options->event);
    CallGraph *tree = finest_tree(stacks);
    const uint32_t count = tree->nodes->len, function_count = stacks->functions->frame_classes.count;
    g_autofree Place *places = g_new0(Place, count);
    g_autofree char **texts = g_new0(char *, function_count);
    g_autofree char *event = xml_text(selection->profile.events[options->event].name);
    const bool is_pruned = lay_out(tree, places);
    g_string_append_printf(
        output->text,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\">\n"
        "<style><![CDATA[\n%s]]></style>\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
        "<text id=\"heading\" x=\"6\" y=\"22\">Flame graph of %s</text>\n"
        "<g id=\"boxes\" data-pruned=\"%s\">\n",
        WIDTH, TOP + (places[count - 1].depth + 2) * ROW, flame_svg_css, event, is_pruned ? "true" : "false");
    const Writer writer = {output->text, stacks, tree, options->names, texts};
    for (uint32_t index = 0; index < count; index++) {
        write_box(&writer, index, places[index]);
        output_drain(output);
    }
    g_string_append_printf(output->text, "</g>\n<script><![CDATA[\n%s]]></script>\n</svg>\n", flame_svg_js);
    for (uint32_t i = 0; i < function_count; i++)
        g_free(texts[i]);
    call_graph_free(tree);
    call_stacks_free(stacks);
}

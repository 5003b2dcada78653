/* The keys that come from blocks: a function's IPC, and a block itself for --total-cycles. */
#include "base/text.h"
#include "query/block_figures.h"
#include "query/code_keys.h"

#include <linux/perf_event.h>

/* A figure is kept in millionths, so that it sorts as a number. The detail says whether there is one. */
#define SCALE 1e6

enum { IPC, COVERAGE, BLOCK };

static KeyValue figure_of(const Key *key, const KeyScope *scope, const Frame *frame)
{
    const FunctionFigures figures =
        frame->inlined ? (FunctionFigures){0} : block_index_function(scope->blocks, frame->location);
    const double figure = key == &block_keys[IPC] ? figures.ipc : 100 * figures.coverage;
    return (KeyValue){.number = (uint64_t)(figure * SCALE), .detail = figures.ipc > 0};
}

static void format_figure(GString *to, const Key *key, KeyValue value, NameStyle names)
{
    if (!value.detail) {
        g_string_append_c(to, '-');
        return;
    }
    text_append_fixed(to, (double)value.number / SCALE, key == &block_keys[IPC] ? 2 : 1);
    g_string_append(to, key == &block_keys[IPC] ? "" : "%");
}

static void append_end(GString *to, const KeyScope *scope, const Frame *frame)
{
    if (frame->location->object->is_mapped)
        key_format_line(to, line_key, line_key->of_frame(line_key, scope, frame), NAMES_DEMANGLED);
    else if (frame->location->offset)
        text_append_hex(g_string_append(to, "0x"), frame->location->offset, 1);
    else
        g_string_append(to, "unknown");
}

static KeyValue block_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    const Frame *start = frame_in_column(scope, context, COLUMN_BLOCK_START),
                *end = frame_in_column(scope, context, COLUMN_CODE);
    g_autoptr(GString) text = g_string_new("[");
    append_end(text, scope, start);
    append_end(g_string_append(text, " -> "), scope, end);
    return (KeyValue){text_pool_add(scope->texts, g_string_append_c(text, ']')->str), start->location->offset,
                      end->location->offset};
}

static void add_blocks(const Key *key, LoadNeeds *needs)
{
    needs->blocks = true;
}

#define FIGURE                                                                                               \
    .of_frame = figure_of, .format = format_figure, .descending = true, .right_aligned = true,               \
    .is_fraction = true, .add_needs = add_blocks, .requirement = {PERF_SAMPLE_BRANCH_STACK, "-b"}

const Key block_keys[] = {
    [IPC] = {"ipc", "IPC", FIGURE},
    [COVERAGE] = {"ipc_coverage", "IPC Coverage", FIGURE},
    [BLOCK] = {"block", "[Program Block Range]", block_of, .format = key_format_text, .needs_lines = true,
               .columns = COLUMN_BIT(COLUMN_BLOCK_START) | COLUMN_BIT(COLUMN_CODE)},
    {0},
};

const Key *const ipc_key = &block_keys[IPC], *const coverage_key = &block_keys[COVERAGE],
                 *const block_key = &block_keys[BLOCK];

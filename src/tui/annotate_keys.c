/* What the keys of the annotation do. */
#include "tui/annotate_view.h"

#include "tui/annotate_columns.h"
#include "tui/dialogs.h"
#include "tui/type_view.h"

static AnnotateView *code(const View *view)
{
    return (AnnotateView *)view;
}

static const ListingRow *selected(const View *view)
{
    return &code(view)->listing->rows[view->sheet.selected];
}

static bool has_rows(const View *view, int key)
{
    return view->sheet.row_count;
}

static void open_destination(View *view, const Destination *destination)
{
    GError *error = NULL;
    const AnnotateTarget target = {.binary = destination->object->binary, .symbol = destination->symbol};
    if (!destination->symbol)
        set_error(&error, ERROR_NO_RESULT, "this code of %s has no symbols; install its debug symbols",
                  destination->object->name);
    if (error || !annotate_view_open(view->tui, code(view)->answer, target, code(view), &error))
        dialog_error(view->tui, &error);
}

static char *describe(const Listing *listing, const Destination *destination)
{
    GString *item = g_string_new(NULL);
    g_autoptr(GString) cost = g_string_new(NULL);
    g_autoptr(GArray) events = annotation_events(listing->annotation);
    for (size_t i = 0; i < events->len; i++) {
        listing_append_cost(g_string_truncate(cost, 0), listing, destination->inclusive,
                            g_array_index(events, uint32_t, i));
        g_string_append_printf(item, "%7s  ", cost->str);
    }
    demangle_append(item, destination->symbol ? destination->symbol->name : "[unknown]",
                    listing->options.names);
    if (destination->object->name != listing->subject->object->name)
        g_string_append_printf(item, " in %s", destination->object->name);
    return g_string_free(item, FALSE);
}

/* An instruction that names its callee goes there; what else ran beneath it has rows of its own. */
static void choose_destination(View *view, const GArray *destinations)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < destinations->len; i++) {
        const Destination *destination = &g_array_index(destinations, Destination, i);
        if (destination->is_certain && (destinations->len == 1 || selected(view)->kind != ROW_LINE)) {
            open_destination(view, destination);
            return;
        }
        g_ptr_array_add(items, describe(code(view)->listing, destination));
    }
    const int chosen = dialog_menu(view->tui, "Called from here", items, 0);
    if (chosen >= 0)
        open_destination(view, &g_array_index(destinations, Destination, chosen));
}

static void jump(View *view, const AnnotatedInstruction *target)
{
    const ListingPlace from = annotate_view_place(code(view));
    g_array_append_val(code(view)->jumps, from);
    annotate_view_go(code(view), instruction_place(target));
}

bool annotate_view_back(View *view)
{
    GArray *jumps = code(view)->jumps;
    if (!jumps->len)
        return false;
    annotate_view_go(code(view), g_array_index(jumps, ListingPlace, jumps->len - 1));
    g_array_set_size(jumps, jumps->len - 1);
    return true;
}

static bool is_on_fold(const View *view, int key)
{
    return has_rows(view, key) && selected(view)->kind == ROW_FOLD;
}

static void fold(View *view, int key)
{
    ListingOptions *options = &code(view)->options;
    if (key == '+') {
        listing_unfold(code(view)->listing, selected(view), options->unfolded);
    } else {
        g_hash_table_remove_all(options->unfolded);
        options->folds = key == 'C';
    }
    annotate_view_arrange(code(view));
}

static bool has_both_layouts(const View *view, int key)
{
    return code(view)->listing->subject->instruction_count && code(view)->listing->subject->line_count;
}

static void change_layout(View *view, int key)
{
    ListingOptions *options = &code(view)->options;
    const ListingLayout now = code(view)->listing->options.layout;
    if (key == 'S')
        options->layout = now == LAYOUT_SOURCE ? LAYOUT_MIXED : LAYOUT_SOURCE;
    else
        options->layout = now == LAYOUT_MIXED ? LAYOUT_ASSEMBLY : LAYOUT_MIXED;
    /* Only an order by cost means the same for lines and instructions, and lines cannot stand between sorted
     * instructions. */
    if (key == 's' || (options->sort && !options->sort->per_event))
        options->sort = code(view)->sorted_by.column = NULL;
    annotate_view_arrange(code(view));
}

static void follow(View *view, int key)
{
    const ListingRow *row = selected(view);
    const Listing *listing = code(view)->listing;
    const AnnotatedInstruction *instruction = row->kind == ROW_INSTRUCTION ? row->instruction : NULL;
    const InstructionKind kind = instruction ? instruction->code->decoded.kind : INSTRUCTION_PLAIN;
    g_autoptr(GArray) destinations = listing_destinations(listing, row);
    if (row->kind == ROW_FOLD)
        fold(view, '+');
    else if (kind == INSTRUCTION_RETURN && view->tui->views->len > 1)
        view_close(view);
    else if (kind == INSTRUCTION_RETURN)
        tui_notice(view->tui, "There is no caller to go back to; press q to quit");
    else if (instruction && instruction->jump_target != NO_INDEX)
        jump(view, &listing->subject->instructions[instruction->jump_target]);
    else if (destinations->len)
        choose_destination(view, destinations);
    else if (row->instruction && listing->options.layout == LAYOUT_SOURCE)
        change_layout(view, 'S');
    else if (kind == INSTRUCTION_CALL || kind == INSTRUCTION_JUMP)
        tui_notice(view->tui, "No sample shows where this leads");
    else
        tui_notice(view->tui, "Enter follows a call, a jump or a return");
}

static void follow_hottest(View *view, int key)
{
    Destination hottest;
    if (!listing_hottest_call(code(view)->listing, &hottest)) {
        tui_notice(view->tui, "No call from here has samples");
        return;
    }
    annotate_view_go(code(view), instruction_place(hottest.from));
    open_destination(view, &hottest);
}

static void visit_hot(View *view, int key)
{
    g_autoptr(GArray) hot = listing_hot_rows(code(view)->listing);
    if (!hot->len) {
        tui_notice(view->tui, "Nothing here has samples");
        return;
    }
    size_t next = 0;
    for (size_t i = 0; key != 'H' && i < hot->len; i++)
        if (g_array_index(hot, uint32_t, i) == view->sheet.selected)
            next = (i + (key == PRESS_TAB ? 1 : hot->len - 1)) % hot->len;
    sheet_jump(&view->sheet, g_array_index(hot, uint32_t, next));
}

/* It looks into the folds too. As in perf, n goes on in the direction of the search. */
static void search(View *view, int key)
{
    const bool asks = key != 'n' && key != 'N', folds = code(view)->options.folds;
    if (asks)
        code(view)->searches_backwards = key == '?';
    code(view)->options.folds = false;
    annotate_view_arrange(code(view));
    view_search(view, asks, code(view)->searches_backwards != (key == 'N'));
    code(view)->options.folds = folds;
    annotate_view_arrange(code(view));
}

static const char *column_of_key(int key)
{
    static const char *const names[] = {
        ['k'] = "line",  ['l'] = "source", ['o'] = "offset", ['O'] = "address", ['j'] = "arrows",
        ['J'] = "jumps", ['r'] = "bytes",  ['c'] = "cycles", ['B'] = "taken"};
    return names[key];
}

static bool has_column(const View *view, int key)
{
    return annotate_view_has_column(code(view), column_of_key(key));
}

static void toggle_column(View *view, int key)
{
    const bool shows = !annotate_view_shows(code(view), column_of_key(key));
    annotate_view_set_column(code(view), column_of_key(key), shows);
    if (key == 'o')
        annotate_view_set_column(code(view), "address", !shows);
    if (key == 'B')
        annotate_view_set_column(code(view), "mispredicted", shows);
    annotate_view_arrange(code(view));
}

static void next_address_level(View *view, int key)
{
    code(view)->addresses = (code(view)->addresses + 1) % (ADDRESSES_OF_TARGETS_AND_CALLS + 1);
}

static void toggle_cycle_range(View *view, int key)
{
    code(view)->options.omits_cycle_range = !code(view)->options.omits_cycle_range;
    annotate_view_arrange(code(view));
}

CostUnit unit_after_key(CostUnit unit, int key)
{
    static const struct {
        CostUnit kind, scope, base;
    } after[] = {[UNIT_LOCAL_PERIOD] = {UNIT_PERIOD, UNIT_GLOBAL_PERIOD, UNIT_LOCAL_HITS},
                 [UNIT_GLOBAL_PERIOD] = {UNIT_PERIOD, UNIT_LOCAL_PERIOD, UNIT_GLOBAL_HITS},
                 [UNIT_LOCAL_HITS] = {UNIT_PERIOD, UNIT_GLOBAL_HITS, UNIT_LOCAL_PERIOD},
                 [UNIT_GLOBAL_HITS] = {UNIT_PERIOD, UNIT_LOCAL_HITS, UNIT_GLOBAL_PERIOD},
                 [UNIT_PERIOD] = {UNIT_SAMPLES, UNIT_GLOBAL_PERIOD, UNIT_SAMPLES},
                 [UNIT_SAMPLES] = {UNIT_LOCAL_PERIOD, UNIT_GLOBAL_HITS, UNIT_PERIOD}};
    if (key == 't')
        return after[unit].kind;
    return key == 'p' ? after[unit].scope : after[unit].base;
}

static void change_unit(View *view, int key)
{
    code(view)->options.unit = unit_after_key(code(view)->options.unit, key);
    annotate_view_arrange(code(view));
}

static bool has_code(const View *view, int key)
{
    return code(view)->listing->subject->instruction_count;
}

static void show_types(View *view, int key)
{
    type_view_open_from(view->tui, code(view)->answer, code(view)->listing->subject->symbol->name);
}

static void toggle_types(View *view, int key)
{
    GError *error = NULL;
    code(view)->with_types = !code(view)->with_types;
    if (annotate_view_show(code(view), code(view)->answer, &error))
        return;
    code(view)->with_types = !code(view)->with_types;
    dialog_error(view->tui, &error);
}

const Binding annotate_bindings[] = {
    {{PRESS_ENTER}, "Enter", "follow a call or a jump, or go back at a return", "follow", follow, has_rows},
    {{PRESS_TAB, PRESS_BACK_TAB},
     "Tab Shift-Tab",
     "the next hottest instruction, or the one before",
     "next hot",
     .run = visit_hot},
    {{'H'}, "H", "the hottest instruction", .run = visit_hot},
    {{'f'}, "f", "follow the hottest call", "hottest call", .run = follow_hottest},
    {{'s'}, "s", "source lines between the instructions", "source", change_layout, has_both_layouts},
    {{'S'}, "S", "only the source", NULL, change_layout, has_both_layouts},
    {{'+'}, "+", "open this fold", NULL, fold, is_on_fold},
    {{'E', 'C'}, "E C", "open all folds, or fold cold code again", .run = fold},
    {{'/', '?', PRESS_CONTROL('f')},
     "/ Ctrl-F ?",
     "search forwards, or with ? backwards",
     "search",
     .run = search},
    {{'n', 'N'}, "n N", "search on, or the other way", .run = search},
    {{'t'}, "t", "percentages, periods or samples", .run = change_unit},
    {{'p'}, "p", "percentages of the function, or of everything", .run = change_unit},
    {{'b'}, "b", "percentages of the period, or of the samples", .run = change_unit},
    {{'k'}, "k", "line numbers", NULL, toggle_column, has_column},
    {{'l'}, "l", "each instruction's file and line", NULL, toggle_column, has_column},
    {{'o'}, "o", "offsets or addresses", NULL, toggle_column, has_column},
    {{'O'},
     "O",
     "addresses of all, of jump targets, or of those and calls",
     NULL,
     next_address_level,
     has_column},
    {{'j'}, "j", "jump arrows", NULL, toggle_column, has_column},
    {{'J'}, "J", "how many jumps lead to an instruction", NULL, toggle_column, has_column},
    {{'r'}, "r", "the instructions' bytes", NULL, toggle_column, has_column},
    {{'c'}, "c", "the least and most cycles of blocks", NULL, toggle_cycle_range, has_column},
    {{'B'}, "B", "how often branches were taken and mispredicted", NULL, toggle_column, has_column},
    {{'T'}, "T", "the data types that the function touches", "types", show_types, has_code},
    {{'y'}, "y", "each instruction's data type and field", NULL, toggle_types, has_code},
    {.label = NULL},
};

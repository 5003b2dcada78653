#include "annotate/arrows.h"

enum { LONGEST_ARROW = 60 };

/* All the drawn jumps to one instruction share a line. */
typedef struct {
    uint32_t top, bottom; /* rows */
    uint32_t target;      /* an instruction */
} Arrow;

static int compare_arrows(const void *left, const void *right)
{
    const Arrow *a = left, *b = right;
    return (int)(a->bottom - a->top) - (int)(b->bottom - b->top);
}

static GArray *find_arrows(const Listing *listing)
{
    const Subject *subject = listing->subject;
    g_autofree Arrow *to = g_new0(Arrow, subject->instruction_count);
    g_autofree uint32_t *row_of = g_new(uint32_t, subject->instruction_count);
    memset(row_of, 0xff, subject->instruction_count * sizeof *row_of);
    for (uint32_t row = 0; row < listing->count; row++) {
        if (listing->rows[row].kind == ROW_INSTRUCTION) {
            const uint32_t index = listing->rows[row].instruction - subject->instructions;
            row_of[index] = row;
            to[index] = (Arrow){row, row, index};
        }
    }
    for (uint32_t i = 0; i < subject->instruction_count; i++) {
        const uint32_t target = subject->instructions[i].jump_target, row = row_of[i];
        if (row == NO_INDEX || target == NO_INDEX || row_of[target] == NO_INDEX ||
            MAX(row, row_of[target]) - MIN(row, row_of[target]) > LONGEST_ARROW)
            continue;
        to[target].top = MIN(to[target].top, row);
        to[target].bottom = MAX(to[target].bottom, row);
    }
    GArray *arrows = g_array_new(FALSE, FALSE, sizeof(Arrow));
    for (uint32_t i = 0; i < subject->instruction_count; i++)
        if (to[i].top < to[i].bottom)
            g_array_append_val(arrows, to[i]);
    g_array_sort(arrows, compare_arrows);
    return arrows;
}

static bool is_free(const Listing *listing, Arrow arrow, unsigned lane)
{
    for (uint32_t row = arrow.top; row <= arrow.bottom; row++)
        if (listing->rows[row].lanes[lane])
            return false;
    return true;
}

static void draw(Listing *listing, Arrow arrow, unsigned lane)
{
    const AnnotatedInstruction *target = &listing->subject->instructions[arrow.target];
    for (uint32_t index = arrow.top; index <= arrow.bottom; index++) {
        ListingRow *row = &listing->rows[index];
        const bool is_end = row->kind == ROW_INSTRUCTION &&
                            (row->instruction == target || row->instruction->jump_target == arrow.target);
        row->lanes[lane] = (index > arrow.top ? ARROW_UP : 0) | (index < arrow.bottom ? ARROW_DOWN : 0) |
                           (is_end ? ARROW_RIGHT : 0);
    }
    listing->lanes_used = MAX(listing->lanes_used, ARROW_LANES - lane);
}

void listing_add_arrows(Listing *listing)
{
    g_autoptr(GArray) arrows = find_arrows(listing);
    for (size_t i = 0; i < arrows->len; i++) {
        unsigned lane = ARROW_LANES;
        while (lane > 0 && !is_free(listing, g_array_index(arrows, Arrow, i), lane - 1))
            lane--;
        if (lane)
            draw(listing, g_array_index(arrows, Arrow, i), lane - 1);
    }
}

static const char *last_cell(const Listing *listing, const ListingRow *row, bool is_joined)
{
    const AnnotatedInstruction *instruction = row->instruction;
    const bool unicode = listing->options.unicode;
    if (row->kind != ROW_INSTRUCTION)
        return " ";
    if (instruction->jump_sources)
        return unicode ? "→" : ">";
    if (is_joined)
        return unicode ? "─" : "-";
    if (instruction->jump_target == NO_INDEX)
        return " ";
    if (&listing->subject->instructions[instruction->jump_target] > instruction)
        return unicode ? "↓" : "v";
    return unicode ? "↑" : "^";
}

void listing_append_arrows(GString *to, const Listing *listing, const ListingRow *row)
{
    static const char *const shapes[2][8] = {{" ", " ", " ", "|", "-", "`", ",", "+"},
                                             {" ", " ", " ", "│", "─", "└", "┌", "├"}};
    bool is_joined = false;
    for (unsigned lane = ARROW_LANES - listing->lanes_used; lane < ARROW_LANES; lane++) {
        g_string_append(to, shapes[listing->options.unicode]
                                  [row->lanes[lane] || !is_joined ? row->lanes[lane] : ARROW_RIGHT]);
        is_joined |= row->lanes[lane] & ARROW_RIGHT;
    }
    g_string_append(to, last_cell(listing, row, is_joined));
}

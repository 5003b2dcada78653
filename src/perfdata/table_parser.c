#include "perfdata/table_parser.h"

#include "base/build_id.h"

enum { DIGEST_WORDS = 2 };

typedef struct {
    uint64_t digest[DIGEST_WORDS];
    uint32_t id_plus_one;
} Known;

static const TableColumn context_columns[] = {
    TABLE_HOST,      TABLE_COMM,      TABLE_PID,          TABLE_TID,         TABLE_CPU,         TABLE_EVENT,
    TABLE_STACK_END, TABLE_LAST_COMM, TABLE_PROCESS_COMM, TABLE_EVENT_INDEX, TABLE_EVENT_GROUP,
};

TableValues table_values_new(void)
{
    return (TableValues){interner_new(TABLE_COLUMNS, sizeof(uint64_t)), interner_new(FRAME_WORDS, 0),
                         interner_new(1, 0)};
}

void table_values_clear(TableValues *values)
{
    interner_clear(&values->contexts);
    interner_clear(&values->frames);
    interner_clear(&values->nodes);
}

TableParser *table_parser_new(const TableLayout *layout, TextPool *texts)
{
    TableParser *parser = g_new(TableParser, 1);
    *parser = (TableParser){layout,
                            texts,
                            table_values_new(),
                            interner_new(DIGEST_WORDS, sizeof(uint64_t)),
                            interner_new(DIGEST_WORDS, sizeof(uint64_t)),
                            interner_new(DIGEST_WORDS, sizeof(uint64_t)),
                            g_array_new(FALSE, FALSE, sizeof(Bytes)),
                            .unquoted = g_string_new(NULL),
                            .text = g_string_new(NULL)};
    for (size_t i = 0; i < TABLE_LISTS; i++)
        parser->items[i] = g_array_new(FALSE, FALSE, sizeof(Bytes));
    return parser;
}

void table_parser_free(TableParser *parser)
{
    if (!parser)
        return;
    table_values_clear(&parser->values);
    interner_clear(&parser->known_contexts);
    interner_clear(&parser->known_stacks);
    interner_clear(&parser->known_frames);
    g_array_unref(parser->cells);
    for (size_t i = 0; i < TABLE_LISTS; i++)
        g_array_unref(parser->items[i]);
    g_string_free(parser->unquoted, TRUE);
    g_string_free(parser->text, TRUE);
    g_free(parser);
}

static inline void digest_word(uint64_t digest[DIGEST_WORDS], uint64_t word)
{
    digest[0] = (digest[0] ^ word) * 0x9e3779b97f4a7c15;
    digest[1] = (digest[1] + word) * 0xd6e8feb86659fd93;
    digest[0] ^= digest[0] >> 32;
    digest[1] ^= digest[1] >> 29;
}

/* The result moves at the next lookup in `known`. */
static Known *look_up(Interner *known, const Bytes *texts, size_t count)
{
    uint64_t digest[DIGEST_WORDS] = {1, 2};
    for (const Bytes *text = texts; text < texts + count; text++) {
        size_t at = 0;
        uint64_t last = 0;
        for (; at + sizeof last <= text->size; at += sizeof last)
            digest_word(digest, load_u64(text->data + at, false));
        for (; at < text->size; at++)
            last = last << 8 | text->data[at];
        digest_word(digest, last);
        digest_word(digest, text->size);
    }
    return intern_record(known, (uint64_t[]){digest[0], digest[1]}, DIGEST_WORDS);
}

static Bytes cell_of(const TableParser *parser, TableColumn column)
{
    const uint32_t index = parser->layout->cells[column];
    return index == NO_CELL ? (Bytes){(const uint8_t *)"", 0} : g_array_index(parser->cells, Bytes, index);
}

static bool fail_in(TableColumn column, GError **error)
{
    g_prefix_error(error, "column %s: ", table_title(column));
    return false;
}

static uint64_t keep_text(const TableParser *parser, const char *text)
{
    return *text ? GPOINTER_TO_SIZE(text_pool_add(parser->texts, text)) : 0;
}

static bool parse_build_id(GString *text, Bytes item, GError **error)
{
    g_string_ascii_down(text);
    if (text->len % 2 || strspn(text->str, "0123456789abcdef") != text->len)
        return fail_at_text(error, item, "is not a build id, which is pairs of hexadecimal digits");
    g_string_truncate(text, (size_t)2 * BUILD_ID_MAX);
    return true;
}

static bool parse_mark(Bytes item, uint64_t *mark, GError **error)
{
    *mark = 0;
    for (size_t i = 0; i < MAX(item.size, 1); i++) {
        const char *letters = i ? TABLE_MARK_LETTERS : TABLE_MODE_LETTERS;
        const char *found = item.size && item.data[i] ? strchr(letters, item.data[i]) : NULL;
        if (!found)
            return fail_at_text(error, item,
                                "is not one of " TABLE_MODE_LETTERS " and then any of " TABLE_MARK_LETTERS);
        *mark |= i ? 1U << (found - letters) : pack_pair(found - letters, 0);
    }
    return true;
}

static bool parse_stack_end(Bytes cell, uint64_t *end, GError **error)
{
    for (*end = 0; *end < TABLE_STACK_ENDS; ++*end)
        if (strlen(table_stack_end(*end)) == cell.size &&
            g_ascii_strncasecmp(table_stack_end(*end), (const char *)cell.data, cell.size) == 0)
            return true;
    return fail_at_text(error, cell, "is not how a stack ends, such as complete or none");
}

char **table_parse_group(const char *cell, GError **error)
{
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(Bytes));
    g_autoptr(GString) text = g_string_new(NULL);
    if (!split_list((Bytes){(const uint8_t *)cell, cell ? strlen(cell) : 0}, true, items, error))
        return NULL;
    g_auto(GStrv) names = g_new0(char *, items->len + 1);
    for (size_t i = 0; i < items->len; i++) {
        if (!parse_text(g_array_index(items, Bytes, i), text, error))
            return NULL;
        names[i] = g_strdup(text->str);
    }
    return g_steal_pointer(&names);
}

/* A cell of a context, or an item of a list. */
static bool parse_value(TableParser *parser, TableColumn column, Bytes text, uint64_t *value, GError **error)
{
    switch (column) {
    case TABLE_PID:
    case TABLE_TID:
    case TABLE_CPU:
        *value = UINT32_MAX;
        return !text.size || (text.size == 2 && memcmp(text.data, "-1", 2) == 0) ||
               parse_number(text, UINT32_MAX, value, error);
    case TABLE_EVENT_INDEX:
        return !text.size || parse_number(text, MAX_EVENTS, value, error);
    case TABLE_OFFSETS:
    case TABLE_SYMBOL_OFFSETS:
        return parse_number(text, UINT64_MAX, value, error);
    case TABLE_MARKS:
        return parse_mark(text, value, error);
    case TABLE_STACK_END:
        return parse_stack_end(text, value, error);
    case TABLE_EVENT_GROUP: {
        g_autofree char *cell = g_strndup((const char *)text.data, text.size);
        g_auto(GStrv) names = table_parse_group(cell, error);
        *value = keep_text(parser, cell);
        return names;
    }
    default:
        if (!parse_text(text, parser->text, error) ||
            (column == TABLE_BUILD_IDS && !parse_build_id(parser->text, text, error)))
            return false;
        *value = keep_text(parser, parser->text->str);
        return *value || column != TABLE_EVENT || fail(error, "it is empty");
    }
}

static bool parse_context(TableParser *parser, uint32_t *id, GError **error)
{
    Bytes cells[G_N_ELEMENTS(context_columns)];
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        cells[i] = cell_of(parser, context_columns[i]);
    Known *known = look_up(&parser->known_contexts, cells, G_N_ELEMENTS(cells));
    if (!known->id_plus_one) {
        uint64_t values[TABLE_COLUMNS] = {0};
        for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
            if (!parse_value(parser, context_columns[i], cells[i], &values[context_columns[i]], error))
                return fail_in(context_columns[i], error);
        known->id_plus_one = intern(&parser->values.contexts, values, TABLE_COLUMNS) + 1;
    }
    *id = known->id_plus_one - 1;
    return true;
}

static bool has_list(const TableParser *parser, TableColumn column)
{
    return parser->items[column - TABLE_BUILD_IDS]->len;
}

/* For the lists that a line lacks. */
static void complete_frame(const TableParser *parser, TableFrame *frame, bool is_caller)
{
    if (!has_list(parser, TABLE_MARKS)) {
        const char *object = frame->object ? table_text(frame->object) : "";
        const char *mode = strchr(TABLE_MODE_LETTERS, g_str_has_prefix(object, "[kernel") ? 'k' : 'u');
        frame->mark =
            pack_pair(strlen(TABLE_MODE_LETTERS) - strlen(mode),
                      (is_caller ? MARK_CALLER : 0) | (g_str_has_prefix(object, "[JIT]") ? MARK_JIT : 0));
    }
    if (!has_list(parser, TABLE_OFFSETS))
        frame->mark |= MARK_NO_OFFSET;
    if (!has_list(parser, TABLE_OFFSETS) || !has_list(parser, TABLE_SYMBOL_OFFSETS))
        frame->symbol_offset = frame->offset;
}

static bool parse_frame(TableParser *parser, size_t level, uint32_t *id, GError **error)
{
    Bytes items[TABLE_LISTS + 1] = {0};
    uint8_t shape = level > 0; /* all else that the result depends on */
    for (size_t i = 0; i < TABLE_LISTS; i++) {
        shape = shape << 1 | !parser->items[i]->len;
        if (parser->items[i]->len)
            items[i] = g_array_index(parser->items[i], Bytes, level);
    }
    items[TABLE_LISTS] = (Bytes){&shape, 1};
    Known *known = look_up(&parser->known_frames, items, G_N_ELEMENTS(items));
    if (!known->id_plus_one) {
        union {
            uint64_t words[FRAME_WORDS]; /* in the order of the lists */
            TableFrame frame;
        } parsed = {{0}};
        for (size_t i = 0; i < TABLE_LISTS; i++)
            if (items[i].data && !parse_value(parser, TABLE_BUILD_IDS + i, items[i], &parsed.words[i], error))
                return fail_in(TABLE_BUILD_IDS + i, error);
        complete_frame(parser, &parsed.frame, level > 0);
        known->id_plus_one = intern(&parser->values.frames, parsed.words, FRAME_WORDS) + 1;
    }
    *id = known->id_plus_one - 1;
    return true;
}

/* An empty list counts as absent, since that is what a database gives for a column that was never filled. */
static bool split_lists(TableParser *parser, const Bytes *cells, size_t *depth, GError **error)
{
    TableColumn first = TABLE_BUILD_IDS;
    for (size_t i = 0; i < TABLE_LISTS; i++) {
        const TableColumn column = TABLE_BUILD_IDS + i;
        if (!split_list(cells[i], column != TABLE_OFFSETS && column != TABLE_SYMBOL_OFFSETS, parser->items[i],
                        error))
            return fail_in(column, error);
        const size_t count = parser->items[i]->len;
        if (count && *depth && count != *depth)
            return fail(error, "column %s: it has %zu frames, but %s has %zu", table_title(column), count,
                        table_title(first), *depth);
        first = *depth ? first : column;
        *depth = MAX(*depth, count);
    }
    return true;
}

static bool parse_stack(TableParser *parser, uint32_t *id, GError **error)
{
    Bytes cells[TABLE_LISTS];
    for (size_t i = 0; i < TABLE_LISTS; i++)
        cells[i] = cell_of(parser, TABLE_BUILD_IDS + i);
    Known *known = look_up(&parser->known_stacks, cells, TABLE_LISTS);
    if (!known->id_plus_one) {
        size_t depth = 0;
        uint32_t node = NO_TABLE_NODE, frame = 0;
        if (!split_lists(parser, cells, &depth, error))
            return false;
        for (size_t level = MAX(depth, 1); level-- > 0;) {
            if (!parse_frame(parser, level, &frame, error))
                return false;
            node = intern(&parser->values.nodes, &(uint64_t){pack_pair(node, frame)}, 1);
        }
        known->id_plus_one = node + 1;
    }
    *id = known->id_plus_one - 1;
    return true;
}

static bool parse_amount(const TableParser *parser, TableColumn column, uint64_t *amount, GError **error)
{
    const Bytes cell = cell_of(parser, column);
    return (!cell.size && column != TABLE_COST) || parse_number(cell, INT64_MAX, amount, error) ||
           fail_in(column, error);
}

bool table_parse_line(TableParser *parser, Bytes text, TableLine *line, GError **error)
{
    const uint32_t titles = parser->layout->cell_count;
    if (text.size > TABLE_MOST_LINE_BYTES)
        return fail(error, "it is longer than %d MiB, which is the limit", TABLE_MOST_LINE_BYTES >> 20);
    split_cells(text, parser->layout->separator, parser->cells, parser->unquoted);
    uint32_t count = parser->cells->len;
    while (count > titles && !g_array_index(parser->cells, Bytes, count - 1).size)
        count--;
    if (count != titles)
        return fail(error, "it has %u cells, but there are %u titles", count, titles);
    *line = (TableLine){.samples = 1};
    if (!parse_amount(parser, TABLE_TIME, &line->time, error) ||
        !parse_amount(parser, TABLE_COST, &line->cost, error) ||
        !parse_amount(parser, TABLE_SAMPLES, &line->samples, error))
        return false;
    if (!line->samples)
        return fail(error, "column samples: a line stands for at least 1");
    return parse_context(parser, &line->context, error) && parse_stack(parser, &line->node, error);
}

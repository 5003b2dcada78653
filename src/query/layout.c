#include "query/layout.h"

typedef struct {
    Layout *layout;
    Catalog *catalog;
    GArray *known; /* of ReportColumn: each key and field once */
    uint32_t levels;
    bool in_braces, level_is_open;
} Parser;

const ReportColumn *columns_find(const GArray *columns, const Key *key, const Field *field)
{
    for (size_t i = 0; i < columns->len; i++) {
        const ReportColumn *column = &g_array_index(columns, ReportColumn, i);
        if (column->key == key && column->field == field)
            return column;
    }
    return NULL;
}

static void add_once(GArray *columns, ReportColumn column)
{
    if (!columns_find(columns, column.key, column.field))
        g_array_append_val(columns, column);
}

static void add_all(GArray *to, const GArray *columns)
{
    for (size_t i = 0; i < columns->len; i++)
        add_once(to, g_array_index(columns, ReportColumn, i));
}

static ReportColumn column_for(Parser *parser, CatalogEntry entry)
{
    const ReportColumn *known = columns_find(parser->known, entry.key, entry.field);
    if (known)
        return *known;
    Layout *layout = parser->layout;
    ReportColumn column = {entry.key, entry.field, 0, 0};
    if (entry.key) {
        parser->levels += !parser->level_is_open;
        parser->level_is_open = true;
        column.level = parser->levels - 1;
        column.index = layout->keys->len;
        g_ptr_array_add(layout->keys, (void *)entry.key);
    } else if (entry.field->measure) {
        column.index = COMMON_SUMS + layout->measured->len;
        g_ptr_array_add(layout->measured, (void *)entry.field);
    } else {
        column.index = entry.field->sum;
        layout->has_children |= entry.field == children_field;
    }
    g_array_append_val(parser->known, column);
    return column;
}

static bool parse_list(Parser *parser, const char *text, GArray *columns, GError **error)
{
    for (const char *at = text; *at;) {
        const size_t length = strcspn(at, ",{} \t");
        if (*at == '{' || *at == '}') {
            if (parser->in_braces == (*at == '{'))
                return fail_usage(error, "the braces in '%s' do not pair up, or are nested", text);
            parser->in_braces = *at == '{';
            parser->level_is_open = false;
        }
        g_autofree char *name = g_strndup(at, length);
        g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(CatalogEntry));
        const char *meant = columns == parser->layout->shown ? field_alias(name) : name;
        if (length && !catalog_find(parser->catalog, meant, entries, error))
            return false;
        for (size_t i = 0; i < entries->len; i++)
            add_once(columns, column_for(parser, g_array_index(entries, CatalogEntry, i)));
        /* All the keys that one name stands for share a level. */
        parser->level_is_open &= parser->in_braces;
        at += MAX(length, 1);
    }
    return !parser->in_braces || fail_usage(error, "a brace in '%s' is not closed", text);
}

static bool is_addition(const char *text)
{
    return text && text[strspn(text, " \t")] == '+';
}

static bool parse_option(Parser *parser, const char *option, const char *text, GArray *columns,
                         GError **error)
{
    if (!text)
        return true;
    if (!text[strspn(text, "+,{} \t")])
        return fail_usage(error, "--%s was given no sort key", option);
    return parse_list(parser, is_addition(text) ? strchr(text, '+') + 1 : text, columns, error);
}

static gboolean is_cost(const ReportColumn *column)
{
    return column->field == self_field || column->field == children_field || column->field == block_fields;
}

/* Rows sort by cost first, unless the sort keys give it a place themselves. */
static void put_costs_first(Layout *layout, const GArray *fields)
{
    size_t at = 0;
    while (columns_find(layout->order, NULL, self_field) &&
           !is_cost(&g_array_index(layout->order, ReportColumn, at)))
        at++;
    for (size_t i = 0; i < fields->len; i++) {
        const ReportColumn *column = &g_array_index(fields, ReportColumn, i);
        if (is_cost(column) && !columns_find(layout->order, NULL, column->field))
            g_array_insert_vals(layout->order, at++, column, 1);
    }
}

static int compare_levels(const void *left, const void *right)
{
    const ReportColumn *a = left, *b = right;
    return (a->key ? (int)a->index + 1 : 0) - (b->key ? (int)b->index + 1 : 0);
}

bool layout_parse(Layout *layout, Catalog *catalog, const LayoutRequest *request, GError **error)
{
    *layout = (Layout){g_array_new(FALSE, FALSE, sizeof(ReportColumn)),
                       g_array_new(FALSE, FALSE, sizeof(ReportColumn)), g_ptr_array_new(), g_ptr_array_new(),
                       false};
    g_autoptr(GArray) known = g_array_new(FALSE, FALSE, sizeof(ReportColumn));
    Parser parser = {layout, catalog, .known = known};
    const bool own_fields = request->fields && !is_addition(request->fields);
    const bool default_keys = request->sort ? is_addition(request->sort) : !own_fields;
    if ((default_keys && !parse_list(&parser, request->default_keys, layout->order, error)) ||
        !parse_option(&parser, "sort", request->sort, layout->order, error) ||
        (request->last_keys && !parse_list(&parser, request->last_keys, layout->order, error)) ||
        (!own_fields && !parse_list(&parser, request->default_fields, layout->shown, error)))
        return false;
    if (!own_fields)
        put_costs_first(layout, layout->shown);
    if (!parse_option(&parser, "fields", request->fields, layout->shown, error))
        return false;
    add_all(layout->shown, layout->order);
    add_all(layout->order, layout->shown);
    /* A hierarchy shows a row's numbers, and then its level's keys. */
    if (request->hierarchy)
        g_array_sort(layout->shown, compare_levels);
    return true;
}

static void remove_key_column(GArray *columns, uint32_t index)
{
    for (size_t i = columns->len; i-- > 0;) {
        ReportColumn *column = &g_array_index(columns, ReportColumn, i);
        if (column->key && column->index == index)
            g_array_remove_index(columns, i);
        else if (column->key && column->index > index)
            column->index--;
    }
}

void layout_remove_key(Layout *layout, const Key *key)
{
    guint index;
    if (!g_ptr_array_find(layout->keys, key, &index))
        return;
    g_ptr_array_remove_index(layout->keys, index);
    remove_key_column(layout->shown, index);
    remove_key_column(layout->order, index);
}

void layout_add_key(Layout *layout, const Key *key, const Key *after)
{
    const ReportColumn *neighbour = columns_find(layout->shown, after, NULL);
    const ReportColumn column = {key, NULL, layout->keys->len, neighbour->level};
    g_ptr_array_add(layout->keys, (void *)key);
    g_array_insert_val(layout->shown, neighbour - (ReportColumn *)layout->shown->data + 1, column);
    g_array_append_val(layout->order, column);
}

void layout_clear(Layout *layout)
{
    g_clear_pointer(&layout->shown, g_array_unref);
    g_clear_pointer(&layout->order, g_array_unref);
    g_clear_pointer(&layout->keys, g_ptr_array_unref);
    g_clear_pointer(&layout->measured, g_ptr_array_unref);
}

const char *column_name(const ReportColumn *column)
{
    return column->key ? column->key->name : column->field->name;
}

GStrv columns_unique_names(const GArray *columns)
{
    GStrv names = g_new0(char *, columns->len + 1);
    for (size_t i = 0; i < columns->len; i++) {
        const char *plain = column_name(&g_array_index(columns, ReportColumn, i));
        char *name = g_strdup(plain);
        for (unsigned count = 2; g_strv_contains((const char *const *)names, name); count++) {
            g_free(name);
            name = g_strdup_printf("%s_%u", plain, count);
        }
        names[i] = name;
    }
    return names;
}

const char *column_title(const Layout *layout, const ReportColumn *column)
{
    if (column->field == self_field && layout->has_children)
        return "Self";
    return column->key ? column->key->title : column->field->title;
}

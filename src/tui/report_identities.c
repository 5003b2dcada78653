#include "tui/report_identities.h"

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash + word + 1) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
    for (; text && *text; text++)
        hash = mix(hash, (uint8_t)*text);
    return hash;
}

/* Most texts are made anew for each query, so their characters count. The names of functions stay, and only
 * where they are tells apart the `main` of two programs. */
static uint64_t mix_value(uint64_t hash, const ValueSet *values, uint32_t id)
{
    const KeyValue value = value_set_get(values, id);
    hash = values->key == symbol_key ? mix(hash, (uintptr_t)value.text) : mix_text(hash, value.text);
    return mix(mix(hash, value.number), value.detail);
}

static const ReportColumn *key_of_row(const Table *table, const TableRow *row, size_t index)
{
    const ReportColumn *column = table_column(table, index);
    return column->key && column->level <= row->level ? column : NULL;
}

static uint64_t value_hash(const ReportLines *lines, const TableRow *row, const ReportColumn *column)
{
    const uint32_t id = table_value(lines->table, row, column->index);
    uint64_t *hashes = g_ptr_array_index(lines->hashes, column->index);
    if (!hashes[id])
        hashes[id] =
            mix_value(mix_text(0, column->key->name), &lines->table->report->rows->values[column->index], id);
    return hashes[id];
}

/* A sum, so that the order of the keys does not matter. */
uint64_t row_identity(const ReportLines *lines, const TableRow *row)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < lines->table->columns->len; i++) {
        const ReportColumn *column = key_of_row(lines->table, row, i);
        hash += column ? value_hash(lines, row, column) : 0;
    }
    return hash;
}

uint64_t node_identity(const ReportLines *lines, uint64_t parent, const GraphNode *node)
{
    const Grouping *names = lines->table->report->names;
    for (size_t key = 0; key < names->key_count; key++)
        parent = mix_value(parent, &names->values[key], grouping_value(names, key, 0, node->name));
    return parent;
}

void identities_forget(ReportLines *lines, const Table *table)
{
    g_ptr_array_set_size(lines->hashes, 0);
    for (size_t key = 0; table && key < table->report->rows->key_count; key++)
        g_ptr_array_add(lines->hashes, g_new0(uint64_t, table->report->rows->values[key].values.count));
}

Bookmark report_lines_bookmark(const ReportLines *lines, const ReportLine *line)
{
    Bookmark bookmark = {.line = line->identity};
    const TableRow *row = table_row(lines->table, line->row);
    for (size_t i = 0; i < lines->table->columns->len && bookmark.count < BOOKMARK_KEYS; i++) {
        const ReportColumn *column = key_of_row(lines->table, row, i);
        if (column) {
            bookmark.keys[bookmark.count].name = mix_text(0, column->key->name);
            bookmark.keys[bookmark.count++].value = value_hash(lines, row, column);
        }
    }
    return bookmark;
}

/* `wanted` has a value's hash for each of the table's columns, or 0 for any. */
static size_t shared_keys(const ReportLines *lines, const TableRow *row, const uint64_t *wanted)
{
    size_t count = 0;
    for (size_t i = 0; i < lines->table->columns->len; i++) {
        const ReportColumn *column = wanted[i] ? key_of_row(lines->table, row, i) : NULL;
        if (column && value_hash(lines, row, column) != wanted[i])
            return 0;
        count += column != NULL;
    }
    return count;
}

uint32_t bookmark_nearest_row(const ReportLines *lines, const Bookmark *bookmark)
{
    const Table *table = lines->table;
    g_autofree uint64_t *wanted = g_new0(uint64_t, table->columns->len);
    for (size_t i = 0; i < table->columns->len; i++) {
        const Key *key = g_array_index(table->columns, ReportColumn, i).key;
        for (size_t j = 0; key && j < bookmark->count; j++)
            if (bookmark->keys[j].name == mix_text(0, key->name))
                wanted[i] = bookmark->keys[j].value;
    }
    uint32_t nearest = NO_ROW;
    for (size_t i = 0, most = 0; most < bookmark->count && i < lines->outline.count; i++) {
        const size_t count = shared_keys(lines, table_row(table, lines->outline.entries[i].row), wanted);
        nearest = count > most ? lines->outline.entries[i].row : nearest;
        most = MAX(most, count);
    }
    return nearest;
}

#include "binary/jit_map.h"

#include "base/sort.h"
#include "binary/symbol_lines.h"

/* The addresses from one boundary of an entry up to the next boundary of any. */
typedef struct {
    uint64_t start;
    uint32_t owner;     /* 1 + the index of the entry that it belongs to, or 0 */
    uint32_t next_free; /* its own index until it has an owner, then that of a later span */
} Span;

typedef struct {
    SymbolTable *entries;
    GHashTable *names;
} Reader;

static void read_line(void *context, Cursor line)
{
    const Reader *reader = context;
    SymbolTable *entries = reader->entries;
    Symbol symbol;
    if (!line_take_hex(&line, &symbol.start) || !line_take_hex(&line, &symbol.size))
        return;
    const char *name = symbol_table_keep_name(entries, (const char *)line.at, cursor_left(&line));
    symbol.name = g_hash_table_lookup(reader->names, name);
    if (!symbol.name)
        g_hash_table_add(reader->names, (char *)(symbol.name = name));
    symbol.size = MAX(symbol.size, 1); /* code that is gone must not lend its name to what follows */
    symbol_table_add(entries, symbol, 0);
}

/* Entry i covers the spans from `edges[2 * i]` up to `edges[2 * i + 1]`. Returns the number of spans. */
static size_t cut_into_spans(const SymbolTable *entries, Span *spans, uint32_t *edges)
{
    const size_t edge_count = 2 * entries->count;
    g_autofree SortItem *order = g_new(SortItem, edge_count);
    for (size_t i = 0; i < edge_count; i++) {
        const Symbol *entry = &entries->symbols[i / 2];
        order[i] = (SortItem){entry->start + (i % 2 ? entry->size : 0), i};
    }
    sort_by_key(order, edge_count);

    uint32_t count = 0;
    for (size_t i = 0; i < edge_count; i++) {
        if (!i || order[i].key != order[i - 1].key) {
            spans[count] = (Span){.start = order[i].key, .next_free = count};
            count++;
        }
        edges[order[i].value] = count - 1;
    }
    return count;
}

/* Shortens the way as it goes, so that memory which was reused many times is not walked many times. */
static uint32_t first_free(Span *spans, uint32_t at)
{
    while (spans[at].next_free != at) {
        spans[at].next_free = spans[spans[at].next_free].next_free;
        at = spans[at].next_free;
    }
    return at;
}

static void add_uncovered_parts(SymbolTable *table, const SymbolTable *entries)
{
    g_autofree Span *spans = g_new0(Span, 2 * entries->count);
    g_autofree uint32_t *edges = g_new0(uint32_t, 2 * entries->count);
    const size_t count = cut_into_spans(entries, spans, edges);

    for (size_t i = entries->count; i--;) {
        for (uint32_t at = edges[2 * i]; (at = first_free(spans, at)) < edges[2 * i + 1];) {
            spans[at].owner = i + 1;
            spans[at].next_free = at + 1;
        }
    }
    for (size_t first = 0, next = 1; next < count; next++) {
        const Span *span = &spans[first];
        if (spans[next].owner == span->owner)
            continue;
        if (span->owner) {
            const char *name = entries->symbols[span->owner - 1].name;
            symbol_table_add(table, (Symbol){span->start, spans[next].start - span->start, name}, 0);
        }
        first = next;
    }
}

bool jit_map_read(SymbolTable *table, const char *path, GError **error)
{
    g_auto(SymbolTable) entries = {0};
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    if (!symbol_lines_read(path, read_line, &(Reader){&entries, names}, error))
        return false;
    if (entries.count)
        add_uncovered_parts(table, &entries);
    table->names = g_steal_pointer(&entries.names);
    symbol_table_finish(table, ALIASES_LAST);
    return true;
}

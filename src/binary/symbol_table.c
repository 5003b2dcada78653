#include "binary/symbol_table.h"

#include "base/memory.h"
#include "base/sort.h"

enum { FIRST_CAPACITY = 256, NAME_BLOCK = 32 << 10 };

static uint64_t end_of(const Symbol *symbol)
{
    return symbol->start + symbol->size;
}

void symbol_table_add(SymbolTable *table, Symbol symbol, unsigned traits)
{
    if (table->count == table->capacity) {
        table->capacity = MAX(2 * table->capacity, FIRST_CAPACITY);
        table->symbols = g_renew(Symbol, table->symbols, table->capacity);
        table->traits = g_renew(uint8_t, table->traits, table->capacity);
    }
    symbol.size = MIN(symbol.size, UINT64_MAX - symbol.start);
    table->symbols[table->count] = symbol;
    table->traits[table->count++] = traits;
}

const char *symbol_table_keep_name(SymbolTable *table, const char *name, size_t length)
{
    if (!table->names)
        table->names = g_string_chunk_new(NAME_BLOCK);
    return g_string_chunk_insert_len(table->names, name, (gssize)length);
}

static bool is_sorted(const SymbolTable *table)
{
    for (size_t i = 1; i < table->count; i++)
        if (table->symbols[i - 1].start > table->symbols[i].start)
            return false;
    return true;
}

/* Aliases stay in the order in which they were added. */
static void sort_by_address(SymbolTable *table)
{
    const size_t count = table->count;
    SortItem *order = table_memory_new(count * sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (SortItem){table->symbols[i].start, i};
    sort_by_key(order, count);

    g_autofree Symbol *symbols = table->symbols;
    g_autofree uint8_t *traits = table->traits;
    table->symbols = g_new(Symbol, count);
    table->traits = g_new(uint8_t, count);
    table->capacity = count;
    for (size_t i = 0; i < count; i++) {
        table->symbols[i] = symbols[order[i].value];
        table->traits[i] = traits[order[i].value];
    }
    table_memory_free(order, count * sizeof *order);
}

static bool is_better_alias(const SymbolTable *table, size_t later, size_t earlier)
{
    /* The traits come first because they leave the pages of the names untouched. */
    static const uint8_t flaws[] = {SYMBOL_UNSIZED, SYMBOL_WEAK, SYMBOL_LOCAL};
    for (size_t i = 0; i < G_N_ELEMENTS(flaws); i++)
        if ((table->traits[later] ^ table->traits[earlier]) & flaws[i])
            return table->traits[earlier] & flaws[i];

    const char *name = table->symbols[later].name, *rival = table->symbols[earlier].name;
    const size_t underscores = strspn(name, "_"), rival_underscores = strspn(rival, "_");
    if (underscores != rival_underscores)
        return underscores < rival_underscores;
    return strlen(name) > strlen(rival);
}

/* Keeps one symbol for each address, and no label that lies inside something sized. */
static void choose_symbols(SymbolTable *table, AliasRule rule)
{
    size_t kept = 0;
    uint64_t sized_until = 0;
    for (size_t next = 0; next < table->count;) {
        size_t best = next++;
        for (; next < table->count && table->symbols[next].start == table->symbols[best].start; next++)
            if (rule == ALIASES_LAST || is_better_alias(table, next, best))
                best = next;

        Symbol symbol = table->symbols[best];
        const unsigned traits = table->traits[best];
        const bool is_inside = symbol.start < sized_until;
        if (is_inside && traits & SYMBOL_UNTYPED)
            continue;
        if (!(traits & SYMBOL_UNSIZED))
            sized_until = MAX(sized_until, end_of(&symbol));
        else if (is_inside)
            symbol.size = MIN(symbol.size, sized_until - symbol.start);
        table->symbols[kept] = symbol;
        table->traits[kept++] = traits;
    }
    table->count = kept;
}

/* Goes outwards from a symbol to the first that ends after `address`. Positions are 1 + an index, or 0. */
static size_t reaching_past(const SymbolTable *table, size_t position, uint64_t address)
{
    while (position && end_of(&table->symbols[position - 1]) <= address)
        position = table->enclosing ? table->enclosing[position - 1] : 0;
    return position;
}

static void link_enclosing(SymbolTable *table)
{
    g_free(table->enclosing);
    table->enclosing = NULL;
    for (size_t i = 1; i < table->count; i++) {
        const size_t outer = reaching_past(table, i, table->symbols[i].start);
        if (!outer)
            continue;
        if (!table->enclosing)
            table->enclosing = g_new0(uint32_t, table->count);
        table->enclosing[i] = outer;
    }
}

void symbol_table_finish(SymbolTable *table, AliasRule rule)
{
    if (!is_sorted(table))
        sort_by_address(table);
    choose_symbols(table, rule);
    for (size_t i = 0; i + 1 < table->count; i++) {
        Symbol *symbol = &table->symbols[i];
        if (table->traits[i] & SYMBOL_UNSIZED)
            symbol->size = MIN(symbol->size, symbol[1].start - symbol->start);
    }
    g_free(table->traits);
    table->traits = NULL;
    link_enclosing(table);
}

void symbol_table_merge(SymbolTable *table, const SymbolTable *more)
{
    size_t own = table->count, added = more->count;
    table->capacity = table->count = own + added;
    table->symbols = g_renew(Symbol, table->symbols, table->capacity);
    while (added) {
        Symbol *last = &table->symbols[own + added - 1];
        if (own && table->symbols[own - 1].start > more->symbols[added - 1].start)
            *last = table->symbols[--own];
        else
            *last = more->symbols[--added];
    }
    link_enclosing(table);
}

const Symbol *symbol_table_find(const SymbolTable *table, uint64_t address)
{
    /* Without a branch to mispredict at each step, this is twice as fast as the usual search. */
    size_t low = 0, left = table->count;
    for (; left > 1; left -= left / 2)
        low += table->symbols[low + left / 2].start <= address ? left / 2 : 0;
    low += left && table->symbols[low].start <= address;
    const size_t position = reaching_past(table, low, address);
    return position ? &table->symbols[position - 1] : NULL;
}

void symbol_table_clear(SymbolTable *table)
{
    g_free(table->symbols);
    g_free(table->traits);
    g_free(table->enclosing);
    if (table->names)
        g_string_chunk_free(table->names);
    *table = (SymbolTable){0};
}

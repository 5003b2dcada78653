#include "binary/kallsyms.h"

#include "binary/symbol_lines.h"

enum { PAGE = 4096 };

typedef struct {
    Kallsyms *listing;
    const char *reference_name;
    size_t reference_length;
    bool has_lines, has_addresses;
} Reader;

static void free_module(void *table)
{
    symbol_table_clear(table);
    g_free(table);
}

static SymbolTable *module_table(Kallsyms *listing, const char *tag, size_t length)
{
    g_autofree char *name = g_strndup(tag, length);
    name[strcspn(name, "]")] = '\0';
    SymbolTable *table = g_hash_table_lookup(listing->modules, name);
    if (!table) {
        table = g_new0(SymbolTable, 1);
        g_hash_table_insert(listing->modules, g_steal_pointer(&name), table);
    }
    return table;
}

static bool is_code_or_variable(uint8_t type)
{
    const int lower = type | ('a' - 'A');
    return lower == 't' || lower == 'w' || lower == 'd' || lower == 'b';
}

static void note_end(Kallsyms *listing, const char *name, size_t length, uint64_t address)
{
    static const char *const ends[KERNEL_ENDS] = {"_etext", "_edata", "_end"};
    for (size_t i = 0; i < KERNEL_ENDS; i++)
        if (length == strlen(ends[i]) && memcmp(name, ends[i], length) == 0)
            listing->ends[i] = address;
}

static void read_line(void *context, Cursor line)
{
    Reader *reader = context;
    uint64_t address;
    if (!line_take_hex(&line, &address))
        return;
    const uint8_t type = cursor_u8(&line);
    if (!g_ascii_isspace(cursor_u8(&line)))
        return;
    reader->has_lines = true;
    reader->has_addresses |= address != 0;

    const char *name = (const char *)line.at, *end = (const char *)line.end;
    const char *tag = end[-1] == ']' ? memchr(name, '[', end - name) : NULL;
    size_t length = (tag ? tag : end) - name;
    while (length && g_ascii_isspace(name[length - 1]))
        length--;
    if (!address || !length)
        return;
    if (!tag && length == reader->reference_length && memcmp(name, reader->reference_name, length) == 0)
        reader->listing->reference_address = address;
    if (!tag)
        note_end(reader->listing, name, length, address);
    if (!is_code_or_variable(type) || name[0] == '$')
        return;

    SymbolTable *table =
        tag ? module_table(reader->listing, tag + 1, end - tag - 1) : &reader->listing->kernel;
    const Symbol symbol = {address, UINT64_MAX, symbol_table_keep_name(table, name, length)};
    symbol_table_add(table, symbol, SYMBOL_UNSIZED);
}

static void finish_table(SymbolTable *table)
{
    symbol_table_finish(table, ALIASES_LAST);
    if (!table->count)
        return;
    /* Nothing tells where the last symbol ends. It gets the rest of its page and one more. */
    Symbol *last = &table->symbols[table->count - 1];
    last->size = MIN(last->size, -last->start % PAGE + PAGE);
}

Kallsyms *kallsyms_read(const char *path, const char *reference_name)
{
    Kallsyms *listing = g_new0(Kallsyms, 1);
    listing->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_module);
    Reader reader = {.listing = listing, .reference_name = reference_name ? reference_name : ""};
    reader.reference_length = strlen(reader.reference_name);
    symbol_lines_read(path, read_line, &reader, NULL);
    listing->is_hidden = reader.has_lines && !reader.has_addresses;

    finish_table(&listing->kernel);
    GHashTableIter modules;
    g_hash_table_iter_init(&modules, listing->modules);
    for (void *table; g_hash_table_iter_next(&modules, NULL, &table);)
        finish_table(table);
    return listing;
}

void kallsyms_free(Kallsyms *listing)
{
    if (!listing)
        return;
    symbol_table_clear(&listing->kernel);
    g_hash_table_unref(listing->modules);
    g_free(listing);
}

/* The kernel calls both ".../snd-pcm.ko.xz" and "[snd_pcm]" snd_pcm. */
static char *module_name(const char *path)
{
    char *name = g_path_get_basename(path + (path[0] == '['));
    name[strcspn(name, ".]")] = '\0';
    return g_strdelimit(name, "-", '_');
}

bool kallsyms_module_symbols(const Kallsyms *listing, const char *path, uint64_t start, SymbolTable *table)
{
    g_autofree char *name = module_name(path);
    const SymbolTable *listed = g_hash_table_lookup(listing->modules, name);
    if (!listed)
        return false;

    /* A module's code begins on its first page. Its data may lie anywhere, also before it. */
    size_t first = 0;
    while (first < listed->count && listed->symbols[first].start < start)
        first++;
    if (first == listed->count || listed->symbols[first].start - start >= PAGE ||
        (first && start - listed->symbols[first - 1].start < PAGE))
        return false;

    for (size_t i = first; i < listed->count; i++) {
        Symbol symbol = listed->symbols[i];
        symbol.start -= start;
        symbol_table_add(table, symbol, 0);
    }
    symbol_table_finish(table, ALIASES_LAST);
    return true;
}

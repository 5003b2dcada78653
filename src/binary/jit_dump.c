#include "binary/jit_dump.h"

#include "base/error.h"
#include "base/sort.h"

enum { MAGIC = 0x4A695444, HEADER_SIZE = 40, RECORD_HEADER_SIZE = 16, FLAG_ARCH_TIMESTAMP = 1 };
enum { CODE_LOAD, CODE_MOVE, CODE_DEBUG_INFO, CODE_CLOSE };

/* Functions that share memory are set further apart than a relative call reaches. */
#define APART_START (UINT64_C(1) << 63)
enum { APART_SHIFT = 34 };

typedef struct {
    uint64_t address, loaded_at;
    const char *name;
    Bytes code;
    Bytes lines; /* the entries of its debug record */
    bool shares_memory;
} Function;

/* Until the functions have their addresses, the `address` of a placement or a span is a function's index. */
typedef struct {
    JitDump *dump;
    GHashTable *names;
    GHashTable *by_code_index; /* 1 + a function's index */
    GHashTable *lines;         /* by run-time address, the debug record that waits for its function */
} Reader;

static Function *function_at(const JitDump *dump, size_t index)
{
    return &g_array_index(dump->functions, Function, index);
}

static JitPlacement *placement_at(const JitDump *dump, size_t index)
{
    return &g_array_index(dump->placements, JitPlacement, index);
}

static void place(JitDump *dump, size_t function, uint64_t time, uint64_t start, bool is_gone)
{
    const JitPlacement placement = {time, start, function_at(dump, function)->code.size, function, is_gone};
    if (placement.size <= UINT64_MAX - start)
        g_array_append_val(dump->placements, placement);
}

static void read_load(Reader *reader, uint64_t time, Cursor body)
{
    cursor_take(&body, 16); /* pid, tid, vma */
    Function function = {.loaded_at = cursor_u64(&body)};
    const uint64_t size = cursor_u64(&body), code_index = cursor_u64(&body);
    const char *name = cursor_string(&body);
    /* Some writers pad the record behind the code. */
    function.code = cursor_array(&body, size, 1);
    if (body.overrun || !size)
        return;
    function.name = g_hash_table_lookup(reader->names, name);
    if (!function.name)
        g_hash_table_add(reader->names, (char *)(function.name = name));

    void *lines;
    if (g_hash_table_steal_extended(reader->lines, GSIZE_TO_POINTER(function.loaded_at), NULL, &lines)) {
        function.lines = *(Bytes *)lines;
        g_free(lines);
    }
    GArray *functions = g_array_append_val(reader->dump->functions, function);
    g_hash_table_insert(reader->by_code_index, GSIZE_TO_POINTER(code_index),
                        GSIZE_TO_POINTER(functions->len));
    place(reader->dump, functions->len - 1, time, function.loaded_at, false);
}

static void read_move(Reader *reader, uint64_t time, Cursor body)
{
    cursor_take(&body, 16); /* pid, tid, vma */
    const uint64_t from = cursor_u64(&body), to = cursor_u64(&body);
    cursor_u64(&body); /* the size, which cannot change */
    const size_t position =
        GPOINTER_TO_SIZE(g_hash_table_lookup(reader->by_code_index, GSIZE_TO_POINTER(cursor_u64(&body))));
    if (body.overrun || !position)
        return;
    place(reader->dump, position - 1, time, from, true);
    place(reader->dump, position - 1, time, to, false);
}

static void read_debug_info(Reader *reader, Cursor body)
{
    const uint64_t start = cursor_u64(&body);
    const Bytes lines = {body.at, cursor_left(&body)};
    g_hash_table_insert(reader->lines, GSIZE_TO_POINTER(start), g_memdup2(&lines, sizeof lines));
}

static void read_records(JitDump *dump, Cursor file)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_code_index = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) lines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Reader reader = {dump, names, by_code_index, lines};
    while (cursor_left(&file)) {
        const uint32_t kind = cursor_u32(&file);
        const uint64_t size = cursor_u32(&file), time = cursor_u64(&file);
        /* A writer that grows its file ahead of need leaves zeros. */
        if (!file.overrun && (kind == CODE_CLOSE || (!kind && !size && !time)))
            return;
        const Cursor body = cursor_over(cursor_array(&file, size - RECORD_HEADER_SIZE, 1), file.swapped);
        if (file.overrun)
            dump->is_cut = true;
        else if (kind == CODE_LOAD)
            read_load(&reader, time, body);
        else if (kind == CODE_MOVE)
            read_move(&reader, time, body);
        else if (kind == CODE_DEBUG_INFO)
            read_debug_info(&reader, body);
    }
}

/* The placements that cover an address, while their edges are passed in order. */
typedef struct {
    GHashTable *names; /* how many of them have each name */
    GArray *begun;     /* indexes of placements, latest last; some may have ended */
} Sweep;

static void count_name(Sweep *sweep, const char *name, int change)
{
    const int count = GPOINTER_TO_INT(g_hash_table_lookup(sweep->names, name)) + change;
    if (count)
        g_hash_table_insert(sweep->names, (char *)name, GINT_TO_POINTER(count));
    else
        g_hash_table_remove(sweep->names, name);
}

static const JitPlacement *latest_covering(const JitDump *dump, Sweep *sweep, uint64_t address)
{
    for (GArray *begun = sweep->begun; begun->len; g_array_set_size(begun, begun->len - 1)) {
        const JitPlacement *placement = placement_at(dump, g_array_index(begun, size_t, begun->len - 1));
        if (address - placement->start < placement->size)
            return placement;
    }
    return NULL;
}

/* Where two placements meet, one begins while the other is the latest that covers, or met a third before. */
static void begin_placement(JitDump *dump, Sweep *sweep, size_t index)
{
    const JitPlacement *placement = placement_at(dump, index);
    const JitPlacement *other = latest_covering(dump, sweep, placement->start);
    if (other)
        function_at(dump, other->address)->shares_memory =
            function_at(dump, placement->address)->shares_memory = true;
    g_array_append_val(sweep->begun, index);
}

/* Returns each span's placement. */
static GPtrArray *cut_into_spans(JitDump *dump)
{
    g_autofree SortItem *edges = g_new(SortItem, 2 * (size_t)dump->placements->len);
    size_t count = 0;
    for (size_t i = 0; i < dump->placements->len; i++) {
        const JitPlacement *placement = placement_at(dump, i);
        if (placement->is_gone)
            continue;
        edges[count++] = (SortItem){placement->start, 2 * i};
        edges[count++] = (SortItem){placement->start + placement->size, 2 * i + 1};
    }
    sort_by_key(edges, count);

    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) begun = g_array_new(FALSE, FALSE, sizeof(size_t));
    Sweep sweep = {names, begun};
    GPtrArray *owners = g_ptr_array_new();
    for (size_t i = 0; i + 1 < count; i++) {
        const size_t index = edges[i].value / 2;
        const bool is_end = edges[i].value % 2;
        count_name(&sweep, function_at(dump, placement_at(dump, index)->address)->name, is_end ? -1 : 1);
        if (!is_end)
            begin_placement(dump, &sweep, index);
        const JitSpan span = {edges[i].key, edges[i + 1].key - edges[i].key, 0, g_hash_table_size(names) > 1};
        if (span.size && g_hash_table_size(names)) {
            g_array_append_val(dump->spans, span);
            g_ptr_array_add(owners, (void *)latest_covering(dump, &sweep, span.start));
        }
    }
    return owners;
}

static int compare_addresses(const void *left, const void *right)
{
    const Function *a = left, *b = right;
    return compare_numbers(a->address, b->address);
}

static void assign_addresses(JitDump *dump)
{
    g_autoptr(GPtrArray) owners = cut_into_spans(dump);
    for (uint64_t i = 0; i < dump->functions->len; i++) {
        Function *function = function_at(dump, i);
        function->address = function->shares_memory || function->loaded_at >= APART_START
                                ? APART_START | i << APART_SHIFT | (uint32_t)function->loaded_at
                                : function->loaded_at;
    }
    for (size_t i = 0; i < dump->placements->len; i++)
        placement_at(dump, i)->address = function_at(dump, placement_at(dump, i)->address)->address;
    for (size_t i = 0; i < owners->len; i++) {
        const JitPlacement *owner = owners->pdata[i];
        JitSpan *span = &g_array_index(dump->spans, JitSpan, i);
        span->address = owner->address + (span->start - owner->start);
    }
    g_array_sort(dump->functions, compare_addresses);
}

JitDump *jit_dump_open(const char *path, GError **error)
{
    g_autoptr(MappedFile) file = mapped_file_open(path, error);
    if (!file)
        return NULL;
    Cursor cursor = cursor_over(file->bytes, false);
    const uint32_t magic = cursor_u32(&cursor);
    cursor.swapped = magic != MAGIC;
    cursor_u32(&cursor); /* version */
    const uint64_t header_size = cursor_u32(&cursor);
    const unsigned machine = cursor_u32(&cursor);
    cursor_take(&cursor, 16); /* padding, pid, time */
    const uint64_t flags = cursor_u64(&cursor);
    cursor_take(&cursor, header_size - HEADER_SIZE);
    if (cursor.overrun || (magic != MAGIC && magic != __builtin_bswap32(MAGIC))) {
        fail(error, "%s has no whole jitdump header", path);
        return NULL;
    }

    JitDump *dump = g_new(JitDump, 1);
    *dump = (JitDump){.path = g_strdup(path),
                      .file = g_steal_pointer(&file),
                      .swapped = cursor.swapped,
                      .machine = machine,
                      .has_own_clock = flags & FLAG_ARCH_TIMESTAMP,
                      .functions = g_array_new(FALSE, FALSE, sizeof(Function)),
                      .placements = g_array_new(FALSE, FALSE, sizeof(JitPlacement)),
                      .spans = g_array_new(FALSE, FALSE, sizeof(JitSpan))};
    read_records(dump, cursor);
    assign_addresses(dump);
    mapped_file_release(dump->file->bytes);
    return dump;
}

void jit_dump_free(JitDump *dump)
{
    if (!dump)
        return;
    g_free(dump->path);
    mapped_file_free(dump->file);
    g_array_unref(dump->functions);
    g_array_unref(dump->placements);
    g_array_unref(dump->spans);
    g_free(dump);
}

void jit_dump_symbols(const JitDump *dump, SymbolTable *table)
{
    for (size_t i = 0; i < dump->functions->len; i++) {
        const Function *function = function_at(dump, i);
        symbol_table_add(table, (Symbol){function->address, function->code.size, function->name}, 0);
    }
    symbol_table_finish(table, ALIASES_LAST);
}

static int compare_to_function(const void *key, const void *element)
{
    const uint64_t address = *(const uint64_t *)key;
    const Function *function = element;
    return address < function->address ? -1 : address - function->address >= function->code.size;
}

static const Function *function_holding(const JitDump *dump, uint64_t address)
{
    const GArray *all = dump->functions;
    return all->len ? bsearch(&address, all->data, all->len, sizeof(Function), compare_to_function) : NULL;
}

Bytes jit_dump_bytes(const JitDump *dump, uint64_t address, uint64_t size)
{
    const Function *function = function_holding(dump, address);
    if (!function)
        return (Bytes){0};
    Cursor code = cursor_within(function->code, address - function->address, size, false);
    return cursor_array(&code, size, 1);
}

bool jit_dump_line(const JitDump *dump, uint64_t address, const char **file, uint32_t *line)
{
    const Function *function = function_holding(dump, address);
    if (!function)
        return false;
    const uint64_t wanted = function->loaded_at + (address - function->address);
    Cursor entries = cursor_over(function->lines, dump->swapped);
    const char *last_file = "";
    *line = 0;
    for (uint64_t left = cursor_u64(&entries); left; left--) {
        const uint64_t start = cursor_u64(&entries);
        const uint32_t number = cursor_u32(&entries);
        cursor_u32(&entries); /* discriminator */
        const char *name = cursor_string(&entries);
        if (entries.overrun || start > wanted)
            break;
        /* This name stands for the one before. */
        *file = last_file = g_str_equal(name, "\xff") ? last_file : name;
        *line = number;
    }
    return *line;
}

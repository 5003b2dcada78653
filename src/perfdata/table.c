#include "perfdata/table.h"

#include "base/parallel.h"
#include "perfdata/table_parser.h"

enum { CHUNK_BYTES = 1 << 20 };

/* In 2001. No machine has been up for so many nanoseconds. */
#define EARLIEST_DATE UINT64_C(1000000000000000000)

/* A run of whole lines. */
typedef struct {
    Bytes text;
    GArray *lines;
    unsigned worker;
    GError *fault;
    const uint8_t *faulty_line;
} Chunk;

/* The table's id, plus one, for each of a parser's; 0 until it is needed. */
typedef struct {
    uint32_t *contexts, *frames, *nodes;
} Renumbering;

typedef struct {
    SampleTable *table;
    const MappedFile *file;
    const Progress *progress;
    TableLayout layout;
    GArray *chunks;
    atomic_bool has_failed;
    TableParser *parsers[MAX_JOBS];
    Renumbering renumberings[MAX_JOBS];
} Reading;

static void chunk_clear(void *pointer)
{
    Chunk *chunk = pointer;
    g_clear_pointer(&chunk->lines, g_array_unref);
    g_clear_error(&chunk->fault);
}

static GArray *cut_chunks(Bytes rest)
{
    GArray *chunks = g_array_new(FALSE, FALSE, sizeof(Chunk));
    g_array_set_clear_func(chunks, chunk_clear);
    while (rest.size) {
        const uint8_t *start = rest.data;
        const size_t least = MIN(rest.size, CHUNK_BYTES);
        rest = (Bytes){start + least, rest.size - least};
        take_line(&rest);
        g_array_append_vals(chunks, &(Chunk){.text = {start, rest.data - start}}, 1);
    }
    return chunks;
}

/* Tables that were joined end to end have their titles again. */
static bool is_sample(const TableLayout *layout, Bytes line)
{
    return !line_is_blank(line) &&
           (line.size != layout->line.size || memcmp(line.data, layout->line.data, line.size) != 0);
}

static void parse_lines(Reading *reading, Chunk *chunk)
{
    chunk->lines = g_array_new(FALSE, FALSE, sizeof(TableLine));
    for (Bytes rest = chunk->text; rest.size;) {
        const Bytes text = take_line(&rest);
        TableLine line;
        if (!is_sample(&reading->layout, text))
            continue;
        if (!table_parse_line(reading->parsers[chunk->worker], text, &line, &chunk->fault)) {
            chunk->faulty_line = text.data;
            atomic_store(&reading->has_failed, true);
            return;
        }
        g_array_append_val(chunk->lines, line);
    }
}

static void parse_chunk(void *context, size_t index, unsigned worker)
{
    Reading *reading = context;
    Chunk *chunk = &g_array_index(reading->chunks, Chunk, index);
    if (atomic_load(&reading->has_failed))
        return;
    if (!reading->parsers[worker])
        reading->parsers[worker] = table_parser_new(&reading->layout, reading->table->texts);
    chunk->worker = worker;
    parse_lines(reading, chunk);
    mapped_file_release_around(reading->file, chunk->text);
    progress_update(reading->progress, "Reading the table", index + 1, reading->chunks->len);
}

static bool fail_at_line(const Reading *reading, const uint8_t *line, const char *cause, GError **error)
{
    size_t number = 1;
    for (const uint8_t *at = reading->file->bytes.data; (at = memchr(at, '\n', line - at)); at++)
        number++;
    return fail(error, "line %zu: %s", number, cause);
}

/* The first fault is named, although a thread may have skipped its chunk on hearing of a later one. */
static bool check_chunks(Reading *reading, GError **error)
{
    for (size_t i = 0; i < reading->chunks->len; i++) {
        Chunk *chunk = &g_array_index(reading->chunks, Chunk, i);
        if (!chunk->lines) {
            atomic_store(&reading->has_failed, false);
            parse_chunk(reading, i, 0);
        }
        if (chunk->fault)
            return fail_at_line(reading, chunk->faulty_line, chunk->fault->message, error);
    }
    return true;
}

static uint32_t renumber(Interner *to, const Interner *from, size_t words, uint32_t *ids, uint32_t id)
{
    if (!ids[id])
        ids[id] = intern(to, interner_record(from, id), words) + 1;
    return ids[id] - 1;
}

static uint32_t renumber_stack(TableValues *to, const TableValues *from, Renumbering ids, uint32_t node)
{
    uint32_t path[TABLE_MOST_FRAMES];
    size_t depth = 0;
    for (; node != NO_TABLE_NODE && !ids.nodes[node]; node = from->nodes.records[node] >> 32)
        path[depth++] = node;
    uint32_t joined = node == NO_TABLE_NODE ? node : ids.nodes[node] - 1;
    while (depth-- > 0) {
        const uint32_t frame = renumber(&to->frames, &from->frames, FRAME_WORDS, ids.frames,
                                        (uint32_t)from->nodes.records[path[depth]]);
        joined = intern(&to->nodes, &(uint64_t){pack_pair(joined, frame)}, 1);
        ids.nodes[path[depth]] = joined + 1;
    }
    return joined;
}

static const uint8_t *start_of_sample(const Reading *reading, const Chunk *chunk, size_t index)
{
    for (Bytes rest = chunk->text;;) {
        const Bytes line = take_line(&rest);
        if (is_sample(&reading->layout, line) && index-- == 0)
            return line.data;
    }
}

/* `costs` has the sum for each event's name. */
static bool join_chunk(Reading *reading, const Chunk *chunk, Interner *costs, GError **error)
{
    SampleTable *table = reading->table;
    const TableValues *from = &reading->parsers[chunk->worker]->values;
    Renumbering *ids = &reading->renumberings[chunk->worker];
    if (!ids->contexts)
        *ids =
            (Renumbering){g_new0(uint32_t, from->contexts.count + 1),
                          g_new0(uint32_t, from->frames.count + 1), g_new0(uint32_t, from->nodes.count + 1)};
    for (size_t i = 0; i < chunk->lines->len; i++) {
        TableLine line = g_array_index(chunk->lines, TableLine, i);
        const TableContext *context = interner_record(&from->contexts, line.context);
        uint64_t *cost = (uint64_t *)intern_record(costs, &context->cells[TABLE_EVENT], 1) + 1;
        *cost += line.cost;
        table->samples += line.samples;
        if (*cost > INT64_MAX || table->samples > INT64_MAX)
            return fail_at_line(reading, start_of_sample(reading, chunk, i),
                                *cost > INT64_MAX
                                    ? "column cost: the event's sum reaches 2^63, which is the limit"
                                    : "column samples: their sum reaches 2^63, which is the limit",
                                error);
        table->has_dates &= line.time >= EARLIEST_DATE;
        table->is_timed |= line.time != 0;
        line.context =
            renumber(&table->values.contexts, &from->contexts, TABLE_COLUMNS, ids->contexts, line.context);
        line.node = renumber_stack(&table->values, from, *ids, line.node);
        g_array_append_val(table->lines, line);
    }
    return true;
}

static bool join_chunks(Reading *reading, GError **error)
{
    g_auto(Interner) costs = interner_new(1, sizeof(uint64_t));
    for (size_t i = 0; i < reading->chunks->len; i++) {
        Chunk *chunk = &g_array_index(reading->chunks, Chunk, i);
        if (!join_chunk(reading, chunk, &costs, error))
            return false;
        chunk_clear(chunk);
    }
    return reading->table->samples || fail(error, "it has titles but no samples; export or query more");
}

SampleTable *sample_table_read(const MappedFile *file, EventList *events, unsigned jobs,
                               const Progress *progress, GError **error)
{
    g_autoptr(SampleTable) table = g_new(SampleTable, 1);
    *table = (SampleTable){table_values_new(), g_array_new(FALSE, FALSE, sizeof(TableLine)), text_pool_new(),
                           .has_dates = true};
    Reading reading = {table, file, .progress = progress};
    if (!table_layout_read(&reading.layout, file->bytes, error))
        return NULL;
    g_autoptr(GArray) chunks = reading.chunks = cut_chunks(reading.layout.body);
    parallel_for(jobs, chunks->len, parse_chunk, &reading);
    const bool is_read = check_chunks(&reading, error) && join_chunks(&reading, error);
    for (size_t i = 0; i < MAX_JOBS; i++) {
        table_parser_free(reading.parsers[i]);
        g_free(reading.renumberings[i].contexts);
        g_free(reading.renumberings[i].frames);
        g_free(reading.renumberings[i].nodes);
    }
    return is_read && table_add_events(table, events, error) ? g_steal_pointer(&table) : NULL;
}

void sample_table_free(SampleTable *table)
{
    if (!table)
        return;
    table_values_clear(&table->values);
    g_array_unref(table->lines);
    text_pool_free(table->texts);
    g_free(table);
}

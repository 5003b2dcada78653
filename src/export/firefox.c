/* The Firefox Profiler's processed profile, as its src/types/profile.ts defines it. */
#include "export/firefox_tables.h"

#include "base/json.h"
#include "base/text.h"
#include "perfdata/features.h"
#include "perfdata/recording.h"

enum { PROCESSED_VERSION = 70, GECKO_VERSION = 36, NANOSECONDS_IN_MS = 1000000 };
#define RESOURCE_IS_LIBRARY "1"

static const struct {
    const char *name, *colour;
} categories[] = {{"Other", "grey"}, {"User", "yellow"}, {"Kernel", "orange"}, {"JIT", "green"}};

typedef struct {
    const FirefoxTables *tables;
    bool counts_time;
    Output *output;
    Json json;
} Writer;

/* For the numbers of a long array, which are written without `Json`. */
static GString *next_item(Writer *writer, size_t index)
{
    output_drain(writer->output);
    return index ? g_string_append_c(writer->output->text, ',') : writer->output->text;
}

static void write_column(Writer *writer, const char *name, const Interner *table, size_t word,
                         const char *none)
{
    json_begin_array(&writer->json, name);
    for (uint32_t id = 0; id < table->count; id++) {
        const uint64_t value = ((uint64_t *)interner_record(table, id))[word];
        if (value == NONE)
            g_string_append(next_item(writer, id), none);
        else
            text_append_decimal(next_item(writer, id), value);
    }
    json_end_array(&writer->json);
}

/* Columns that have `value` throughout. `names` are separated by spaces. */
static void write_constants(Writer *writer, const char *names, const char *value, size_t count)
{
    g_auto(GStrv) all = g_strsplit(names, " ", 0);
    for (char **name = all; *name; name++) {
        json_begin_array(&writer->json, *name);
        for (size_t i = 0; i < count; i++)
            g_string_append(next_item(writer, i), value);
        json_end_array(&writer->json);
    }
}

static void write_empty_lists(Writer *writer, const char *names)
{
    write_constants(writer, names, "", 0);
}

static void begin_table(Writer *writer, const char *name, size_t length)
{
    json_begin_object(&writer->json, name);
    json_unsigned(&writer->json, "length", length);
}

static void write_stacks(Writer *writer)
{
    const Interner *table = &writer->tables->stacks;
    begin_table(writer, "stackTable", table->count);
    write_column(writer, "frame", table, STACK_FRAME, NULL);
    json_begin_array(&writer->json, "prefixOffset");
    for (uint32_t id = 0; id < table->count; id++) {
        const uint64_t caller = ((uint64_t *)interner_record(table, id))[STACK_CALLER];
        text_append_decimal(next_item(writer, id), caller == NONE ? 0 : id - caller);
    }
    json_end_array(&writer->json);
    json_end_object(&writer->json);

    table = &writer->tables->frames;
    begin_table(writer, "frameTable", table->count);
    write_column(writer, "func", table, FRAME_FUNCTION, NULL);
    write_column(writer, "lib", table, FRAME_LIBRARY, "-1");
    write_column(writer, "address", table, FRAME_ADDRESS, "-1");
    write_column(writer, "nativeSymbol", table, FRAME_SYMBOL, "null");
    write_column(writer, "inlineDepth", table, FRAME_DEPTH, NULL);
    write_column(writer, "line", table, FRAME_LINE, "null");
    write_column(writer, "category", table, FRAME_CATEGORY, NULL);
    write_constants(writer, "subcategory", "0", table->count);
    write_constants(writer, "innerWindowID column originalLocation", "null", table->count);
    json_end_object(&writer->json);
}

static void write_functions(Writer *writer)
{
    const Interner *table = &writer->tables->functions;
    begin_table(writer, "funcTable", table->count);
    write_column(writer, "name", table, FUNCTION_NAME, NULL);
    write_column(writer, "resource", table, FUNCTION_LIBRARY, "-1");
    write_column(writer, "source", table, FUNCTION_SOURCE, "null");
    write_constants(writer, "isJS relevantForJS", "false", table->count);
    write_constants(writer, "lineNumber columnNumber originalLocation", "null", table->count);
    json_end_object(&writer->json);

    table = &writer->tables->symbols;
    begin_table(writer, "nativeSymbols", table->count);
    write_column(writer, "libIndex", table, SYMBOL_LIBRARY, NULL);
    write_column(writer, "address", table, SYMBOL_ADDRESS, NULL);
    write_column(writer, "name", table, SYMBOL_NAME, NULL);
    write_column(writer, "functionSize", table, SYMBOL_SIZE, "null");
    json_end_object(&writer->json);
}

static void write_files(Writer *writer)
{
    const Interner *table = &writer->tables->libraries;
    begin_table(writer, "resourceTable", table->count);
    write_column(writer, "name", table, LIBRARY_NAME, NULL);
    write_constants(writer, "host", "null", table->count);
    write_constants(writer, "type", RESOURCE_IS_LIBRARY, table->count);
    json_end_object(&writer->json);

    table = &writer->tables->sources;
    begin_table(writer, "sources", table->count);
    write_column(writer, "filename", table, 0, NULL);
    write_constants(writer, "startLine startColumn", "1", table->count);
    write_constants(writer, "id sourceMapURL content", "null", table->count);
    json_end_object(&writer->json);

    begin_table(writer, "sourceLocationTable", 0);
    write_empty_lists(writer, "source line column");
    json_end_object(&writer->json);
}

static void write_shared(Writer *writer)
{
    json_begin_object(&writer->json, "shared");
    write_stacks(writer);
    write_functions(writer);
    write_files(writer);
    json_begin_array(&writer->json, "stringArray");
    for (uint32_t i = 0; i < writer->tables->strings.list->len; i++)
        json_string(&writer->json, NULL, writer->tables->strings.list->pdata[i]);
    json_end_array(&writer->json);
    json_end_object(&writer->json);
}

/* A build id's first 16 bytes, read as a little-endian GUID, and an age of 0. */
static char *breakpad_id(const BuildId *id)
{
    static const uint8_t order[] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    GString *text = g_string_new(NULL);
    for (size_t i = 0; id->size && i < sizeof order; i++)
        g_string_append_printf(text, "%02X", id->bytes[order[i]]);
    return g_string_free(id->size ? g_string_append_c(text, '0') : text, FALSE);
}

static void write_library(Json *json, const SharedObject *object, const char *arch)
{
    const BuildId id = object->binary ? binary_identity(object->binary)->build_id : (BuildId){0};
    const BuildIdHex hex = build_id_hex(&id);
    g_autofree char *breakpad = breakpad_id(&id);
    json_begin_object(json, NULL);
    json_string(json, "arch", arch ? arch : "");
    json_string(json, "name", object->name);
    json_string(json, "debugName", object->name);
    json_string(json, "path", object->path);
    json_string(json, "debugPath", object->path);
    json_string(json, "breakpadId", breakpad);
    json_string(json, "codeId", id.size ? hex.text : NULL);
    json_end_object(json);
}

static void append_milliseconds(GString *to, uint64_t nanoseconds)
{
    text_append_decimal(to, nanoseconds / NANOSECONDS_IN_MS);
    const size_t point = to->len; /* the 1 in front keeps the fraction's zeros */
    text_append_decimal(to, NANOSECONDS_IN_MS + nanoseconds % NANOSECONDS_IN_MS);
    to->str[point] = '.';
}

static void write_samples(Writer *writer, const FirefoxSample *samples, size_t count)
{
    Json *json = &writer->json;
    const bool by_period = writer->tables->options->by_period, by_time = by_period && writer->counts_time;
    begin_table(writer, "samples", count);
    json_begin_array(json, "stack");
    for (size_t i = 0; i < count; i++)
        text_append_decimal(next_item(writer, i), samples[i].stack);
    json_end_array(json);
    json_begin_array(json, "time");
    for (size_t i = 0; i < count; i++)
        append_milliseconds(next_item(writer, i),
                            samples[i].moment.time - writer->tables->selection->profile.first_time);
    json_end_array(json);
    json_string(json, "weightType", by_time ? "tracing-ms" : "samples");
    json_begin_array(json, "weight");
    for (size_t i = 0; i < count; i++)
        if (by_time)
            append_milliseconds(next_item(writer, i), samples[i].moment.period);
        else
            text_append_decimal(next_item(writer, i), by_period ? samples[i].moment.period : 1);
    json_end_array(json);
    json_end_object(json);
}

/* The reader tells tasks apart by their numbers alone, which recur from one recording or host to the next. */
static void write_task(Writer *writer, const char *name, const FirefoxThread *thread, size_t word)
{
    const int number = (int)thread->key[word];
    g_autofree char *text = writer->tables->origins.count > 1
                                ? g_strdup_printf("%d.%u", number, thread->origin + 1)
                                : g_strdup_printf("%d", number);
    json_string(&writer->json, name, text);
}

static void write_thread(Writer *writer, const FirefoxThread *thread)
{
    Json *json = &writer->json;
    const Profile *profile = &writer->tables->selection->profile;
    const uint32_t last = g_array_index(thread->samples, FirefoxSample, thread->samples->len - 1).context;
    const char *name = profile_text(profile, last, COLUMN_COMM),
               *process = profile_text(profile, last, COLUMN_PROCESS_COMM);
    json_begin_object(json, NULL);
    json_string(json, "name", name);
    json_string(json, "processName", process ? process : name);
    json_string(json, "processType", "default");
    write_task(writer, "pid", thread, THREAD_PID);
    write_task(writer, "tid", thread, THREAD_TID);
    json_bool(json, "isMainThread", thread->key[THREAD_PID] == thread->key[THREAD_TID]);
    json_unsigned(json, "processStartupTime", 0);
    json_string(json, "processShutdownTime", NULL);
    json_unsigned(json, "registerTime", 0);
    json_string(json, "unregisterTime", NULL);
    write_empty_lists(writer, "pausedRanges");
    write_samples(writer, &g_array_index(thread->samples, FirefoxSample, 0), thread->samples->len);
    begin_table(writer, "markers", 0);
    write_empty_lists(writer, "data name startTime endTime phase category");
    json_end_object(json);
    json_end_object(json);
}

static void write_meta(Writer *writer)
{
    Json *json = &writer->json;
    const ProfileEvent *event = &writer->tables->selection->profile.events[writer->tables->options->event];
    const double mean = (double)event->total.period / (double)event->total.samples / NANOSECONDS_IN_MS;
    json_begin_object(json, "meta");
    json_unsigned(json, "preprocessedProfileVersion", PROCESSED_VERSION);
    json_unsigned(json, "version", GECKO_VERSION);
    json_string(json, "product", event->name);
    json_string(json, "importedFrom", "hotlens");
    json_double(json, "interval", writer->counts_time && mean > 0 ? mean : 1);
    json_unsigned(json, "startTime", 0);
    json_unsigned(json, "processType", 0);
    json_unsigned(json, "stackwalk", event->has_stacks);
    /* With these the reader asks no server for symbols or source. */
    json_bool(json, "symbolicated", true);
    json_bool(json, "symbolicationNotSupported", true);
    json_bool(json, "sourceCodeIsNotOnSearchfox", true);
    json_bool(json, "usesOnlyOneStackType", true);
    write_empty_lists(writer, "markerSchema");
    json_begin_array(json, "categories");
    for (size_t i = 0; i < G_N_ELEMENTS(categories); i++) {
        json_begin_object(json, NULL);
        json_string(json, "name", categories[i].name);
        json_string(json, "color", categories[i].colour);
        write_constants(writer, "subcategories", "\"Other\"", 1);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

void export_firefox(Output *output, const Selection *selection, const ExportOptions *options)
{
    const Header *header = &selection->profile.recording->header;
    g_auto(FirefoxTables) tables = firefox_tables_new(selection, options);
    Writer writer = {
        &tables, event_counts_time(event_at(&header->events, options->event)), output, {output->text, false}};
    Json *json = &writer.json;
    json_begin_object(json, NULL);
    write_meta(&writer);
    json_begin_array(json, "libs");
    for (uint32_t id = 0; id < tables.libraries.count; id++)
        write_library(json, *(const SharedObject **)interner_record(&tables.libraries, id),
                      feature_string(header, FEATURE_ARCH));
    json_end_array(json);
    write_shared(&writer);
    json_begin_array(json, "threads");
    for (uint32_t id = 0; id < tables.threads.count; id++)
        write_thread(&writer, interner_record(&tables.threads, id));
    json_end_array(json);
    json_end_object(json);
    g_string_append_c(output->text, '\n');
}

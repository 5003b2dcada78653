#include "query/trace_library.h"

#include "base/text.h"
#include "process/machine.h"
#include "query/trace_guard.h"

#include <pthread.h>

/* Each piece is an event of its own to the library. Its record is the payload, a gap of zeros that ends any
 * string, the event's id, and then the piece's narrow signed fields, widened: the library knows no signs. */
enum { ID_OFFSET = MAX_PAYLOAD + 64, WIDE_OFFSET = ID_OFFSET + 8, WIDE_FIELDS = 32 };
enum { RECORD_SIZE = WIDE_OFFSET + 8 * WIDE_FIELDS };

struct TraceParser {
    const TracingData *data;
    pthread_mutex_t lock;
    GHashTable *trials; /* for each TracePiece that has had one, itself if it passed, or NULL */
};

struct TraceLibrary {
    TraceParser *parser;
    const TracingData *data;
    struct tep_handle *handle; /* made on first use */
    struct tep_event *probe;   /* prints any expression that is put in place of its own */
    GHashTable *parsed;        /* the event for each TracePiece; NULL for one that cannot be parsed */
    const Profile *profile;
    int last_id;
    struct trace_seq output;
    uint8_t record[RECORD_SIZE];
};

/* Moves `address` back to the function's start. */
static const Symbol *kernel_function(const Machine *machine, uint64_t *address)
{
    const Mapping *mapping = address_space_find(machine->kernel, *address, machine->instants->len).mapping;
    Binary *binary = mapping ? mapping->object->binary : NULL;
    uint64_t own;
    if (!binary || !binary_address_of(binary, *address + mapping->bias, &own))
        return NULL;
    const Symbol *symbol = binary_symbol_at(binary, own);
    *address -= symbol ? own - symbol->start : 0;
    return symbol;
}

/* A payload does not say which part it is from, so all the kernels that have the address must agree. */
static char *find_function(void *context, unsigned long long *address, char **module)
{
    const Profile *profile = ((const TraceLibrary *)context)->profile;
    const GPtrArray *parts = profile->part_machines;
    const uint64_t wanted = *address;
    const Symbol *found = NULL;
    for (size_t i = 0; i < (parts ? parts->len : 1); i++) {
        const Machine *machine = parts ? parts->pdata[i] : profile->machine;
        if (!machine || !address_space_find(machine->kernel, wanted, machine->instants->len).mapping)
            continue;
        uint64_t start = wanted;
        const Symbol *symbol = kernel_function(machine, &start);
        if (!symbol || (found && (start != *address || !g_str_equal(found->name, symbol->name)))) {
            *address = wanted;
            return NULL;
        }
        found = symbol;
        *address = start;
    }
    return found ? (char *)found->name : NULL;
}

/* Each line is such as: 0xffffffff81000000 : "text" */
static void add_constants(TraceLibrary *library)
{
    g_auto(GStrv) lines = g_strsplit(library->data->constants, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *rest;
        const uint64_t address = g_ascii_strtoull(*line, &rest, 16);
        /* The library looks a pointer up as it lies in the payload. */
        const uint64_t swapped = GUINT64_SWAP_LE_BE(address) >> (64 - 8 * library->data->long_size);
        if (!g_str_has_prefix(rest, " : \"") || strlen(rest) <= strlen(" : \"\""))
            continue;
        /* It drops a final \n, and looks for that before the start of a shorter text. So each gets one. */
        g_autoptr(GString) text = g_string_new(rest + strlen(" : "));
        g_string_truncate(text, text->len - g_str_has_suffix(text->str, "\""));
        g_string_append(text, g_str_has_suffix(text->str, "\\n") ? "\"" : "\\n\"");
        tep_register_print_string(library->handle, text->str, library->data->swapped ? swapped : address);
    }
}

static bool is_widened(const TraceField *field, size_t index)
{
    return field->kind == TRACE_NUMBER && field->is_signed && field->size < 8 && index < WIDE_FIELDS;
}

static void append_declaration(GString *to, const TraceField *field, size_t index)
{
    const bool is_wide = is_widened(field, index);
    g_autofree char *type = g_strcanon(g_strdup(field->type), G_CSET_a_2_z G_CSET_DIGITS "_ ", 'x');
    if (field->kind == TRACE_NUMBER)
        g_string_append_printf(to, "\tfield:int %s;", field->name);
    else if (field->kind == TRACE_ARRAY)
        g_string_append_printf(to, "\tfield:%s %s[%u];", field->length ? "int" : "char", field->name,
                               field->length ? field->length : field->size);
    else
        g_string_append_printf(to, "\tfield:%s %s[] %s;",
                               field->kind == TRACE_REL_LOC ? "__rel_loc" : "__data_loc",
                               *type ? type : "char", field->name);
    g_string_append_printf(to, "\toffset:%zu;\tsize:%u;\tsigned:0;\n",
                           is_wide ? WIDE_OFFSET + 8 * index : field->offset, is_wide ? 8 : field->size);
}

static bool is_character(const char *conversion)
{
    return g_str_has_suffix(conversion, "c") && !strchr(conversion, 'p');
}

/* What the library is given in place of a conversion; NULL if it has nothing like it. */
static const char *library_conversion(const char *conversion)
{
    const char *pointer = strchr(conversion, 'p');
    if (strpbrk(conversion, "+ "))
        return NULL;
    if (pointer && pointer[1] && !strchr("FfSsMmIiUh", pointer[1]))
        return strchr("KxB", pointer[1]) && !strchr(conversion, '*') ? "%p" : NULL;
    return is_character(conversion) ? "%hhu" : conversion;
}

/* The commonest arguments need no trial. */
static bool is_simple(const TracePiece *piece)
{
    static const char *const forms[][2] = {
        {"REC->", ""}, {"(void *)REC->", ""}, {"((unsigned long)(REC->", "))"}, {"__get_str(", ")"}};
    for (size_t i = 0; piece->fields && i < G_N_ELEMENTS(forms); i++)
        if (trace_piece_has_form(piece, forms[i][0], forms[i][1]))
            return true;
    return !piece->fields;
}

/* The library recurses for each bracket and operator, pads to any width, and leaks a text that is not ASCII.
 */
static bool is_within_limits(const TracePiece *piece)
{
    enum { LONGEST_ARGUMENT = 32 << 10, DEEPEST_BRACKET = 256 };
    for (const char *at = piece->conversion; *at; at++)
        if (g_ascii_isdigit(*at) && g_ascii_strtoull(at, NULL, 10) > MAX_PAYLOAD)
            return false;
    int depth = 0;
    for (const char *at = piece->arguments; *at && depth <= DEEPEST_BRACKET; at++) {
        if (!g_ascii_isprint(*at))
            return false;
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    }
    return depth <= DEEPEST_BRACKET && strlen(piece->arguments) <= LONGEST_ARGUMENT;
}

static struct tep_event *parse_piece(TraceLibrary *library, const TracePiece *piece)
{
    const char *conversion = library_conversion(piece->conversion);
    if (!conversion || !is_within_limits(piece))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(
        text, "name: piece\nID: %d\nformat:\n\tfield:int common_type;\toffset:%d;\tsize:4;\tsigned:0;\n\n",
        ++library->last_id, ID_OFFSET);
    for (size_t i = 0; piece->fields && i < piece->fields->len; i++)
        append_declaration(text, g_ptr_array_index(piece->fields, i), i);
    g_string_append_printf(text, "\nprint fmt: \"%s\", %s\n", conversion, piece->arguments);
    TraceParser *parser = library->parser;
    pthread_mutex_lock(&parser->lock);
    const bool needs_trial = !is_simple(piece);
    if (needs_trial && !g_hash_table_contains(parser->trials, piece))
        g_hash_table_insert(parser->trials, (void *)piece,
                            trace_guard_parses(library->handle, text) ? (void *)piece : NULL);
    struct tep_event *event = !needs_trial || g_hash_table_lookup(parser->trials, piece)
                                  ? trace_parse(library->handle, text)
                                  : NULL;
    pthread_mutex_unlock(&parser->lock);
    return event;
}

static void start(TraceLibrary *library)
{
    const TracingData *data = library->data;
    trace_seq_init(&library->output);
    library->handle = tep_alloc();
    const bool is_big = G_BYTE_ORDER == G_BIG_ENDIAN;
    tep_set_local_bigendian(library->handle, is_big ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
    tep_set_file_bigendian(library->handle, is_big != data->swapped ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
    tep_set_long_size(library->handle, (int)data->long_size);
    tep_set_function_resolver(library->handle, find_function, library);
    add_constants(library);
    library->probe = parse_piece(library, &(TracePiece){.conversion = "%llu", .arguments = "0"});
}

TraceParser *trace_parser_new(const TracingData *data)
{
    tep_set_loglevel(TEP_LOG_NONE);
    return g_memdup2(&(TraceParser){data, PTHREAD_MUTEX_INITIALIZER, g_hash_table_new(NULL, NULL)},
                     sizeof(TraceParser));
}

void trace_parser_free(TraceParser *parser)
{
    g_hash_table_unref(parser->trials);
    g_free(parser);
}

TraceLibrary *trace_library_new(TraceParser *parser)
{
    TraceLibrary *library = g_new0(TraceLibrary, 1);
    library->parser = parser;
    library->data = parser->data;
    library->parsed = g_hash_table_new(NULL, NULL);
    return library;
}

void trace_library_free(TraceLibrary *library)
{
    g_hash_table_unref(library->parsed);
    if (library->handle) {
        trace_seq_destroy(&library->output);
        tep_free(library->handle);
    }
    g_free(library);
}

/* The result is valid until the next call. */
static const char *print_record(TraceLibrary *library, const struct tep_event *event)
{
    const uint32_t id = library->data->swapped ? GUINT32_SWAP_LE_BE(event->id) : (uint32_t)event->id;
    memcpy(library->record + ID_OFFSET, &id, sizeof id);
    trace_seq_reset(&library->output);
    struct tep_record record = {.data = library->record, .size = RECORD_SIZE};
    tep_print_event(library->handle, &library->output, &record, "%s", TEP_PRINT_INFO);
    trace_seq_terminate(&library->output);
    return library->output.buffer;
}

static uint64_t evaluate(void *context, struct tep_print_arg *expression)
{
    TraceLibrary *library = context;
    struct tep_print_arg *slot = library->probe->print_fmt.args, own = *slot;
    *slot = *expression;
    const uint64_t value = g_ascii_strtoull(print_record(library, library->probe), NULL, 10);
    *expression = *slot; /* the library replaces a name with its value, and frees the name */
    *slot = own;
    return value;
}

static bool is_printable(TraceLibrary *library, const TracePiece *piece, struct tep_event *event,
                         Bytes payload)
{
    const TraceGuard guard = {event, payload, library->data->swapped, evaluate, library};
    if (!event->print_fmt.args)
        return false;
    for (struct tep_print_arg *argument = event->print_fmt.args; argument; argument = argument->next)
        if (!trace_guard_allows(&guard, argument))
            return false;
    return !strchr(piece->conversion, '*') || evaluate(library, event->print_fmt.args) <= MAX_PAYLOAD;
}

/* NULL if it cannot be printed; else valid until the next call. */
static const char *print_anew(TraceLibrary *library, const TracePiece *piece, struct tep_event *event,
                              Bytes payload)
{
    const bool swapped = library->data->swapped;
    if (payload.size)
        memcpy(library->record, payload.data, payload.size);
    for (size_t i = 0; i < piece->fields->len; i++) {
        const TraceField *field = g_ptr_array_index(piece->fields, i);
        if (!is_widened(field, i))
            continue;
        const uint64_t number =
            trace_field_number(field, trace_field_bytes(field, payload, swapped), swapped);
        memcpy(library->record + WIDE_OFFSET + 8 * i,
               &(uint64_t){swapped ? GUINT64_SWAP_LE_BE(number) : number}, 8);
    }
    const char *text = is_printable(library, piece, event, payload) ? print_record(library, event) : NULL;
    memset(library->record, 0, payload.size);
    return text;
}

static struct tep_event *event_of(TraceLibrary *library, const TracePiece *piece)
{
    void *event;
    if (!library->handle)
        start(library);
    if (!g_hash_table_lookup_extended(library->parsed, piece, NULL, &event)) {
        event = parse_piece(library, piece);
        g_hash_table_insert(library->parsed, (void *)piece, event);
    }
    return event;
}

bool trace_library_print(TraceLibrary *library, GString *to, const TracePiece *piece, Bytes payload,
                         const Profile *profile)
{
    library->profile = profile;
    struct tep_event *event = event_of(library, piece);
    const char *text = event ? print_anew(library, piece, event, payload) : NULL;
    if (text && is_character(piece->conversion))
        g_string_append(to, (char[]){(char)g_ascii_strtoull(text, NULL, 10), '\0'});
    else if (text)
        text_append(to, text, strlen(text));
    return text;
}

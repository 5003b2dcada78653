#include "query/trace_printer.h"

#include "base/interner.h"
#include "base/text.h"
#include "process/machine.h"
#include "query/trace_guard.h"

/* Each piece is an event of its own to the library. Its record is the payload, a gap of zeros that ends any
 * string, the event's id, and then the piece's narrow signed fields, widened: the library knows no signs. */
enum { ID_OFFSET = MAX_PAYLOAD + 64, WIDE_OFFSET = ID_OFFSET + 8, WIDE_FIELDS = 32 };
enum { RECORD_SIZE = WIDE_OFFSET + 8 * WIDE_FIELDS };

typedef struct {
    struct tep_event *event; /* NULL if it cannot be parsed */
    Interner known;          /* of KnownText, for a piece that depends on one number */
} ParsedPiece;

typedef struct {
    uint64_t number;
    const char *text;
} KnownText;

struct TracePrinter {
    const TracingData *data;
    struct tep_handle *library;
    struct tep_event *probe; /* prints any expression that is put in place of its own */
    GHashTable *parsed;      /* a ParsedPiece for each TracePiece */
    GStringChunk *texts;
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
    const Profile *profile = ((const TracePrinter *)context)->profile;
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
static void add_constants(TracePrinter *printer)
{
    g_auto(GStrv) lines = g_strsplit(printer->data->constants, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *rest;
        const uint64_t address = g_ascii_strtoull(*line, &rest, 16);
        /* The library looks a pointer up as it lies in the payload. */
        const uint64_t swapped = GUINT64_SWAP_LE_BE(address) >> (64 - 8 * printer->data->long_size);
        if (!g_str_has_prefix(rest, " : \"") || strlen(rest) <= strlen(" : \"\""))
            continue;
        /* It drops a final \n, and looks for that before the start of a shorter text. So each gets one. */
        g_autoptr(GString) text = g_string_new(rest + strlen(" : "));
        g_string_truncate(text, text->len - g_str_has_suffix(text->str, "\""));
        g_string_append(text, g_str_has_suffix(text->str, "\\n") ? "\"" : "\\n\"");
        tep_register_print_string(printer->library, text->str, printer->data->swapped ? swapped : address);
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
    const TraceField *field =
        piece->fields && piece->fields->len ? g_ptr_array_index(piece->fields, 0) : NULL;
    for (size_t i = 0; field && i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *form = g_strconcat(forms[i][0], field->name, forms[i][1], NULL);
        if (g_str_equal(form, piece->arguments))
            return true;
    }
    return !piece->fields;
}

/* The library recurses for each bracket and operator, and pads to any width. */
static bool is_within_limits(const TracePiece *piece)
{
    enum { LONGEST_ARGUMENT = 32 << 10, DEEPEST_BRACKET = 256 };
    for (const char *at = piece->conversion; *at; at++)
        if (g_ascii_isdigit(*at) && g_ascii_strtoull(at, NULL, 10) > MAX_PAYLOAD)
            return false;
    int depth = 0;
    for (const char *at = piece->arguments; *at && depth <= DEEPEST_BRACKET; at++)
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    return depth <= DEEPEST_BRACKET && strlen(piece->arguments) <= LONGEST_ARGUMENT;
}

static struct tep_event *parse_piece(TracePrinter *printer, const TracePiece *piece)
{
    const char *conversion = library_conversion(piece->conversion);
    if (!conversion || !is_within_limits(piece))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(
        text, "name: piece\nID: %d\nformat:\n\tfield:int common_type;\toffset:%d;\tsize:4;\tsigned:0;\n\n",
        ++printer->last_id, ID_OFFSET);
    for (size_t i = 0; piece->fields && i < piece->fields->len; i++)
        append_declaration(text, g_ptr_array_index(piece->fields, i), i);
    g_string_append_printf(text, "\nprint fmt: \"%s\", %s\n", conversion, piece->arguments);
    if (!is_simple(piece) && !trace_guard_parses(printer->library, text))
        return NULL;
    return trace_parse(printer->library, text);
}

static void parsed_piece_free(void *pointer)
{
    interner_clear(&((ParsedPiece *)pointer)->known);
    g_free(pointer);
}

TracePrinter *trace_printer_new(const TracingData *data)
{
    TracePrinter *printer = g_new0(TracePrinter, 1);
    printer->data = data;
    printer->parsed = g_hash_table_new_full(NULL, NULL, NULL, parsed_piece_free);
    printer->texts = g_string_chunk_new(4096);
    trace_seq_init(&printer->output);
    tep_set_loglevel(TEP_LOG_NONE);
    printer->library = tep_alloc();
    const bool is_big = G_BYTE_ORDER == G_BIG_ENDIAN;
    tep_set_local_bigendian(printer->library, is_big ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
    tep_set_file_bigendian(printer->library, is_big != data->swapped ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
    tep_set_long_size(printer->library, (int)data->long_size);
    tep_set_function_resolver(printer->library, find_function, printer);
    add_constants(printer);
    printer->probe = parse_piece(printer, &(TracePiece){.conversion = "%llu", .arguments = "0"});
    return printer;
}

void trace_printer_free(TracePrinter *printer)
{
    if (!printer)
        return;
    g_hash_table_unref(printer->parsed);
    g_string_chunk_free(printer->texts);
    trace_seq_destroy(&printer->output);
    tep_free(printer->library);
    g_free(printer);
}

/* The result is valid until the next call. */
static const char *print_record(TracePrinter *printer, const struct tep_event *event)
{
    const uint32_t id = printer->data->swapped ? GUINT32_SWAP_LE_BE(event->id) : (uint32_t)event->id;
    memcpy(printer->record + ID_OFFSET, &id, sizeof id);
    trace_seq_reset(&printer->output);
    struct tep_record record = {.data = printer->record, .size = RECORD_SIZE};
    tep_print_event(printer->library, &printer->output, &record, "%s", TEP_PRINT_INFO);
    trace_seq_terminate(&printer->output);
    return printer->output.buffer;
}

static uint64_t evaluate(void *context, struct tep_print_arg *expression)
{
    TracePrinter *printer = context;
    struct tep_print_arg *slot = printer->probe->print_fmt.args, own = *slot;
    *slot = *expression;
    const uint64_t value = g_ascii_strtoull(print_record(printer, printer->probe), NULL, 10);
    *expression = *slot; /* the library replaces a name with its value, and frees the name */
    *slot = own;
    return value;
}

static bool is_printable(TracePrinter *printer, const TracePiece *piece, struct tep_event *event,
                         Bytes payload)
{
    const TraceGuard guard = {event, payload, printer->data->swapped, evaluate, printer};
    if (!event->print_fmt.args)
        return false;
    for (struct tep_print_arg *argument = event->print_fmt.args; argument; argument = argument->next)
        if (!trace_guard_allows(&guard, argument))
            return false;
    return !strchr(piece->conversion, '*') || evaluate(printer, event->print_fmt.args) <= MAX_PAYLOAD;
}

/* NULL if it cannot be printed; else valid until the next call. */
static const char *print_anew(TracePrinter *printer, const TracePiece *piece, struct tep_event *event,
                              Bytes payload)
{
    const bool swapped = printer->data->swapped;
    if (payload.size)
        memcpy(printer->record, payload.data, payload.size);
    for (size_t i = 0; i < piece->fields->len; i++) {
        const TraceField *field = g_ptr_array_index(piece->fields, i);
        if (!is_widened(field, i))
            continue;
        const uint64_t number =
            trace_field_number(field, trace_field_bytes(field, payload, swapped), swapped);
        memcpy(printer->record + WIDE_OFFSET + 8 * i,
               &(uint64_t){swapped ? GUINT64_SWAP_LE_BE(number) : number}, 8);
    }
    const char *text = is_printable(printer, piece, event, payload) ? print_record(printer, event) : NULL;
    memset(printer->record, 0, payload.size);
    return text;
}

static const char *print_piece(TracePrinter *printer, const TracePiece *piece, Bytes payload)
{
    ParsedPiece *parsed = g_hash_table_lookup(printer->parsed, piece);
    if (!parsed) {
        parsed = g_new(ParsedPiece, 1);
        *parsed = (ParsedPiece){parse_piece(printer, piece), interner_new(1, sizeof(char *))};
        g_hash_table_insert(printer->parsed, (void *)piece, parsed);
    }
    const TraceField *field = NULL;
    Bytes contents = {0};
    for (size_t i = 0; i < piece->fields->len; i++) {
        field = g_ptr_array_index(piece->fields, i);
        contents = trace_field_bytes(field, payload, printer->data->swapped);
        if (!contents.data)
            return NULL;
    }
    if (!parsed->event)
        return NULL;
    if (piece->fields->len != 1 || !field || field->kind != TRACE_NUMBER)
        return print_anew(printer, piece, parsed->event, payload);
    const uint64_t number = trace_field_number(field, contents, printer->data->swapped);
    KnownText *known = intern_record(&parsed->known, &number, 1);
    const char *text = known->text ? NULL : print_anew(printer, piece, parsed->event, payload);
    if (text)
        known->text = g_string_chunk_insert(printer->texts, text);
    return known->text;
}

bool trace_print_span(TracePrinter *printer, GString *to, const TraceSpan *span, Bytes payload,
                      const Profile *profile)
{
    const size_t start = to->len;
    printer->profile = profile;
    for (size_t i = 0; i < span->count; i++) {
        const TracePiece *piece = &span->first[i];
        g_string_append(to, i ? piece->before : span->prefix);
        const char *text = piece->conversion ? print_piece(printer, piece, payload) : "";
        if (!text) {
            g_string_truncate(to, start);
            return false;
        }
        if (piece->conversion && is_character(piece->conversion))
            g_string_append(to, (char[]){(char)g_ascii_strtoull(text, NULL, 10), '\0'});
        else
            g_string_append(to, text);
    }
    g_string_append_len(to, span->suffix ? span->suffix : "", (gssize)span->suffix_length);
    return span->count;
}

static void print_raw_number(GString *to, const TraceField *field, uint64_t number)
{
    /* An unsigned long mostly holds an address or bits. */
    if (strchr(field->type, '*') || (!field->is_signed && strstr(field->type, "long")))
        text_append_hex(g_string_append(to, "0x"), number, 1);
    else if (field->is_signed && number >> 63)
        text_append_decimal(g_string_append_c(to, '-'), -number);
    else
        text_append_decimal(to, number);
}

void trace_print_raw(GString *to, const TraceField *field, Bytes payload, bool swapped)
{
    const Bytes contents = trace_field_bytes(field, payload, swapped);
    const char *text = (const char *)contents.data;
    if (!contents.data) {
        g_string_append(to, "unknown");
    } else if (field->kind == TRACE_NUMBER) {
        print_raw_number(to, field, trace_field_number(field, contents, swapped));
    } else if (field->is_text) {
        g_string_append_len(to, text, (gssize)strnlen(text, contents.size));
    } else {
        g_string_append(to, "ARRAY[");
        for (size_t i = 0; i < contents.size; i++)
            text_append_hex(g_string_append(to, i ? ", " : ""), contents.data[i], 2);
        g_string_append_c(to, ']');
    }
}

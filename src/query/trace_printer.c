#include "query/trace_printer.h"

#include "base/kept_texts.h"
#include "base/text.h"

struct TracePrinter {
    TraceLibrary *library;
    bool swapped;
    KeptTexts kept; /* a piece that cannot be printed has one zero */
};

TracePrinter *trace_printer_new(TraceParser *parser, bool swapped)
{
    return g_memdup2(&(TracePrinter){trace_library_new(parser), swapped, kept_texts_new()},
                     sizeof(TracePrinter));
}

void trace_printer_free(TracePrinter *printer)
{
    trace_library_free(printer->library);
    kept_texts_clear(&printer->kept);
    g_free(printer);
}

/* Addresses and sizes are too many to remember, and the library is slow. */
static bool print_number(GString *to, const TracePiece *piece, Bytes payload, bool swapped)
{
    const TraceField *field = piece->fields->pdata[0];
    const Bytes contents = trace_field_bytes(field, payload, swapped);
    if (!contents.data)
        return false;
    const PlainNumber form = piece->number;
    uint64_t number = trace_field_number(field, contents, swapped);
    if (!form.is_long)
        number = form.letter == 'd' ? (uint64_t)(int32_t)number : (uint32_t)number;
    const size_t start = to->len;
    if (form.letter == 'x')
        text_append_hex(to, number, form.filler == '0' ? form.width : 1);
    else if (form.letter == 'd' && number >> 63)
        text_append_decimal(g_string_append_c(to, '-'), -number);
    else
        text_append_padded(to, number, form.width, form.filler);
    text_align(to, start, form.width);
    return true;
}

/* A piece's text depends on its fields alone. They are its key, if they have fixed places and are small
 * enough. */
static bool print_piece(TracePrinter *printer, GString *to, const TracePiece *piece, Bytes payload,
                        const Profile *profile)
{
    if (piece->number.letter)
        return print_number(to, piece, payload, printer->swapped);
    KeptKey key = {{(uintptr_t)piece}};
    size_t size = sizeof *key.words;
    for (size_t i = 0; i < piece->fields->len; i++) {
        const TraceField *field = g_ptr_array_index(piece->fields, i);
        const Bytes contents = trace_field_bytes(field, payload, printer->swapped);
        if (!contents.data)
            return false;
        size += field->size && (field->kind == TRACE_NUMBER || field->kind == TRACE_ARRAY) ? contents.size
                                                                                           : sizeof key;
        if (size <= sizeof key)
            memcpy((uint8_t *)key.words + size - contents.size, contents.data, contents.size);
    }
    if (size > sizeof key)
        return trace_library_print(printer->library, to, piece, payload, profile);
    const size_t start = to->len;
    if (!kept_texts_append(&printer->kept, to, &key)) {
        if (!trace_library_print(printer->library, to, piece, payload, profile))
            g_string_append_c(to, '\0');
        kept_texts_add(&printer->kept, to, start, &key);
    }
    return to->len == start || to->str[start];
}

static bool is_read(const TraceSpan *span, uint64_t pieces, const TraceField *field)
{
    for (; pieces; pieces &= pieces - 1)
        if (g_ptr_array_find(span->first[__builtin_ctzll(pieces)].fields, field, NULL))
            return true;
    return false;
}

/* Whether each field of the failed pieces is still shown by another. Both sets have a bit for each piece. */
static bool loses_nothing(const TraceSpan *span, uint64_t failed, uint64_t printed)
{
    for (; failed; failed &= failed - 1) {
        const GPtrArray *fields = span->first[__builtin_ctzll(failed)].fields;
        if (!fields->len)
            return false;
        for (size_t i = 0; i < fields->len; i++)
            if (!is_read(span, printed, fields->pdata[i]))
                return false;
    }
    return true;
}

bool trace_print_span(TracePrinter *printer, GString *to, const TraceSpan *span, Bytes payload,
                      const Profile *profile)
{
    const size_t start = to->len;
    uint64_t printed = 0, failed = 0;
    bool is_sound = span->count;
    for (size_t i = 0; is_sound && i < span->count; i++) {
        const TracePiece *piece = &span->first[i];
        const char *before = i ? piece->before : span->prefix;
        const size_t piece_start = text_append(to, before, strlen(before))->len;
        const uint64_t bit = i < 64 ? (uint64_t)1 << i : 0;
        if (!piece->conversion || print_piece(printer, to, piece, payload, profile)) {
            printed |= bit;
        } else {
            failed |= bit;
            is_sound = bit;
            g_string_append(g_string_truncate(to, piece_start), "unknown");
        }
    }
    text_append(to, span->suffix ? span->suffix : "", span->suffix_length);
    if (is_sound && loses_nothing(span, failed, printed))
        return true;
    g_string_truncate(to, start);
    return false;
}

static void print_raw_number(GString *to, const TraceField *field, uint64_t number)
{
    /* An unsigned long mostly holds an address or bits. */
    if (strchr(field->type, '*') || (!field->is_signed && strstr(field->type, "long")))
        text_append_hex(text_append(to, "0x", 2), number, 1);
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
        text_append(to, text, strnlen(text, contents.size));
    } else {
        g_string_append(to, "ARRAY[");
        for (size_t i = 0; i < contents.size; i++)
            text_append_hex(g_string_append(to, i ? ", " : ""), contents.data[i], 2);
        g_string_append_c(to, ']');
    }
}

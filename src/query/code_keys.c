/* The keys that tell places in the code apart. */
#include "query/code_keys.h"

#include "base/text.h"
#include "query/frame_test.h"

static KeyValue object_of(const Key *key, const KeyScope *scope, const Frame *frame)
{
    return (KeyValue){.text = frame->location->object->name};
}

static KeyValue symbol_of(const Key *key, const KeyScope *scope, const Frame *frame)
{
    const Location *location = frame->location;
    if (frame->inlined)
        return (KeyValue){frame->inlined, 0, location->object->mode | INLINED};
    if (location_is_unknown_caller(location))
        return (KeyValue){UNKNOWN_CALLER, 0, location->object->mode};
    const Symbol *symbol = location->symbol;
    /* Generated code moves and is made anew, so only its name says which function it is. */
    if (symbol && location->object->is_jit)
        return (KeyValue){symbol->name, 0, location->object->mode};
    return (KeyValue){symbol ? symbol->name : NULL, symbol ? symbol->start : location->offset,
                      location->object->mode};
}

static KeyValue offset_of(const Key *key, const KeyScope *scope, const Frame *frame)
{
    const Location *location = frame->location;
    const Symbol *symbol = location->symbol;
    const uint64_t mark = location->object->mode | (location->flags & LOCATION_UNPLACED ? UNPLACED : 0);
    if (symbol)
        return (KeyValue){symbol->name, location->address - symbol->start, mark | symbol->start << MARK_BITS};
    return (KeyValue){location_is_unknown_caller(location) ? UNKNOWN_CALLER : NULL, location->offset, mark};
}

static KeyValue symbol_size_of(const Key *key, const KeyScope *scope, const Frame *frame)
{
    return (KeyValue){.number = frame->location->symbol ? frame->location->symbol->size : 0};
}

static KeyValue object_size_of(const Key *key, const KeyScope *scope, const Frame *frame)
{
    const SharedObject *object = frame->location->object;
    size_t count = 0;
    /* The kernel's mapping is only its text, and its symbols tell more. */
    const Symbol *symbols = object->binary && g_str_equal(object->name, KERNEL_NAME)
                                ? binary_symbols(object->binary, &count)
                                : NULL;
    return (KeyValue){.number = count ? symbols[count - 1].start + symbols[count - 1].size - symbols->start
                                      : object->code_size};
}

static KeyValue line_of(const Key *key, const KeyScope *scope, const Frame *frame)
{
    const Location *location = frame->location;
    if (frame->file)
        return (KeyValue){frame->file, frame->line, LINE_OF_FILE};
    if (location->flags & LOCATION_UNPLACED)
        return (KeyValue){location->symbol ? location->symbol->name : UNKNOWN_CALLER, 0, SOMEWHERE_IN_SYMBOL};
    if (!location->object->is_mapped)
        return (KeyValue){"??", 0, LINE_OF_FILE};
    if (location->symbol)
        return (KeyValue){location->symbol->name, location->address - location->symbol->start,
                          OFFSET_IN_SYMBOL};
    return (KeyValue){location->object->name, location->address, ADDRESS_IN_OBJECT};
}

static KeyValue file_of(const Key *key, const KeyScope *scope, const Frame *frame)
{
    return (KeyValue){.text = frame->file ? frame->file : ""};
}

void key_format_text(GString *to, const Key *key, KeyValue value, NameStyle names)
{
    g_string_append(to, value.text ? value.text : "unknown");
}

static void format_size(GString *to, const Key *key, KeyValue value, NameStyle names)
{
    (value.number ? key_format_number : key_format_text)(to, key, value, names);
}

void key_format_line(GString *to, const Key *key, KeyValue value, NameStyle names)
{
    if (value.detail == OFFSET_IN_SYMBOL || value.detail == SOMEWHERE_IN_SYMBOL)
        demangle_append(to, value.text, names);
    else
        g_string_append(to, value.text);
    g_string_append_c(to, ":+[+"[value.detail]);
    if (value.detail == ADDRESS_IN_OBJECT) {
        text_append_hex(to, value.number, 1);
        g_string_append_c(to, ']');
    } else if (value.detail == SOMEWHERE_IN_SYMBOL) {
        g_string_append_c(to, '?');
    } else {
        text_append_decimal(to, value.number);
    }
}

static void append_function(GString *to, KeyValue value, NameStyle names, unsigned digits)
{
    if (value.text) {
        demangle_append(to, value.text, names);
        g_string_append(to, value.detail & INLINED ? INLINED_MARK : "");
    } else {
        g_string_append(to, value.number ? "0x" : "");
        text_append_hex(to, value.number, digits);
    }
}

void key_format_symbol(GString *to, const Key *key, KeyValue value, NameStyle names)
{
    static const char marks[][5] = {
        [MODE_UNKNOWN] = "[H] ",    [MODE_KERNEL] = "[k] ",       [MODE_USER] = "[.] ",
        [MODE_HYPERVISOR] = "[H] ", [MODE_GUEST_KERNEL] = "[g] ", [MODE_GUEST_USER] = "[u] ",
        [MARK_UNMAPPED] = "[X] ",
    };
    g_string_append(to, marks[value.detail & MARK_MASK]);
    append_function(to, value, names, 16);
}

void key_format_offset(GString *to, const Key *key, KeyValue value, NameStyle names)
{
    key_format_symbol(to, key, value, names);
    if (value.detail & UNPLACED) {
        g_string_append(to, "+?");
    } else if (value.text && !(value.detail & WHOLE)) {
        g_string_append(to, "+0x");
        text_append_hex(to, value.number, 1);
    }
}

static void format_function(GString *to, const Key *key, KeyValue value, NameStyle names)
{
    append_function(to, value, names, 1);
}

enum { OBJECT, SYMBOL, LINE, OFFSET };

const Key code_keys[] = {
    [OBJECT] = {"dso", "Shared Object", .of_frame = object_of, .format = key_format_text},
    [SYMBOL] = {"symbol", "Symbol", .of_frame = symbol_of, .format = key_format_symbol, .has_mark = true},
    [LINE] = {"srcline", "Source:Line", .of_frame = line_of, .format = key_format_line, .needs_lines = true},
    [OFFSET] = {"symoff", "Symbol Offset", .of_frame = offset_of, .format = key_format_offset,
                .has_mark = true},
    {"srcfile", "Source File", .of_frame = file_of, .format = key_format_text, .needs_lines = true},
    {"symbol_size", "Symbol size", .of_frame = symbol_size_of, .format = format_size, .right_aligned = true,
     .is_number = true},
    {"dso_size", "DSO size", .of_frame = object_size_of, .format = format_size, .right_aligned = true,
     .is_number = true},
    {0},
};

const Key *const object_key = &code_keys[OBJECT], *const symbol_key = &code_keys[SYMBOL],
                 *const line_key = &code_keys[LINE], *const offset_key = &code_keys[OFFSET];
const Key function_key = {"function", "Function", .of_frame = symbol_of, .format = format_function};

bool key_uses_symbols(const Key *key)
{
    return key->has_mark || key->needs_lines || key->needs_accesses || key->of_frame == symbol_size_of ||
           key == ipc_key || key == coverage_key || key == block_key;
}

/* The keys of memory accesses: which data was touched, and how the processor served it. */
#include "query/code_keys.h"
#include "query/data_source.h"

#include <linux/perf_event.h>

/* Without a name, an address is the one that the program used. */
static KeyValue data_symbol_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    const Frame *frame = frame_in_column(scope, context, COLUMN_DATA);
    const Location *location = frame->location;
    KeyValue value = offset_key->of_frame(offset_key, scope, frame);
    if (!location->symbol)
        value.number = profile_column(scope->profile, context, COLUMN_DATA_ADDRESS);
    else if (location->object->mode == MODE_USER &&
             binary_is_code(location->object->binary, location->address))
        value = (KeyValue){value.text, 0, value.detail | WHOLE};
    return value;
}

static KeyValue code_symbol_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    const Frame *frame = frame_in_column(scope, context, COLUMN_CODE);
    KeyValue value = symbol_key->of_frame(symbol_key, scope, frame);
    if (!value.text)
        value.number = profile_column(scope->profile, context, COLUMN_CODE_ADDRESS);
    return value;
}

static KeyValue data_object_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    return object_key->of_frame(object_key, scope, frame_in_column(scope, context, COLUMN_DATA_OBJECT));
}

/* A line is named after its first byte, so that all the variables that share it are one row. Processes share
 * the lines of a file, but not those of other memory. */
static KeyValue cache_line_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    const Frame *frame = frame_in_column(scope, context, COLUMN_CACHE_LINE);
    const SharedObject *object = frame->location->object;
    KeyValue value = offset_key->of_frame(offset_key, scope, frame);
    const bool is_private = object->mode == MODE_USER && !object->binary;
    const uint64_t owner = is_private ? profile_column(scope->profile, context, COLUMN_PID) : object->id;
    if (!value.text)
        value.detail = (object->is_mapped ? object->mode : MARK_UNMAPPED) | (2 * owner + is_private)
                                                                                << MARK_BITS;
    return value;
}

static KeyValue physical_address_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    return (KeyValue){NULL, profile_column(scope->profile, context, COLUMN_PHYSICAL_ADDRESS),
                      profile_column(scope->profile, context, COLUMN_MODE)};
}

/* Sources that read alike are one value. */
static KeyValue words_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    DataSourceWords *const *append = key->data;
    g_autoptr(GString) words = g_string_new(NULL);
    (*append)(words, profile_column(scope->profile, context, COLUMN_DATA_SOURCE));
    return (KeyValue){.text = text_pool_add(scope->texts, words->str)};
}

#define ADDRESSES .requirement = {PERF_SAMPLE_ADDR, "-d"}
#define WORDS(function)                                                                                      \
    .of_context = words_of, .data = &(DataSourceWords *const){function}, .format = key_format_text,          \
    .columns = COLUMN_BIT(COLUMN_DATA_SOURCE), .requirement = {PERF_SAMPLE_DATA_SRC, "-d"}

const Key memory_keys[] = {
    {"symbol_daddr", "Data Symbol", data_symbol_of, .format = key_format_offset, .has_mark = true,
     .columns = COLUMN_BIT(COLUMN_DATA) | COLUMN_BIT(COLUMN_DATA_ADDRESS), ADDRESSES},
    {"dso_daddr", "Data Object", data_object_of, .format = key_format_text,
     .columns = COLUMN_BIT(COLUMN_DATA_OBJECT), ADDRESSES},
    {"locked", "Locked", WORDS(data_source_lock)},
    {"tlb", "TLB access", WORDS(data_source_tlb)},
    {"mem", "Memory access", WORDS(data_source_level)},
    {"snoop", "Snoop", WORDS(data_source_snoop)},
    {"dcacheline", "Data Cacheline", cache_line_of, .format = key_format_offset, .has_mark = true,
     .columns = COLUMN_BIT(COLUMN_CACHE_LINE) | COLUMN_BIT(COLUMN_PID), ADDRESSES},
    {"symbol_iaddr", "Code Symbol", code_symbol_of, .format = key_format_symbol, .has_mark = true,
     .columns = COLUMN_BIT(COLUMN_CODE) | COLUMN_BIT(COLUMN_CODE_ADDRESS)},
    {"phys_daddr", "Data Physical Address", physical_address_of, .format = key_format_symbol,
     .has_mark = true, .columns = COLUMN_BIT(COLUMN_PHYSICAL_ADDRESS) | COLUMN_BIT(COLUMN_MODE),
     .requirement = {PERF_SAMPLE_PHYS_ADDR, "--phys-data"}},
    {"data_page_size", "Data Page Size", NUMBER_IN(COLUMN_DATA_PAGE_SIZE), .format = key_format_page_size,
     .requirement = {PERF_SAMPLE_DATA_PAGE_SIZE, "--data-page-size"}},
    {"blocked", "Blocked", WORDS(data_source_block)},
    {0},
};

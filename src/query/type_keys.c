/* The keys of the data that a sample touched: its type, and the field or the cache line within that. */
#include "perfdata/recording.h"
#include "perfdata/topology.h"
#include "query/field_names.h"
#include "query/keys.h"
#include "query/sample_accesses.h"

enum { TYPE, OFFSET, CACHE_LINE };

static void append_cache_line(GString *to, const Access *access, uint64_t line_size)
{
    const uint64_t line = access->offset / line_size;
    const bool may_be_later =
        access->is_indexed && (access->type->is_open_ended || access->type->size > (line + 1) * line_size);
    g_string_append_printf(to, ": cache-line %" G_GUINT64_FORMAT "%s", line, may_be_later ? " or later" : "");
}

/* Types that share only their name stay apart. */
static KeyValue type_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    const Access *access = &scope->accesses[context];
    g_autoptr(GString) text = g_string_new(NULL);
    (key == &type_keys[OFFSET] ? access_append_place : access_append_type)(text, access);
    if (key == &type_keys[CACHE_LINE] && access->type)
        append_cache_line(text, access, topology_cache_line_size(&scope->profile->recording->header));
    return (KeyValue){text_pool_add(scope->texts, text->str), .detail = access->type ? access->type->id : 0};
}

#define TYPED                                                                                                \
    .of_context = type_of, .format = key_format_text, .needs_accesses = true,                                \
    .columns = COLUMN_BIT(COLUMN_CODE) | DATA_ADDRESS_COLUMNS

const Key type_keys[] = {
    [TYPE] = {"type", "Data Type", TYPED},
    [OFFSET] = {"typeoff", "Data Type Offset", TYPED},
    [CACHE_LINE] = {"typecln", "Data Type Cacheline", TYPED},
    {0},
};

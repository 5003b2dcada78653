#include "query/texts.h"

#include "base/parallel.h"
#include "base/text.h"

enum { VALUES_IN_POOL = 512 };

typedef struct {
    const ValueSet *values;
    const bool *is_wanted;
    const TextOptions *options;
    ValueTexts texts;
} Making;

static ValueText append_text(GString *pool, const ValueSet *values, uint32_t id, const TextOptions *options)
{
    const size_t start = pool->len;
    values->key->format(pool, values->key, value_set_get(values, id), options->names);
    text_make_printable(pool, start);
    for (char *at = pool->str + start; options->separator && (at = strstr(at, options->separator));
         at += strlen(options->separator))
        memset(at, options->substitute, strlen(options->separator));
    return (ValueText){NULL, pool->len - start, text_width(pool->str + start, pool->len - start)};
}

static void fill_pool(void *context, size_t index, unsigned worker G_GNUC_UNUSED)
{
    const Making *making = context;
    ValueText *texts = making->texts.of_value;
    const uint32_t first = index * VALUES_IN_POOL,
                   end = MIN(first + VALUES_IN_POOL, making->values->values.count);
    g_autoptr(GString) pool = g_string_new(NULL);
    for (uint32_t id = first; id < end; id++)
        texts[id] = !making->is_wanted || making->is_wanted[id]
                        ? append_text(pool, making->values, id, making->options)
                        : (ValueText){0};
    const char *next = making->texts.pools->pdata[index] = g_memdup2(pool->str, pool->len + 1);
    for (uint32_t id = first; id < end; next += texts[id++].length)
        texts[id].text = next;
}

ValueTexts value_texts_new(const ValueSet *values, const bool *is_wanted, const TextOptions *options)
{
    const ValueTexts texts = {g_new(ValueText, values->values.count), g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_set_size(texts.pools, (int)((values->values.count + VALUES_IN_POOL - 1) / VALUES_IN_POOL));
    parallel_for(options->jobs, texts.pools->len, fill_pool, &(Making){values, is_wanted, options, texts});
    return texts;
}

void value_texts_clear(ValueTexts *texts)
{
    g_clear_pointer(&texts->pools, g_ptr_array_unref);
    g_free(texts->of_value);
}

ValueText value_text_trimmed(ValueText text)
{
    for (; text.length && text.text[0] == ' '; text.length--, text.width--)
        text.text++;
    while (text.length && text.text[text.length - 1] == ' ')
        text.length--, text.width--;
    return text;
}

#include "query/texts.h"

#include "base/text.h"

ValueTexts value_texts_new(const ValueSet *values, NameStyle names, const char *separator, char substitute)
{
    return (ValueTexts){
        values, names, separator, substitute, g_string_new(NULL), g_new0(TextPlace, values->values.count)};
}

void value_texts_clear(ValueTexts *texts)
{
    if (texts->pool)
        g_string_free(texts->pool, TRUE);
    g_free(texts->places);
}

static TextPlace make_text(ValueTexts *texts, uint32_t id)
{
    GString *pool = texts->pool;
    const size_t start = pool->len;
    texts->values->key->format(pool, texts->values->key, value_set_get(texts->values, id), texts->names);
    text_make_printable(pool, start);
    for (char *at = pool->str + start; texts->separator && (at = strstr(at, texts->separator));
         at += strlen(texts->separator))
        memset(at, texts->substitute, strlen(texts->separator));
    return (TextPlace){start, pool->len - start, text_width(pool->str + start, pool->len - start), true};
}

ValueText value_texts_get(ValueTexts *texts, uint32_t id)
{
    TextPlace *place = &texts->places[id];
    if (!place->is_made)
        *place = make_text(texts, id);
    return (ValueText){texts->pool->str + place->start, place->length, place->width};
}

ValueText value_text_trimmed(ValueText text)
{
    for (; text.length && text.text[0] == ' '; text.length--, text.width--)
        text.text++;
    while (text.length && text.text[text.length - 1] == ' ')
        text.length--, text.width--;
    return text;
}

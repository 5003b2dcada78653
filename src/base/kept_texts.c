#include "base/kept_texts.h"

#include "base/text.h"

enum { MOST_TEXTS = 1 << 16, MOST_BYTES = 4 << 20 };

typedef struct {
    KeptKey key;
    uint32_t start_plus_one, length; /* in the pool */
} KeptText;

KeptTexts kept_texts_new(void)
{
    return (KeptTexts){interner_new(KEPT_KEY_WORDS, sizeof(KeptText) - sizeof(KeptKey)), g_string_new(NULL)};
}

void kept_texts_clear(KeptTexts *texts)
{
    interner_clear(&texts->known);
    g_string_free(texts->pool, TRUE);
}

bool kept_texts_append(KeptTexts *texts, GString *to, const KeptKey *key)
{
    if (texts->known.count >= MOST_TEXTS || texts->pool->len >= MOST_BYTES) {
        kept_texts_clear(texts);
        *texts = kept_texts_new();
    }
    const KeptText *text = intern_record(&texts->known, key->words, KEPT_KEY_WORDS);
    if (text->start_plus_one)
        text_append(to, texts->pool->str + text->start_plus_one - 1, text->length);
    return text->start_plus_one;
}

void kept_texts_add(KeptTexts *texts, const GString *from, size_t start, const KeptKey *key)
{
    KeptText *text = intern_record(&texts->known, key->words, KEPT_KEY_WORDS);
    *text = (KeptText){*key, texts->pool->len + 1, from->len - start};
    text_append(texts->pool, from->str + start, text->length);
}

/* Texts that one thread has made and will need again, by a key of a few words. It forgets them all when they
 * grow too many, so it suits a stream of any length. */
#pragma once

#include "base/interner.h"

enum { KEPT_KEY_WORDS = 3 };

typedef struct {
    uint64_t words[KEPT_KEY_WORDS];
} KeptKey;

typedef struct {
    Interner known;
    GString *pool;
} KeptTexts;

KeptTexts kept_texts_new(void);
void kept_texts_clear(KeptTexts *texts);

/* Appends the key's text, if it has been kept. */
bool kept_texts_append(KeptTexts *texts, GString *to, const KeptKey *key);

/* Keeps what `from` holds from `start` on. */
void kept_texts_add(KeptTexts *texts, const GString *from, size_t start, const KeptKey *key);

/* The printable texts of one key's values, each made when it is first asked for. */
#pragma once

#include "query/values.h"

typedef struct {
    size_t start;
    uint32_t length, width;
    bool is_made;
} TextPlace;

typedef struct {
    const ValueSet *values;
    NameStyle names;
    const char *separator; /* or NULL; where a text holds this, it gets `substitute` */
    char substitute;
    GString *pool;
    TextPlace *places;
} ValueTexts;

typedef struct {
    const char *text; /* not terminated; valid until the next call */
    uint32_t length, width;
} ValueText;

ValueTexts value_texts_new(const ValueSet *values, NameStyle names, const char *separator, char substitute);
void value_texts_clear(ValueTexts *texts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ValueTexts, value_texts_clear)

ValueText value_texts_get(ValueTexts *texts, uint32_t id);

/* Without the blanks at its ends. */
ValueText value_text_trimmed(ValueText text);

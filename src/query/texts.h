/* The printable texts of one key's values. They are made side by side, and then any thread may read them. */
#pragma once

#include "query/values.h"

typedef struct {
    const char *text; /* not terminated */
    uint32_t length, width;
} ValueText;

typedef struct {
    NameStyle names;
    const char *separator; /* or NULL; where a text holds this, it gets `substitute` */
    char substitute;
    unsigned jobs;
} TextOptions;

typedef struct {
    ValueText *of_value; /* by id; empty for one that was not wanted */
    GPtrArray *pools;
} ValueTexts;

/* `is_wanted` is by id, or NULL for all. */
ValueTexts value_texts_new(const ValueSet *values, const bool *is_wanted, const TextOptions *options);
void value_texts_clear(ValueTexts *texts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ValueTexts, value_texts_clear)

/* Without the blanks at its ends. */
ValueText value_text_trimmed(ValueText text);

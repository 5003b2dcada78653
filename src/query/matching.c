#include "query/matching.h"

#include "base/byte_set.h"
#include "query/code_keys.h"
#include "query/line_shifts.h"
#include "query/renames.h"
#include "query/values.h"

struct Matching {
    const FrameSet *frames[SIDES];
    uint32_t events[SIDES];
    NameStyle names;
    GHashTable *renames, *comm_renames;
    LineShifts *shifts; /* made on first use */
    Interner numbers;   /* of Match */
    GPtrArray *keys;    /* of MatchedKey */
    Interner
        functions; /* of KnownValue; they are spelt alike on both sides, which mostly share their binaries */
    ByteSet *spellings;
    GString *identity, *text;
};

typedef struct {
    uint64_t identity; /* its spelling */
    const char *text;
} Match;

typedef struct {
    Key key;
    const Key *plain;
    Matching *matching;
    Side side;
    Interner known; /* of KnownValue */
} MatchedKey;

typedef struct {
    uint64_t value[VALUE_WORDS], number;
} KnownValue;

/* What stands for all of a shared object's code without a name. Its text is the object's. */
#define POOLED UINT64_MAX

static const char *renamed(const MatchedKey *matched, GHashTable *renames, const char *name)
{
    const char *later = name && matched->side == BEFORE ? g_hash_table_lookup(renames, name) : NULL;
    return later ? later : name;
}

static const char *object_name(const MatchedKey *matched, const char *name)
{
    return name && g_str_has_prefix(name, "[JIT] ") ? "[JIT]"
                                                    : renamed(matched, matched->matching->renames, name);
}

static void assign_data(GString *to, const Key *key, KeyValue value, NameStyle names)
{
    const char *data = key_value_as_data(to, key, value, names | NAMES_OF_ORIGINALS);
    const size_t start = data - to->str;
    g_string_erase(g_string_truncate(to, start + strlen(data)), 0, (gssize)start);
}

/* Fills in the matching's `text` and `identity`. */
static void spell(const MatchedKey *matched, KeyValue value)
{
    Matching *matching = matched->matching;
    const Key *key = matched->plain;
    if (value.number == POOLED && value.detail == POOLED) {
        const char *object = object_name(matched, value.text);
        g_string_printf(matching->text, *object == '[' ? "%s" : "[%s]", object);
        g_string_assign(matching->identity, matching->text->str);
        return;
    }
    bool has_place = true;
    if (key == comm_key)
        value.text = renamed(matched, matching->comm_renames, value.text);
    else if (g_str_has_prefix(key->name, "dso"))
        value.text = object_name(matched, value.text);
    else if (key == line_key && matched->side == BEFORE && value.detail == LINE_OF_FILE)
        has_place = line_shifts_apply(matching->shifts, value.text, &value.number);
    assign_data(matching->text, key, value, matching->names);
    if (!has_place)
        g_string_append(matching->text, " (before)");
    /* A mangled Rust name has a hash in it. */
    if (matching->names == NAMES_RAW && has_place)
        assign_data(matching->identity, key, value, NAMES_WITH_PARAMETERS);
    else
        g_string_assign(matching->identity, matching->text->str);
    if (key == symbol_key && value.detail & INLINED)
        g_string_truncate(matching->identity, matching->identity->len - strlen(INLINED_MARK));
    if (key->has_mark)
        g_string_append_c(matching->identity, (char)('0' + (value.detail & MARK_MASK)));
}

/* The least text is shown, which for a function that is not always inlined is the one without the note. */
static uint64_t number_of_spelling(Matching *matching)
{
    const uint64_t identity = (uintptr_t)byte_set_add_text(matching->spellings, matching->identity->str);
    const uint32_t number = intern(&matching->numbers, &identity, 1);
    const char **shown = &((Match *)interner_record(&matching->numbers, number))->text;
    if (!*shown && g_string_equal(matching->text, matching->identity))
        *shown = GSIZE_TO_POINTER(identity);
    else if (!*shown || strcmp(matching->text->str, *shown) < 0)
        *shown = byte_set_add_text(matching->spellings, matching->text->str);
    return number;
}

static KeyValue match(MatchedKey *matched, KeyValue value)
{
    Interner *all = matched->plain == symbol_key && value.number != POOLED ? &matched->matching->functions
                                                                           : &matched->known;
    const uint32_t count = all->count;
    KnownValue *known =
        intern_record(all, (uint64_t[]){(uintptr_t)value.text, value.number, value.detail}, VALUE_WORDS);
    if (all->count > count) {
        spell(matched, value);
        known->number = number_of_spelling(matched->matching);
    }
    return (KeyValue){.number = known->number};
}

static KeyValue match_context(const Key *key, const KeyScope *scope, uint32_t context)
{
    MatchedKey *matched = (void *)key->data;
    if (profile_column(scope->profile, context, COLUMN_EVENT) != matched->matching->events[matched->side])
        return (KeyValue){0};
    return match(matched, matched->plain->of_context(matched->plain, scope, context));
}

static KeyValue match_frame(const Key *key, const KeyScope *scope, const Frame *frame)
{
    MatchedKey *matched = (void *)key->data;
    const Key *plain = matched->plain;
    const KeyValue value = plain->of_frame(plain, scope, frame);
    const bool is_address =
        plain == line_key ? value.detail == ADDRESS_IN_OBJECT : plain->has_mark && !value.text;
    return match(matched, is_address ? (KeyValue){frame->location->object->name, POOLED, POOLED} : value);
}

static void matched_key_free(void *pointer)
{
    MatchedKey *matched = pointer;
    interner_clear(&matched->known);
    g_free(matched);
}

const Key *matching_key(Matching *matching, Side side, const Key *key)
{
    if (key == line_key && !matching->shifts)
        matching->shifts = line_shifts_new(matching->frames);
    MatchedKey *matched = g_new(MatchedKey, 1);
    *matched = (MatchedKey){{key->name, key->title, key->of_context ? match_context : NULL,
                             key->of_frame ? match_frame : NULL, .columns = key->columns,
                             .needs_accesses = key->needs_accesses, .data = matched},
                            key,
                            matching,
                            side,
                            interner_new(VALUE_WORDS, sizeof(uint64_t))};
    g_ptr_array_add(matching->keys, matched);
    return &matched->key;
}

Matching *matching_new(const FrameSet *const frames[SIDES], const uint32_t events[SIDES], NameStyle names)
{
    Matching *matching = g_new(Matching, 1);
    *matching = (Matching){
        .frames = {frames[BEFORE], frames[AFTER]},
        .events = {events[BEFORE], events[AFTER]},
        .names = names & ~NAMES_OF_ORIGINALS,
        .renames = renames_find((const Profile *[]){frames[BEFORE]->profile, frames[AFTER]->profile}),
        .numbers = interner_new(1, sizeof(char *)),
        .keys = g_ptr_array_new_with_free_func(matched_key_free),
        .functions = interner_new(VALUE_WORDS, sizeof(uint64_t)),
        .spellings = byte_set_new(),
        .identity = g_string_new(NULL),
        .text = g_string_new(NULL),
    };
    matching->comm_renames = renames_of_commands(matching->renames);
    return matching;
}

void matching_free(Matching *matching)
{
    if (!matching)
        return;
    g_clear_pointer(&matching->shifts, line_shifts_free);
    g_hash_table_unref(matching->renames);
    g_hash_table_unref(matching->comm_renames);
    interner_clear(&matching->numbers);
    g_ptr_array_unref(matching->keys);
    interner_clear(&matching->functions);
    byte_set_free(matching->spellings);
    g_string_free(matching->identity, TRUE);
    g_string_free(matching->text, TRUE);
    g_free(matching);
}

const char *matching_text(const Matching *matching, uint64_t number)
{
    return ((const Match *)interner_record(&matching->numbers, number))->text;
}

GHashTable *matching_renames(const Matching *matching)
{
    return matching->renames;
}

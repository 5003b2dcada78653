#include "query/frame_test.h"

#include "base/interner.h"
#include "query/name_set.h"

typedef struct {
    uint64_t address;
    const char *text;
} WantedAddress;

typedef struct {
    const FrameTest *test;
    NameStyle names;
    NameSet wanted;
    GPtrArray *regexes;
    GArray *addresses; /* of WantedAddress */
    bool has_parameters;
    bool wants_words; /* every text is of letters, digits and underscores */
    GString *spelling;
} Matcher;

/* Functions and shared objects, by the pointer to their name or to themselves. */
typedef struct {
    uint64_t subject;
    const Frame *example;
    bool passes;
} Verdict;

/* Names are bytes, which need not be UTF-8. */
static GRegex *compile(const char *pattern, GError **error)
{
    return g_regex_new(pattern, G_REGEX_RAW, 0, error);
}

bool frame_test_check(const FrameTest *test, GError **error)
{
    for (char **text = test->texts; text && *text; text++) {
        if (!**text)
            return fail_usage(error, "%s cannot be empty", test->label);
        g_autoptr(GError) cause = NULL;
        g_autoptr(GRegex) regex = test->kind == TEST_FUNCTION_REGEX ? compile(*text, &cause) : NULL;
        if (!regex && cause)
            return fail_usage(error, "%s: %s; put \\ before a character that stands for itself", test->label,
                              cause->message);
    }
    return true;
}

static Matcher matcher_new(const FrameTest *test, NameStyle names)
{
    Matcher matcher = {test,
                       names,
                       name_set_new(test->texts),
                       g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref),
                       g_array_new(FALSE, FALSE, sizeof(WantedAddress)),
                       false,
                       true,
                       g_string_new(NULL)};
    for (char **text = test->texts; *text; text++) {
        GRegex *regex = test->kind == TEST_FUNCTION_REGEX ? compile(*text, NULL) : NULL;
        if (regex)
            g_ptr_array_add(matcher.regexes, regex);
        WantedAddress wanted = {.text = *text};
        if (test->kind == TEST_FUNCTION_NAMES && g_str_has_prefix(*text, "0x") &&
            g_ascii_string_to_unsigned(*text + 2, 16, 0, UINT64_MAX, &wanted.address, NULL))
            g_array_append_val(matcher.addresses, wanted);
        matcher.wants_words &= !(*text)[strspn(*text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")];
        matcher.has_parameters |= strchr(*text, '(') != NULL;
    }
    return matcher;
}

static void matcher_clear(Matcher *matcher)
{
    name_set_clear(&matcher->wanted);
    g_ptr_array_unref(matcher->regexes);
    g_array_unref(matcher->addresses);
    g_string_free(matcher->spelling, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matcher, matcher_clear)

static char *spell(Matcher *matcher, const char *name, NameStyle style)
{
    demangle_append(g_string_truncate(matcher->spelling, 0), name, style);
    return matcher->spelling->str;
}

/* A function goes by its name without its version too, but a stub is not the function that it leads to. */
static bool spelling_is_wanted(Matcher *matcher, const Frame *frame, NameStyle style)
{
    char *name = spell(matcher, frame_function(frame), style), *version = strchr(name, '@');
    const bool is_wanted = name_set_meet(&matcher->wanted, name);
    if (frame->inlined)
        name = g_string_append(matcher->spelling, INLINED_MARK)->str;
    else if (version && strcmp(version, "@plt") != 0)
        *version = '\0';
    else
        return is_wanted;
    return name_set_meet(&matcher->wanted, name) || is_wanted;
}

static bool pattern_matches(Matcher *matcher, const char *name)
{
    for (size_t i = 0; i < matcher->regexes->len; i++)
        if (g_regex_match(matcher->regexes->pdata[i], name, 0, NULL))
            return true;
    for (char **part = matcher->test->texts; matcher->test->kind == TEST_FUNCTION_PART && *part; part++)
        if (strstr(name, *part))
            return true;
    return false;
}

/* A name that demangles to a plain word has that word in it, so most need not be demangled. */
static bool may_be_wanted(const Matcher *matcher, const char *name)
{
    if (!matcher->wants_words)
        return true;
    for (char **word = matcher->test->texts; *word; word++)
        if (strstr(name, *word))
            return true;
    return false;
}

/* Every spelling is tried, since each may meet another of the wanted names. */
static bool judge(Matcher *matcher, const Frame *frame)
{
    if (matcher->test->kind == TEST_OBJECT_NAMES) {
        const SharedObject *object = frame->location->object;
        const bool by_path = object->path && name_set_meet(&matcher->wanted, object->path);
        return name_set_meet(&matcher->wanted, object->name) || by_path;
    }
    /* A pattern for parts of mangled names would match by accident, but a whole one cannot. */
    if (matcher->test->kind != TEST_FUNCTION_NAMES)
        return g_strv_contains((const char *const *)matcher->test->texts, frame_function(frame)) ||
               pattern_matches(matcher, spell(matcher, frame_function(frame), matcher->names));
    if (!may_be_wanted(matcher, frame_function(frame)))
        return false;
    bool passes = spelling_is_wanted(matcher, frame, NAMES_RAW);
    passes |= spelling_is_wanted(matcher, frame, NAMES_DEMANGLED);
    if (matcher->names & NAMES_OF_ORIGINALS)
        passes |= spelling_is_wanted(matcher, frame, NAMES_OF_ORIGINALS);
    return (matcher->has_parameters && spelling_is_wanted(matcher, frame, NAMES_WITH_PARAMETERS)) || passes;
}

/* An address names the function around it, or else the row that shows it. */
static bool address_is_wanted(Matcher *matcher, const Frame *frame)
{
    const Symbol *symbol = frame->location->symbol;
    bool is_wanted = false;
    for (size_t i = 0; !frame->inlined && i < matcher->addresses->len; i++) {
        const WantedAddress wanted = g_array_index(matcher->addresses, WantedAddress, i);
        if (symbol ? wanted.address - symbol->start < symbol->size
                   : wanted.address == frame->location->offset)
            is_wanted |= name_set_meet(&matcher->wanted, wanted.text);
    }
    return is_wanted;
}

static char *complain(Matcher *matcher, const Interner *verdicts, bool is_empty)
{
    const FrameTest *test = matcher->test;
    const bool of_objects = test->kind == TEST_OBJECT_NAMES,
               of_names = of_objects || test->kind == TEST_FUNCTION_NAMES;
    g_auto(Suggestions) near = {.wanted = name_set_first_unmet(&matcher->wanted)};
    if (of_names ? !near.wanted : !is_empty)
        return NULL;
    for (uint32_t id = 0; id < verdicts->count; id++) {
        const Frame *frame = ((const Verdict *)interner_record(verdicts, id))->example;
        suggestions_offer(&near, of_objects ? frame->location->object->name
                                            : spell(matcher, frame_function(frame), matcher->names));
    }
    if (of_names)
        return name_set_complaint(&matcher->wanted, test->label, of_objects ? "shared object" : "function",
                                  &near);
    g_autofree char *hint = suggestions_text(&near, "");
    return g_strdup_printf("%s: no sampled function matches '%s'%s", test->label, near.wanted,
                           *hint ? hint : WHERE_NAMES_ARE);
}

static FrameMatches match_by_kind(FrameTestKind kind, const FrameSet *frames)
{
    bool *passes = g_new(bool, frames->count);
    for (uint32_t i = 0; i < frames->count; i++)
        passes[i] = kind == TEST_IS_NAMED ? frame_function(&frames->frames[i]) : frames->frames[i].inlined;
    return (FrameMatches){.passes = passes};
}

FrameMatches frame_test_run(const FrameTest *test, const FrameSet *frames, NameStyle names)
{
    if (!test->texts)
        return match_by_kind(test->kind, frames);
    g_auto(Matcher) matcher = matcher_new(test, names);
    g_auto(Interner) verdicts = interner_new(1, sizeof(Verdict) - sizeof(uint64_t));
    FrameMatches matches = {g_new0(bool, frames->count), true, NULL};
    for (uint32_t i = 0; i < frames->count; i++) {
        const Frame *frame = &frames->frames[i];
        const bool of_objects = test->kind == TEST_OBJECT_NAMES;
        const void *subject = of_objects ? (const void *)frame->location->object : frame_function(frame);
        if (subject) {
            /* An inlined copy has one spelling more than its function. */
            const uint64_t key = (uint64_t)(uintptr_t)subject << 1 | (frame->inlined != NULL);
            Verdict *verdict = intern_record(&verdicts, &key, 1);
            if (!verdict->example)
                *verdict = (Verdict){key, frame, judge(&matcher, frame)};
            matches.passes[i] = verdict->passes;
        }
        matches.passes[i] |= address_is_wanted(&matcher, frame);
        matches.is_empty &= !matches.passes[i];
    }
    matches.complaint = complain(&matcher, &verdicts, matches.is_empty);
    return matches;
}

void frame_matches_clear(FrameMatches *matches)
{
    g_free(matches->passes);
    g_free(matches->complaint);
}

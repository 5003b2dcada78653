#include "record/perf_words.h"

#include <string.h>

typedef enum { NO_VALUE, NEEDS_VALUE, ATTACHED_VALUE } Arity;

typedef struct {
    const char *name;
    char letter;
    Arity arity;
} Known;

/* Every option of perf 6.1 to 7.3 that takes the next word, and those others that bear on our defaults. */
static const Known known[] = {
    {"affinity", 0, NEEDS_VALUE},
    {"all-cpus", 'a', NO_VALUE},
    {"all-kernel", 0, NO_VALUE},
    {"aux-sample", 0, ATTACHED_VALUE},
    {"branch-filter", 'j', NEEDS_VALUE},
    {"buildid-mmap", 0, NO_VALUE},
    {"call-graph", 0, NEEDS_VALUE},
    {"call-graph", 'g', NO_VALUE},
    {"cgroup", 'G', NEEDS_VALUE},
    {"clang-opt", 0, NEEDS_VALUE},
    {"clang-path", 0, NEEDS_VALUE},
    {"clockid", 'k', NEEDS_VALUE},
    {"compression-level", 'z', ATTACHED_VALUE},
    {"control", 0, NEEDS_VALUE},
    {"count", 'c', NEEDS_VALUE},
    {"cpu", 'C', NEEDS_VALUE},
    {"delay", 'D', NEEDS_VALUE},
    {"dry-run", 0, NO_VALUE},
    {"event", 'e', NEEDS_VALUE},
    {"filter", 0, NEEDS_VALUE},
    {"freq", 'F', NEEDS_VALUE},
    {"intr-regs", 'I', ATTACHED_VALUE},
    {"max-size", 0, NEEDS_VALUE},
    {"mmap-flush", 0, NEEDS_VALUE},
    {"mmap-pages", 'm', NEEDS_VALUE},
    {"no-buildid", 'B', NO_VALUE},
    {"no-buildid-cache", 'N', NO_VALUE},
    {"num-thread-synthesize", 0, NEEDS_VALUE},
    {"off-cpu", 0, NO_VALUE},
    {"off-cpu-thresh", 0, NEEDS_VALUE},
    {"output", 'o', NEEDS_VALUE},
    {"overwrite", 0, NO_VALUE},
    {"pid", 'p', NEEDS_VALUE},
    {"proc-map-timeout", 0, NEEDS_VALUE},
    {"quiet", 'q', NO_VALUE},
    {"realtime", 'r', NEEDS_VALUE},
    {"setup-filter", 0, NEEDS_VALUE},
    {"snapshot", 'S', ATTACHED_VALUE},
    {"switch-max-files", 0, NEEDS_VALUE},
    {"switch-output", 0, ATTACHED_VALUE},
    {"switch-output-event", 0, NEEDS_VALUE},
    {"synth", 0, NEEDS_VALUE},
    {"tid", 't', NEEDS_VALUE},
    {"timestamp", 'T', NO_VALUE},
    {"timestamp-filename", 0, NO_VALUE},
    {"uid", 'u', NEEDS_VALUE},
    {"vmlinux", 0, NEEDS_VALUE},
};

/* perf takes any prefix that is unique, and refuses the others itself. */
static const Known *find_long(const char *name, size_t length)
{
    const Known *found = NULL;
    for (const Known *option = known; option < known + G_N_ELEMENTS(known); option++)
        if (strncmp(option->name, name, length) == 0 &&
            (!found || strlen(option->name) < strlen(found->name)))
            found = option;
    return found;
}

/* Returns whether the next word is the value. */
static bool add_option(PerfWords *words, const Known *option, const char *attached, const char *next)
{
    const bool takes_next = option->arity == NEEDS_VALUE && !attached && next;
    g_array_append_vals(words->options, &(PerfOption){option->name, takes_next ? next : attached}, 1);
    return takes_next;
}

static bool read_long(PerfWords *words, const char *name, const char *next)
{
    const size_t length = strcspn(name, "="), no = strlen("no-");
    const Known *option = find_long(name, length);
    if (option)
        return add_option(words, option, name[length] ? name + length + 1 : NULL, next);
    if (g_str_has_prefix(name, "no-") && (option = find_long(name + no, length - no)))
        add_option(words, option, NULL, NULL);
    return false;
}

static bool read_letters(PerfWords *words, const char *letters, const char *next)
{
    for (; *letters; letters++) {
        for (const Known *option = known; option < known + G_N_ELEMENTS(known); option++) {
            if (option->letter == *letters && option->arity != NO_VALUE)
                return add_option(words, option, letters[1] ? letters + 1 : NULL, next);
            if (option->letter == *letters)
                add_option(words, option, NULL, NULL);
        }
    }
    return false;
}

PerfWords perf_words_split(char **arguments)
{
    PerfWords words = {g_ptr_array_new(), .options = g_array_new(FALSE, FALSE, sizeof(PerfOption))};
    while (*arguments && arguments[0][0] == '-' && arguments[0][1]) {
        char *word = *arguments++;
        if (g_str_equal(word, "--"))
            break;
        if (g_str_equal(word, "--waits")) {
            words.waits = true;
            continue;
        }
        words.wants_help |= g_str_equal(word, "--help") || g_str_equal(word, "-h");
        words.wants_version |= g_str_equal(word, "--version");
        g_ptr_array_add(words.words, word);
        if (word[1] == '-' ? read_long(&words, word + 2, *arguments)
                           : read_letters(&words, word + 1, *arguments))
            g_ptr_array_add(words.words, *arguments++);
    }
    words.command = arguments;
    return words;
}

void perf_words_clear(PerfWords *words)
{
    g_ptr_array_unref(words->words);
    g_array_unref(words->options);
}

const PerfOption *perf_words_find(const PerfWords *words, const char *names)
{
    g_auto(GStrv) wanted = g_strsplit(names, " ", -1);
    for (size_t i = words->options->len; i-- > 0;)
        if (g_strv_contains((const char *const *)wanted, g_array_index(words->options, PerfOption, i).name))
            return &g_array_index(words->options, PerfOption, i);
    return NULL;
}

bool perf_words_trace(const PerfWords *words)
{
    for (size_t i = 0; i < words->options->len; i++) {
        const PerfOption *option = &g_array_index(words->options, PerfOption, i);
        /* After the colon of any other event come only modifiers. */
        if (g_str_equal(option->name, "event") && option->value &&
            g_regex_match_simple(":(?![ukhIGHpPSDWebRX]+($|[,}]))", option->value, 0, 0))
            return true;
    }
    return false;
}

static void append_word(GString *line, const char *word)
{
    if (*word && !word[strspn(word, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "%+,-./:=@_")]) {
        g_string_append(line, word);
    } else if (g_utf8_validate(word, -1, NULL) && !g_regex_match_simple("\\p{C}", word, 0, 0)) {
        g_autofree char *quoted = g_shell_quote(word);
        g_string_append(line, quoted);
    } else {
        g_autofree char *escaped = g_strescape(word, NULL);
        g_autoptr(GString) quoted = g_string_new(escaped);
        g_string_replace(quoted, "'", "\\'", 0);
        g_string_append_printf(line, "$'%s'", quoted->str);
    }
}

char *shell_line(char *const *words)
{
    GString *line = g_string_new(NULL);
    for (; *words; words++)
        append_word(g_string_append(line, line->len ? " " : ""), *words);
    return g_string_free(line, FALSE);
}

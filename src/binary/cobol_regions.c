#include "binary/cobol_regions.h"
#include "binary/source_files.h"

/* Fixed format has a sequence number, an indicator, and code up to a margin. */
enum { INDICATOR_COLUMN = 6, MARGIN = 72, TAB_WIDTH = 8 };
enum { SECTION, PARAGRAPH, LEVELS };

typedef struct {
    GArray *regions;
    GStringChunk *names;
    guint open[LEVELS]; /* a region's index + 1, or 0 */
    bool is_in_procedure, is_in_copy;

    GString *words[2]; /* the first of the sentence */
    unsigned word_count;
    uint32_t first_line;
} Reader;

static bool is_word(const GString *word, const char *wanted)
{
    return g_ascii_strcasecmp(word->str, wanted) == 0;
}

static bool is_whole_statement(const GString *word)
{
    return is_word(word, "EXIT") || is_word(word, "GOBACK") || is_word(word, "CONTINUE") ||
           is_word(word, "COMMIT") || is_word(word, "ROLLBACK") || is_word(word, "DECLARATIVES");
}

static void open_region(Reader *reader, unsigned level)
{
    const SourceRegion region = {level == SECTION ? "section" : "paragraph",
                                 g_string_chunk_insert(reader->names, reader->words[0]->str),
                                 reader->first_line, reader->first_line};
    g_array_append_val(reader->regions, region);
    reader->open[PARAGRAPH] = 0;
    reader->open[level] = reader->regions->len;
}

static void end_sentence(Reader *reader, uint32_t line)
{
    const GString *first = reader->words[0], *second = reader->words[1];
    const unsigned count = reader->word_count;
    reader->word_count = 0;
    if (!count)
        return;
    const bool is_division = count > 1 && is_word(second, "DIVISION");
    if (is_division || is_word(first, "PROGRAM-ID") || is_word(first, "FUNCTION-ID") ||
        is_word(first, "END")) {
        reader->is_in_procedure =
            is_word(first, "PROCEDURE") || (count > 1 && is_word(second, "DECLARATIVES"));
        reader->open[SECTION] = reader->open[PARAGRAPH] = 0;
    } else if (reader->is_in_procedure && !is_whole_statement(first)) {
        if (count == 1 || is_word(second, "SECTION"))
            open_region(reader, count == 1 ? PARAGRAPH : SECTION);
    }
    for (unsigned level = 0; level < LEVELS; level++)
        if (reader->open[level])
            g_array_index(reader->regions, SourceRegion, reader->open[level] - 1).last_line = line;
}

static void add_word(Reader *reader, const char *word, size_t length, uint32_t line)
{
    reader->is_in_copy |= length == strlen("COPY") && g_ascii_strncasecmp(word, "COPY", length) == 0;
    if (reader->is_in_copy)
        return;
    if (!reader->word_count)
        reader->first_line = line;
    if (reader->word_count < G_N_ELEMENTS(reader->words))
        g_string_append_len(g_string_truncate(reader->words[reader->word_count], 0), word, (gssize)length);
    reader->word_count++;
}

static bool is_full_stop(const char *at)
{
    return *at == '.' && (!at[1] || at[1] == ' ');
}

static const char *end_of_word(const char *at)
{
    for (char quote = 0; *at && (quote || (*at != ' ' && !is_full_stop(at))); at++)
        if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
    return at;
}

static void read_code(Reader *reader, const char *at, uint32_t line)
{
    while (*(at += strspn(at, " ")) && !g_str_has_prefix(at, "*>")) {
        const char *end = is_full_stop(at) ? at + 1 : end_of_word(at);
        if (!is_full_stop(at))
            add_word(reader, at, end - at, line);
        else if (reader->is_in_copy) /* its full stop ends no sentence */
            reader->is_in_copy = false;
        else
            end_sentence(reader, line);
        at = end;
    }
}

static void expand_tabs(GString *to, const char *line)
{
    for (g_string_truncate(to, 0); *line; line++)
        do
            g_string_append_c(to, *line == '\t' ? ' ' : *line);
        while (*line == '\t' && to->len % TAB_WIDTH);
}

/* Follows a directive that sets the format. Returns whether the line is a directive of any kind. */
static bool read_directive(const char *line, bool *is_free)
{
    const char *start = line + strspn(line, " " G_CSET_DIGITS);
    if (*start != '$' && !g_str_has_prefix(start, ">>"))
        return false;
    g_autofree char *upper = g_ascii_strup(start, -1);
    if (strstr(upper, "SOURCE"))
        *is_free = strstr(upper, "FREE") != NULL;
    return true;
}

/* The format may have been given to the compiler alone. Free text soon has a letter for an indicator. */
static bool starts_free(const char *const *lines, uint32_t count, GString *text)
{
    bool turns_free = false;
    for (uint32_t i = 0; i < count && !turns_free; i++) {
        expand_tabs(text, lines[i]);
        if (!read_directive(text->str, &turns_free) && text->len > INDICATOR_COLUMN &&
            !strchr(" */-Dd", text->str[INDICATOR_COLUMN]))
            return true;
    }
    return false;
}

GArray *cobol_regions(const char *const *lines, uint32_t count, GStringChunk *names)
{
    g_autoptr(GString) text = g_string_new(NULL), first = g_string_new(NULL), second = g_string_new(NULL);
    /* A copybook has no divisions. */
    Reader reader = {g_array_new(false, false, sizeof(SourceRegion)), names, .is_in_procedure = true,
                     .words = {first, second}};
    bool is_free = starts_free(lines, count, text);
    for (uint32_t i = 0; i < count; i++) {
        expand_tabs(text, lines[i]);
        if (read_directive(text->str, &is_free))
            continue;
        if (is_free)
            read_code(&reader, text->str, i + 1);
        else if (text->len > INDICATOR_COLUMN && strchr(" -", text->str[INDICATOR_COLUMN]))
            read_code(&reader, g_string_truncate(text, MARGIN)->str + INDICATOR_COLUMN + 1, i + 1);
    }
    if (reader.word_count > 1)
        end_sentence(&reader, count);
    return reader.regions;
}

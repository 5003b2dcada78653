#include "query/trace_template.h"

#define BLANKS " \t\n"
#define WORD_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

typedef struct {
    const TraceFormat *format;
    unsigned long_size;
    const char *arguments; /* those that no piece has yet */
} Splitter;

static void piece_clear(void *pointer)
{
    TracePiece *piece = pointer;
    g_free(piece->before);
    g_free(piece->conversion);
    g_free(piece->arguments);
    g_ptr_array_unref(piece->fields);
}

/* Of the string literal at `text`, with its quotes; 0 if it does not end. */
static size_t literal_length(const char *text)
{
    for (const char *at = text + 1; *at; at += 1 + (*at == '\\' && at[1]))
        if (*at == '"')
            return at + 1 - text;
    return 0;
}

/* Appends a character constant as a number. The library must see no apostrophe: it leaks what follows one. */
static bool take_character(GString *to, const char **at)
{
    const char *inside = *at + 1;
    const size_t length = *inside == '\\' ? 2 : 1;
    if (strnlen(inside, length) < length || inside[length] != '\'')
        return false;
    g_autofree char *spelling = g_strndup(inside, length), *character = g_strcompress(spelling);
    g_string_append_printf(to, "%u", (unsigned char)*character);
    *at = inside + length + 1;
    return true;
}

/* The kernel writes its format string as it is, quotes and all, but probes and user events escape theirs. */
static char *take_format_string(const char **at)
{
    const char *start = *at, *end = start + 1;
    if (*start != '"')
        return NULL;
    for (bool is_quoted = false; *end; end += 1 + (*end == '\\' && end[1])) {
        if (*end == '"' && !is_quoted && (!end[1] || g_str_has_prefix(end, "\", ")))
            break;
        is_quoted ^= *end == '"';
    }
    if (!*end)
        return NULL;
    GString *text = g_string_new(NULL);
    for (const char *from = start + 1; from < end; from++) {
        const bool is_escape = *from == '\\';
        from += is_escape;
        g_string_append_c(text, strchr(is_escape ? "nrt" : BLANKS, *from) ? ' ' : *from);
    }
    *at = end + 1;
    return g_string_free(text, FALSE);
}

static const TraceField *field_named(const TraceFormat *format, const char *word, size_t length)
{
    for (size_t i = 0; length && i < format->fields->len; i++) {
        const TraceField *field = trace_format_field(format, i);
        if (strncmp(field->name, word, length) == 0 && !field->name[length])
            return field;
    }
    return NULL;
}

/* libtraceevent compares without signs. If `text` starts by comparing with 0, this appends the same test in
 * its terms, and returns how much that replaces. */
static size_t rewrite_sign_test(GString *to, const char *text)
{
    static const char *const tests[][2] = {
        {" < 0", " > "}, {" >= 0", " <= "}, {" > 0", " - 1 < "}, {" <= 0", " - 1 >= "}};
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++) {
        const size_t length = strlen(tests[i][0]);
        if (g_str_has_prefix(text, tests[i][0]) && !g_ascii_isalnum(text[length])) {
            g_string_append_printf(to, "%s%" G_GINT64_FORMAT, tests[i][1], INT64_MAX);
            return length;
        }
    }
    return 0;
}

/* Takes a comma and the expression after it. Characters become numbers, which libtraceevent cannot do. */
static bool take_argument(Splitter *splitter, GString *to, GPtrArray *fields)
{
    const char *at = splitter->arguments;
    if (*at++ != ',')
        return false;
    at += strspn(at, BLANKS);
    int depth = 0;
    while (*at && (depth || *at != ',')) {
        if (*at == '\'') {
            if (!take_character(to, &at))
                return false;
            continue;
        }
        const size_t word = strspn(at, WORD_CHARACTERS),
                     length = *at == '"' ? literal_length(at) : MAX(word, 1);
        depth += !!strchr("([{", *at) - !!strchr(")]}", *at);
        if (!length || depth < 0)
            return false;
        const TraceField *field = field_named(splitter->format, at, word);
        if (field && !g_ptr_array_find(fields, field, NULL))
            g_ptr_array_add(fields, (void *)field);
        g_string_append_len(to, strchr(BLANKS, *at) ? " " : at, (gssize)length);
        at += length;
        if (field && field->is_signed)
            at += rewrite_sign_test(to, at);
    }
    splitter->arguments = at;
    return !depth && to->len;
}

/* `*at` is just after a percent sign. Letters and digits after %p belong to it, as in the kernel. */
static char *take_conversion(const char **at, unsigned long_size)
{
    const char *flags = *at, *size = flags + strspn(flags, "#0123456789.-+ *");
    const char *letter = size + strspn(size, "hlLzZt");
    if (!*letter || !strchr("diuxXocsp", *letter) || letter - size > 2 || size - flags > 8)
        return NULL;
    for (const char *digit = flags; digit < size; digit++)
        if (g_ascii_isdigit(*digit) && g_ascii_strtoull(digit, NULL, 10) > WIDEST_CONVERSION)
            return NULL;
    const char *end = letter + 1;
    while (*letter == 'p' && g_ascii_isalnum(*end))
        end++;
    const bool is_long = letter - size == 1 && strchr("lzZt", *size);
    g_autofree char *modifier =
        is_long ? g_strdup(long_size == 8 ? "ll" : "") : g_strndup(size, letter - size);
    *at = end;
    return g_strdup_printf("%%%.*s%s%.*s", (int)(size - flags), flags, strchr("csp", *letter) ? "" : modifier,
                           (int)(end - letter), letter);
}

bool trace_piece_has_form(const TracePiece *piece, const char *before, const char *after)
{
    const TraceField *field = piece->fields->len ? piece->fields->pdata[0] : NULL;
    g_autofree char *form = field ? g_strconcat(before, field->name, after, NULL) : NULL;
    return g_strcmp0(form, piece->arguments) == 0;
}

static PlainNumber plain_number(const TracePiece *piece, unsigned long_size)
{
    char *rest = piece->conversion + 1;
    const char filler = *rest == '0' ? '0' : ' ';
    const unsigned width = g_ascii_isdigit(*rest) ? g_ascii_strtoull(rest, &rest, 10) : 0;
    const bool is_long = g_str_has_prefix(rest, "ll");
    const char letter = rest[is_long ? 2 : 0];
    const bool is_field = trace_piece_has_form(piece, "REC->", "") ||
                          (long_size == 8 && trace_piece_has_form(piece, "((unsigned long)(REC->", "))"));
    if (!is_field || ((const TraceField *)piece->fields->pdata[0])->kind != TRACE_NUMBER ||
        !strchr(width ? "ux" : "dux", letter))
        return (PlainNumber){0};
    return (PlainNumber){letter, filler, is_long, width};
}

/* Fills in a piece from `*at` on. */
static bool take_piece(Splitter *splitter, const char **at, TracePiece *piece)
{
    GString *before = g_string_new(NULL), *arguments = g_string_new(NULL);
    for (; **at && (**at != '%' || (*at)[1] == '%'); *at += 1 + (**at == '%'))
        g_string_append_c(before, **at);
    piece->before = g_string_free(before, FALSE);
    piece->fields = g_ptr_array_new();
    bool is_whole = !**at;
    if (**at) {
        ++*at;
        piece->conversion = take_conversion(at, splitter->long_size);
        is_whole = piece->conversion && take_argument(splitter, arguments, piece->fields);
    }
    if (is_whole && piece->conversion && strchr(piece->conversion, '*'))
        is_whole = strchr(piece->conversion, '*') == strrchr(piece->conversion, '*') &&
                   take_argument(splitter, g_string_append(arguments, ", "), piece->fields);
    piece->arguments = g_string_free(arguments, FALSE);
    if (is_whole && piece->conversion)
        piece->number = plain_number(piece, splitter->long_size);
    return is_whole;
}

GArray *trace_template_new(const TraceFormat *format, unsigned long_size)
{
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(TracePiece));
    g_array_set_clear_func(pieces, piece_clear);
    Splitter splitter = {format, long_size, format->print};
    g_autofree char *text = take_format_string(&splitter.arguments);
    for (const char *at = text; at;) {
        TracePiece piece = {0};
        const bool is_whole = take_piece(&splitter, &at, &piece);
        g_array_append_val(pieces, piece);
        if (!is_whole)
            return g_array_set_size(pieces, 0);
        if (!piece.conversion)
            break;
    }
    return pieces;
}

TraceSpan trace_template_whole(const GArray *pieces)
{
    const TracePiece *first = (const void *)pieces->data;
    return (TraceSpan){first, pieces->len, pieces->len ? first->before : "", "", 0};
}

/* What follows "NAME=" in a text, if nothing that ends a value does. */
static const char *after_label(const char *text, const char *name)
{
    const char *equals = strrchr(text, '=');
    const char *start = equals;
    while (equals && start > text && strchr(WORD_CHARACTERS, start[-1]))
        start--;
    const bool matches =
        equals && (size_t)(equals - start) == strlen(name) && strncmp(start, name, equals - start) == 0;
    return matches && !equals[strcspn(equals, BLANKS)] ? equals + 1 : NULL;
}

/* A value goes on to the next blank or label, as in "dev=%d,%d", and keeps its unit, quotes or brackets. */
static TraceSpan span_from(const TracePiece *first, const char *prefix)
{
    const TracePiece *next = first + 1;
    while (next->conversion && !next->before[strcspn(next->before, BLANKS "=")])
        next++;
    const bool is_open = strpbrk(prefix, "([{<");
    size_t length = strcspn(next->before, BLANKS ",;=");
    if (next->before[length] == '=')
        length = 0;
    for (size_t i = length; !is_open && i-- > 0;)
        if (strchr(")]}>", next->before[i]) && strcspn(next->before, "([{<") > i)
            length = i;
    return (TraceSpan){first, next - first, prefix, next->before, length};
}

/* Whether an expression is the field itself, but for brackets and casts. */
static bool is_plain(const TracePiece *piece, const TraceField *field)
{
    if (piece->fields->len != 1 || g_ptr_array_index(piece->fields, 0) != field)
        return false;
    const char *arrow = strstr(piece->arguments, "REC->");
    if (!arrow || strspn(piece->arguments, WORD_CHARACTERS "()* ") != (size_t)(arrow - piece->arguments) + 3)
        return false;
    const char *rest = arrow + strlen("REC->");
    rest += strspn(rest, WORD_CHARACTERS);
    return !rest[strspn(rest, ") ")];
}

/* Whether it gives the names of the field's value or of its bits, as in "__print_flags(REC->mode, ...)". */
static bool is_named(const TracePiece *piece, const TraceField *field)
{
    g_autofree char *flags = g_strdup_printf("__print_flags(REC->%s,", field->name);
    g_autofree char *symbolic = g_strdup_printf("__print_symbolic(REC->%s,", field->name);
    return g_str_has_prefix(piece->arguments, flags) || g_str_has_prefix(piece->arguments, symbolic);
}

TraceSpan trace_template_field(const GArray *pieces, const TraceField *field)
{
    TraceSpan unlabelled = {0};
    for (size_t i = 0; i + 1 < pieces->len; i++) {
        const TracePiece *piece = &g_array_index(pieces, TracePiece, i);
        const char *prefix = after_label(piece->before, field->name);
        if (prefix)
            return span_from(piece, prefix);
        if (!unlabelled.count && (is_plain(piece, field) || is_named(piece, field)))
            unlabelled = (TraceSpan){piece, 1, g_str_has_suffix(piece->before, "0x") ? "0x" : "", "", 0};
    }
    return unlabelled;
}

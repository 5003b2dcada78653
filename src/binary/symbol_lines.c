#include "binary/symbol_lines.h"

#include "base/error.h"
#include "base/file_watch.h"
#include "base/mapped_file.h"

#include <unistd.h>

enum { BUFFER_SIZE = 64 << 10, LONGEST_LINE = 1 << 20 };

/* Hands over the whole lines, and returns where the rest starts. A lone CR ends a line too. */
static const uint8_t *hand_over(uint8_t *start, const uint8_t *end, LineReader *reader, void *context)
{
    for (uint8_t *at = start; (at = memchr(at, '\r', end - at));)
        *at = '\n';
    for (uint8_t *newline; (newline = memchr(start, '\n', end - start)); start = newline + 1) {
        const uint8_t *last = newline;
        while (last > start && g_ascii_isspace(last[-1]))
            last--;
        if (last > start)
            reader(context, (Cursor){.at = start, .end = last});
    }
    return start;
}

static off_t size_of(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 ? status.st_size : 0;
}

bool symbol_lines_read(const char *path, LineReader *reader, void *context, GError **error)
{
    const int descriptor = regular_file_open(path, error);
    if (descriptor < 0)
        return false;

    const off_t size_before = size_of(descriptor);
    size_t capacity = BUFFER_SIZE, held = 0;
    g_autofree uint8_t *buffer = g_malloc(capacity);
    for (ssize_t size; (size = read(descriptor, buffer + held, capacity - held)) > 0;) {
        const uint8_t *end = buffer + held + size, *line = hand_over(buffer, end, reader, context);
        held = end - line;
        memmove(buffer, line, held);
        if (held > LONGEST_LINE) {
            close(descriptor);
            return fail(error, "%s has a line of more than %d MiB, which is the limit", path,
                        LONGEST_LINE >> 20);
        }
        if (held == capacity) {
            capacity = MIN(2 * capacity, LONGEST_LINE + 1);
            buffer = g_realloc(buffer, capacity);
        }
    }
    if (size_of(descriptor) < size_before)
        end_for_changed_file(path);
    buffer[held] = '\n';
    hand_over(buffer, buffer + held + 1, reader, context);
    close(descriptor);
    return true;
}

static bool skip_blanks(Cursor *line)
{
    const uint8_t *start = line->at;
    while (cursor_left(line) && g_ascii_isspace(*line->at))
        line->at++;
    return line->at != start;
}

/* Eight digits at once. Returns false if they are not all digits. */
static bool read_eight_digits(const uint8_t *text, uint32_t *value)
{
    const uint64_t ones = 0x0101010101010101, tops = ones << 7;
    uint64_t word;
    memcpy(&word, text, sizeof word);
    word = GUINT64_FROM_LE(word);
    const uint64_t lower = word | 0x20 * ones,
                   digits = (word + (0x80 - '0') * ones) & ~(word + (0x7f - '9') * ones),
                   letters = (lower + (0x80 - 'a') * ones) & ~(lower + (0x7f - 'f') * ones);
    if (((digits | letters) & ~word & tops) != tops)
        return false;
    word = (word & 15 * ones) + 9 * (word >> 6 & ones);
    word = (word << 4 | word >> 8) & 0x00ff00ff00ff00ff;
    word = (word << 8 | word >> 16) & 0x0000ffff0000ffff;
    *value = (uint32_t)(word << 16 | word >> 32);
    return true;
}

bool line_take_hex(Cursor *line, uint64_t *number)
{
    skip_blanks(line);
    if (cursor_left(line) >= 2 && line->at[0] == '0' && (line->at[1] == 'x' || line->at[1] == 'X'))
        cursor_take(line, 2);

    const size_t left = cursor_left(line);
    uint64_t value = 0;
    size_t digits = 0;
    for (uint32_t eight; digits + 8 <= MIN(left, 16) && read_eight_digits(line->at + digits, &eight);
         digits += 8)
        value = value << 32 | eight;
    /* Without a branch on the kind of digit, which cannot be predicted: letters have bit 6 set. */
    for (; digits < left && g_ascii_isxdigit(line->at[digits]); digits++)
        value = value << 4 | ((line->at[digits] & 15) + 9 * (line->at[digits] >> 6));
    cursor_take(line, digits);
    *number = value;
    return digits && digits <= 16 && skip_blanks(line);
}

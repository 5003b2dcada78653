#include "binary/symbol_lines.h"

#include "base/error.h"
#include "base/file_watch.h"
#include "base/mapped_file.h"

#include <unistd.h>

enum { BUFFER_SIZE = 64 << 10, LONGEST_LINE = 1 << 20 };

/* A lone CR ends a line too. */
static void hand_over(const uint8_t *start, const uint8_t *end, LineReader *reader, void *context)
{
    while (start < end) {
        const uint8_t *carriage_return = memchr(start, '\r', end - start);
        const uint8_t *last = carriage_return ? carriage_return : end;
        while (last > start && g_ascii_isspace(last[-1]))
            last--;
        reader(context, (Cursor){.at = start, .end = last});
        start = carriage_return ? carriage_return + 1 : end;
    }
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
        const uint8_t *line = buffer, *end = buffer + held + size;
        for (const uint8_t *newline; (newline = memchr(line, '\n', end - line)); line = newline + 1)
            hand_over(line, newline, reader, context);
        const uint8_t *carriage_return = memrchr(line, '\r', end - line);
        if (carriage_return) {
            hand_over(line, carriage_return, reader, context);
            line = carriage_return + 1;
        }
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
    hand_over(buffer, buffer + held, reader, context);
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

bool line_take_hex(Cursor *line, uint64_t *number)
{
    skip_blanks(line);
    if (cursor_left(line) >= 2 && line->at[0] == '0' && (line->at[1] == 'x' || line->at[1] == 'X'))
        cursor_take(line, 2);

    const size_t left = cursor_left(line);
    uint64_t value = 0;
    size_t digits = 0;
    /* Without a branch on the kind of digit, which cannot be predicted: letters have bit 6 set. */
    for (; digits < left && g_ascii_isxdigit(line->at[digits]); digits++)
        value = value << 4 | ((line->at[digits] & 15) + 9 * (line->at[digits] >> 6));
    cursor_take(line, digits);
    *number = value;
    return digits && digits <= 16 && skip_blanks(line);
}

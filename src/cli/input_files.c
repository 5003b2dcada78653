#include "cli/input_files.h"

#include "base/ending.h"
#include "base/error.h"
#include "base/interner.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

/* Where the first list in braces, such as {a,b{c,d}}, has its opening brace, its commas and its closing one.
 * Empty if there is no such list. */
static GArray *find_alternatives(const char *pattern)
{
    GArray *marks = g_array_new(FALSE, FALSE, sizeof(int));
    for (int at = 0, depth = 0; pattern[at]; at++) {
        const char sign = pattern[at];
        at += sign == '\\' && pattern[at + 1];
        depth += sign == '{';
        if (depth == 1 && strchr("{,}", sign))
            g_array_append_val(marks, at);
        if (sign == '}' && depth && !--depth)
            return marks;
    }
    return g_array_set_size(marks, 0);
}

/* A folder that may not be read has no matches, as in a shell. */
static int on_unread_folder(const char *path, int number)
{
    end_if_out_of_files(number, path);
    return 0;
}

/* Only glibc's glob() knows braces. */
static void expand(GPtrArray *paths, const char *pattern)
{
    g_autoptr(GArray) marks = find_alternatives(pattern);
    const int *at = (const int *)marks->data;
    for (size_t i = 1; i < marks->len; i++) {
        g_autofree char *one = g_strdup_printf("%.*s%.*s%s", at[0], pattern, at[i] - at[i - 1] - 1,
                                               pattern + at[i - 1] + 1, pattern + at[marks->len - 1] + 1);
        expand(paths, one);
    }
    if (marks->len)
        return;
    glob_t found = {0};
    if (glob(pattern, GLOB_NOSORT | GLOB_TILDE, on_unread_folder, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            g_ptr_array_add(paths, g_strdup(found.gl_pathv[i]));
    globfree(&found);
}

static bool add_matches(GPtrArray *paths, const char *argument, GError **error)
{
    struct stat status;
    if (!strpbrk(argument, "*?[{") || lstat(argument, &status) == 0) {
        g_ptr_array_add(paths, g_strdup(argument));
        return true;
    }
    const size_t before = paths->len;
    expand(paths, argument);
    return paths->len > before ||
           fail(error, "no file matches %s; check the pattern and the current folder", argument);
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* A folder is the same recording as the file named data in it. */
static bool identify(const char *path, struct stat *status)
{
    if (g_str_equal(path, "-"))
        return fstat(STDIN_FILENO, status) == 0;
    g_autofree char *within = g_build_filename(path, "data", NULL);
    return stat(within, status) == 0 || stat(path, status) == 0;
}

GPtrArray *input_files_find(const char *const *arguments, size_t count, GPtrArray *notes, GError **error)
{
    g_autoptr(GPtrArray) named = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++)
        if (!add_matches(named, arguments[i], error))
            return NULL;
    g_ptr_array_sort(named, compare_paths);

    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_auto(Interner) files = interner_new(2, 0);
    const char *repeated = NULL;
    for (size_t i = 0; i < named->len; i++) {
        struct stat status;
        const uint32_t known = files.count;
        if (!identify(named->pdata[i], &status) ||
            intern(&files, (uint64_t[]){status.st_dev, status.st_ino}, 2) == known)
            g_ptr_array_add(paths, g_strdup(named->pdata[i]));
        else if (!repeated)
            repeated = named->pdata[i];
    }
    if (repeated)
        g_ptr_array_add(notes,
                        g_strdup_printf("%s was named more than once; each file counts once", repeated));
    return paths;
}

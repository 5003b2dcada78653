#include "stage.h"

#include "cli/commands.h"

#include <fcntl.h>
#include <unistd.h>

static const struct {
    const char *name;
    bool (*run)(char **arguments, GError **error);
} commands[] = {
    {"report", run_report}, {"annotate", run_annotate}, {"diff", run_diff},       {"script", run_script},
    {"export", run_export}, {"info", run_info},         {"archive", run_archive},
};

GString *stage_read(const char *path)
{
    g_autofree char *contents = NULL;
    size_t size;
    if (!g_file_get_contents(path, &contents, &size, NULL))
        g_error("cannot read %s", path);
    return g_string_new_len(contents, size);
}

/* Over the old contents: a file that is emptied or replaced goes to the disk each time. */
void stage_write(const char *path, Bytes contents)
{
    const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (write(file, contents.data, contents.size) != (ssize_t)contents.size || ftruncate(file, contents.size))
        g_error("cannot write %s", path);
    close(file);
}

void stage_write_within(const char *path, unsigned slot, Bytes part)
{
    g_autoptr(GString) whole = stage_read("template"), slots = stage_read("slots");
    const uint64_t entry[] = {whole->len, part.size};
    uint64_t place;
    memcpy(&place, slots->str + slot * sizeof place % slots->len, sizeof place);
    memcpy(whole->str + place, entry, sizeof entry);
    g_string_append_len(whole, (const char *)part.data, part.size);
    stage_write(path, (Bytes){(const uint8_t *)whole->str, whole->len});
}

void stage_run(unsigned line, char **more)
{
    g_autoptr(GString) text = stage_read("commands");
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    g_auto(GStrv) words = g_strsplit(lines[line % g_strv_length(lines)], " ", -1);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    for (char **word = words + 1; *word; word++)
        g_ptr_array_add(arguments, *word);
    for (; more && *more; more++)
        g_ptr_array_add(arguments, *more);
    g_ptr_array_add(arguments, NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (!g_str_equal(words[0], commands[i].name))
            continue;
        g_autoptr(GError) error = NULL;
        if (commands[i].run((char **)arguments->pdata, &error) == (error != NULL))
            g_error("a command must have either a result or an error");
        if (error)
            g_printerr("refused: %s\n", error->message);
        return;
    }
    g_error("there is no command %s", words[0]);
}

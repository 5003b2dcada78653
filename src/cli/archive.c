#include "cli/commands.h"

#include "base/text.h"
#include "binary/sources.h"
#include "cli/input.h"
#include "profile/naming.h"
#include "record/pack.h"
#include "text/messages.h"
#include "text/progress_bar.h"

#include <unistd.h>

static const Option archive_options[] = {
    {"output", 'o', OPTION_TEXT, 0, "FILE", "where to write (default: the recording's name and .tar.zst)"},
    {0},
};

static char *default_path(const Input *input)
{
    const bool is_stream = g_str_equal(input->path, "-") ||
                           !g_file_test(input->path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR);
    g_autofree char *whole = g_canonicalize_filename(is_stream ? "perf.data" : input->path, NULL);
    g_autofree char *name = g_path_get_basename(whole);
    return g_strconcat(name, ".tar.zst", NULL);
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static bool check_path(const char *path, const Input *input, const GArray *files, GError **error)
{
    if (g_str_equal(path, "-"))
        return !isatty(STDOUT_FILENO) ||
               fail(error, "an archive is not for a terminal; give --output a file");
    if (recording_has_file(input->profile->recording, path) || is_same_file(path, input->path))
        return fail(error, "%s is the recording itself; give --output another name", path);
    for (size_t i = 0; i < files->len; i++)
        if (is_same_file(path, g_array_index(files, PackedFile, i).source))
            return fail(error, "%s is one of the files to be packed; give --output another name", path);
    return true;
}

static bool write_listing(const char *path, const GArray *files, GError **error)
{
    g_autoptr(Output) output = output_open(NULL, error);
    for (size_t i = 0; i < files->len; i++) {
        const PackedFile *file = &g_array_index(files, PackedFile, i);
        g_string_append_printf(output->text, "%12zu  ", file->bytes.size);
        text_append_printable(output->text, file->source);
        g_string_append_c(output->text, '\n');
    }
    g_string_append(output->text, "Wrote ");
    text_append_printable(output->text, path);
    g_string_append(output->text, ", which any hotlens command opens with -i.\n");
    return output_finish(output, error);
}

/* Which dwz and split DWARF files are needed, and whether they match, shows only by using them. */
static void use_debug_files(const Input *input)
{
    const Profile *profile = input->profile;
    g_autofree SourceRequest *requests = g_new0(SourceRequest, profile->location_count);
    for (uint32_t i = 0; i < profile->location_count; i++) {
        requests[i].binary = profile->locations[i].object->binary;
        requests[i].address = profile->locations[i].address;
    }
    ProgressBar bar;
    const Progress progress = progress_bar_start(&bar);
    sources_find(requests, profile->location_count, input->jobs, &progress);
    progress_bar_stop(&bar);
}

static void warn_of_stack_dumps(const Profile *profile)
{
    uint64_t fields = 0;
    for (uint32_t i = 0; i < profile->event_count; i++)
        fields |= profile->events[i].fields;
    if (fields & PERF_SAMPLE_STACK_USER)
        print_message(
            "the stack dumps in this archive hold the program's memory, which may include passwords and "
            "keys; share it with care");
}

bool run_archive(char **arguments, GError **error)
{
    const char *given_path = NULL;
    g_auto(Input) input = {.only_one = "archive"};
    const CommandSyntax syntax = {
        .usage = "archive [OPTIONS]",
        .summary =
            "Packs a recording with its binaries, debug files and JIT maps, for -i on another machine.",
        .tables = (const OptionTable[]){{archive_options, (void *)&given_path}, {input_options, &input}, {0}},
    };
    const ParseResult parsed = input_parse(&input, &syntax, arguments, NULL, error);
    if (parsed != PARSED)
        return parsed == PARSED_HELP;
    if (!input_load(&input, &(LoadNeeds){.stacks = true}, error))
        return false;
    use_debug_files(&input);
    g_autofree char *path = given_path ? g_strdup(given_path) : default_path(&input);
    g_autoptr(GPtrArray) binaries = binaries_in_use(input.profile);
    g_autoptr(GArray) files = pack_list(input.profile->recording, binaries, error);
    if (!files || !check_path(path, &input, files, error))
        return false;

    ProgressBar bar;
    const Progress progress = progress_bar_start(&bar);
    const bool written = pack_write(path, files, input.jobs, &progress, error);
    progress_bar_stop(&bar);
    if (!written)
        return false;
    warn_of_stack_dumps(input.profile);
    return input.quiet || g_str_equal(path, "-") || write_listing(path, files, error);
}

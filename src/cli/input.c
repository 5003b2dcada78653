#include "cli/input.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "cli/input_files.h"
#include "perfdata/combined.h"
#include "profile/load.h"
#include "query/trust.h"
#include "text/messages.h"
#include "text/progress_bar.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

const Option input_options[] = {
    {"input", 'i', OPTION_TEXT_LIST, offsetof(Input, paths), "FILE",
     "the recording (default: perf.data), or - for a pipe; several, or a 'pattern*', merge"},
    {"force", 'f', OPTION_FLAG, offsetof(Input, force), NULL,
     "read a recording that belongs to another user"},
    {"symfs", 0, OPTION_TEXT, offsetof(Input, search.symfs), "DIR",
     "look for binaries under DIR, as if it were /; with DIR,flat by name"},
    {"search-path", 0, OPTION_TEXT_LIST, offsetof(Input, search.folders), "DIR",
     "also look for binaries, debug files and sources anywhere under DIR"},
    {"prefix", 0, OPTION_TEXT, offsetof(Input, search.source_prefix), "DIR",
     "put DIR before the paths of source files"},
    {"prefix-strip", 0, OPTION_COUNT, offsetof(Input, search.source_prefix_strip), "N",
     "with --prefix, first take N folders off those paths"},
    {"generated-lines", 0, OPTION_FLAG, offsetof(Input, search.keeps_generated_lines), NULL,
     "show the lines of the C that COBOL was compiled to"},
    {"kallsyms", 0, OPTION_TEXT, offsetof(Input, search.kallsyms), "FILE",
     "a copy of the recorded kernel's /proc/kallsyms"},
    {"vmlinux", 'k', OPTION_TEXT, offsetof(Input, search.vmlinux), "FILE", "the recorded kernel's ELF file"},
    {"ignore-vmlinux", 0, OPTION_FLAG, offsetof(Input, search.ignores_vmlinux), NULL,
     "use no vmlinux, even if there is one"},
    {"buildid-dir", 0, OPTION_TEXT, offsetof(Input, search.cache), "DIR",
     "where perf keeps its copies of binaries (default: ~/.debug)"},
    {"demangle", 0, OPTION_SWITCH, offsetof(Input, demangle), NULL,
     "show C++, Rust and D names as written (default)"},
    {"collapse-templates", 0, OPTION_FLAG, offsetof(Input, collapses_templates), NULL,
     "leave out the arguments of C++ templates and Rust generics"},
    {"inline", 0, OPTION_SWITCH, offsetof(Input, inlines), NULL,
     "show inlined functions as frames (default)"},
    {"verbose", 'v', OPTION_FLAG, offsetof(Input, verbose), NULL, "show the parameters of C++ functions"},
    {"quiet", 'q', OPTION_FLAG, offsetof(Input, quiet), NULL, "print no titles or comments"},
    {"pager", 0, OPTION_SWITCH, offsetof(Input, terminal.pages), NULL,
     "on a terminal, show text through a pager (default)"},
    {"jobs", 0, OPTION_COUNT, offsetof(Input, jobs), "N", "use N threads (default: one for each processor)"},
    {0},
};

static bool configure(Input *input, const CommandSyntax *syntax, GError **error)
{
    g_autofree char *pager_key =
        g_strdup_printf("pager.%.*s", (int)strcspn(syntax->usage, " "), syntax->usage);
    const Setting rows[] = {
        {pager_key, setting_switch, offsetof(Input, terminal.pages)},
        {"buildid.dir", setting_text, offsetof(Input, search.cache)},
        {0},
    };
    const SettingTable tables[] = {{rows, input}, {terminal_settings, &input->terminal}, {0}};
    if (!config_load(&input->config, error) || !config_apply(&input->config, tables, error))
        return false;
    const char *cache = g_getenv("PERF_BUILDID_DIR");
    if (cache && *cache)
        input->search.cache = cache;
    return config_apply(&input->config, syntax->settings, error);
}

static const char *keep_path(Input *input, char *path)
{
    g_ptr_array_add(input->made_paths, path);
    return path;
}

/* No shell has seen a ~ in the configuration. --symfs may end in a layout. */
static void settle_paths(Input *input)
{
    BinarySearch *search = &input->search;
    input->made_paths = g_ptr_array_new_with_free_func(g_free);
    if (search->cache && g_str_has_prefix(search->cache, "~/"))
        search->cache = keep_path(input, g_build_filename(g_get_home_dir(), search->cache + 1, NULL));
    if (search->cache && !*search->cache)
        search->cache = NULL;

    const char *layout = search->symfs ? strrchr(search->symfs, ',') : NULL;
    if (!layout || !(g_str_equal(layout, ",flat") || g_str_equal(layout, ",hierarchy")))
        return;
    search->symfs = keep_path(input, g_strndup(search->symfs, layout - search->symfs));
    if (g_str_equal(layout, ",flat")) {
        search->folders = search->folders ? search->folders : g_ptr_array_new();
        g_ptr_array_add(search->folders, (void *)search->symfs);
    }
}

ParseResult input_parse(Input *input, const CommandSyntax *syntax, char **arguments, GPtrArray *operands,
                        GError **error)
{
    g_autoptr(GError) fault = NULL; /* kept back, so that --help works regardless */
    configure(input, syntax, &fault);
    const ParseResult parsed = options_parse(syntax, arguments, operands, error);
    if (parsed != PARSED)
        return parsed;
    if (fault) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return PARSE_FAILED;
    }
    input->jobs = memory_affordable_jobs(MIN(input->jobs ? input->jobs : parallel_processors(), MAX_JOBS));
    settle_paths(input);
    return terminal_check(&input->terminal, error) ? PARSED : PARSE_FAILED;
}

static bool check_path(const char *option, const char *path, GFileTest kind, GError **error)
{
    return !path || g_file_test(path, kind) ||
           fail(error, "%s needs a %s, and %s is none", option,
                kind == G_FILE_TEST_IS_DIR ? "folder" : "file", path);
}

static bool check_search(const BinarySearch *search, GError **error)
{
    if (search->source_prefix_strip && !search->source_prefix)
        return fail(error, "--prefix-strip needs --prefix, the folder to put in place of what is stripped");
    if (!check_path("--symfs", search->symfs, G_FILE_TEST_IS_DIR, error) ||
        !check_path("--prefix", search->source_prefix, G_FILE_TEST_IS_DIR, error))
        return false;
    for (size_t i = 0; search->folders && i < search->folders->len; i++)
        if (!check_path("--search-path", search->folders->pdata[i], G_FILE_TEST_IS_DIR, error))
            return false;
    return check_path("--kallsyms", search->kallsyms, G_FILE_TEST_IS_REGULAR, error) &&
           check_path("--vmlinux", search->vmlinux, G_FILE_TEST_IS_REGULAR, error);
}

/* As in `perf record -o - | hotlens`. A pipe that closes with nothing in it was not meant for us. */
static bool recording_is_piped(void)
{
    struct stat status;
    struct pollfd pipe = {.fd = STDIN_FILENO, .events = POLLIN};
    return fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode) && poll(&pipe, 1, -1) == 1 &&
           pipe.revents & POLLIN;
}

typedef struct {
    const Input *input;
    GPtrArray *parts;
    GError **errors;
} Opening;

/* An archive's scratch folder means nothing to the user. */
static Recording *open_file(const Input *input, size_t index, RecordingDepth depth, const Progress *progress,
                            GError **error)
{
    const Unpacked *archive = &input->archives[index];
    const char *path = input->files->pdata[index];
    const unsigned jobs = MAX(input->jobs / input->files->len, 1); /* files are opened side by side */
    Recording *recording = recording_open(archive->folder ? archive->recording : path, input->force, depth,
                                          jobs, progress, error);
    unpacked_reword(archive, path, recording ? &recording->name : &(*error)->message);
    return recording;
}

static void open_part(void *context, size_t index, unsigned worker)
{
    const Opening *opening = context;
    const Input *input = opening->input;
    Recording *part =
        open_file(input, index, MAX(input->depth, DEPTH_PART), &(Progress){0}, &opening->errors[index]);
    if (part)
        part->symfs = input->archives[index].symfs;
    opening->parts->pdata[index] = part;
    progress_update(&input->progress, "Opening recordings", index + 1, input->files->len);
}

static bool open_parts(Input *input, GError **error)
{
    const size_t count = input->files->len;
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)recording_free);
    g_autofree GError **errors = g_new0(GError *, count);
    g_ptr_array_set_size(parts, (int)count);
    parallel_for(input->jobs, count, open_part, &(Opening){input, parts, errors});
    bool has_samples = false;
    for (size_t i = 0; i < count; i++) {
        has_samples |= !errors[i] && recording_check_samples(parts->pdata[i], NULL);
        if (errors[i] && !*error)
            *error = g_steal_pointer(&errors[i]);
        g_clear_error(&errors[i]);
    }
    if (*error ||
        (input->depth == DEPTH_SAMPLES && !has_samples && !recording_check_samples(parts->pdata[0], error)))
        return false;
    input->recording = recording_combine(g_steal_pointer(&parts));
    return true;
}

static bool open_recording(Input *input, const Progress *progress, GError **error)
{
    const char *scratch = NULL;
    input->archives = g_new0(Unpacked, input->files->len);
    for (size_t i = 0; i < input->files->len; i++) {
        input->archives[i].within = scratch;
        if (!unpack_if_archive(&input->archives[i], input->files->pdata[i], input->force, progress, error))
            return false;
        scratch = scratch ? scratch : input->archives[i].folder;
    }
    if (input->files->len > 1)
        return open_parts(input, error);
    /* An archive is a recording and a --symfs folder. */
    if (scratch && input->search.symfs)
        return fail(error, "%s is an archive, which takes the place of --symfs; add files with --search-path",
                    input->path);
    if (scratch)
        input->search.symfs = input->archives->symfs;
    input->recording = open_file(input, 0, input->depth, progress, error);
    return input->recording;
}

static bool find_files(Input *input, GError **error)
{
    const bool has_paths = input->paths && input->paths->len;
    if (!has_paths && !input->path)
        input->path = recording_is_piped() ? "-" : "perf.data";
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    input->files = input_files_find(has_paths ? (const char **)input->paths->pdata : &input->path,
                                    has_paths ? input->paths->len : 1, notes, error);
    if (!input->files)
        return false;
    input->path = input->files->pdata[0];
    if (input->only_one && input->files->len > 1)
        return fail_usage(error, "%s reads one recording, and was given %u; run it once for each",
                          input->only_one, input->files->len);
    print_messages(notes);
    return true;
}

void input_reword(const Input *input, GPtrArray *warnings)
{
    for (size_t file = 0; input->archives && file < input->files->len; file++)
        for (size_t i = 0; i < warnings->len; i++)
            unpacked_reword(&input->archives[file], input->files->pdata[file], (char **)&warnings->pdata[i]);
}

void input_warn(const Input *input)
{
    g_auto(Trust) trust = trust_assess(input->profile, TRUST_BRIEF);
    if (input->ignores_symbols)
        g_array_set_size(trust.shortfalls[SHORTFALL_UNNAMED].causes, 0);
    g_autoptr(GPtrArray) warnings = trust_warnings(&trust);
    print_messages(warnings);
}

bool input_prepare(Input *input, GError **error)
{
    return check_search(&input->search, error);
}

bool input_open(Input *input, GError **error)
{
    if (!input_prepare(input, error) || !find_files(input, error))
        return false;

    input->progress = progress_bar_start(&input->bar);
    g_autoptr(GError) failure = NULL;
    open_recording(input, &input->progress, &failure);
    progress_bar_stop(&input->bar);
    if (g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_NOENT))
        return fail(error, "%s; make a recording with `perf record`, or name one %s", failure->message,
                    input->how_to_name ? input->how_to_name : "with -i");
    return !failure || fail(error, "%s", failure->message);
}

void input_open_binaries(Input *input)
{
    if (!input->binaries)
        input->binaries = binary_store_new(&input->search);
    binary_store_set_progress(input->binaries, input->progress);
}

bool input_load(Input *input, const LoadNeeds *needs, GError **error)
{
    if (!input->recording && !input_open(input, error))
        return false;
    input_open_binaries(input);
    input->profile =
        profile_load(input->recording, &(LoadOptions){*needs, input->jobs, input->progress, input->function},
                     input->binaries, error);
    progress_bar_stop(&input->bar);
    if (!input->profile)
        return false;
    input_reword(input, input->profile->warnings);
    if (!input->omits_warnings)
        input_warn(input);
    return true;
}

bool input_select(Input *input, FrameOptions frames, const Filter *filter, GError **error)
{
    frames.inlines &= input->inlines != SWITCH_OFF;
    frames.jobs = input->jobs;
    frames.progress = input->progress;
    input->frames = frame_set_new(input->profile, &frames);
    progress_bar_stop(&input->bar);
    print_messages(input->frames->warnings);
    input->selection = selection_new(input->frames, filter, error);
    if (input->selection)
        print_messages(input->selection->warnings);
    return input->selection;
}

bool input_select_samples(Input *input, LoadNeeds needs, bool inlines, Filter filter, GError **error)
{
    filter.is_relative = true;
    return input_select_stacks(input, needs, inlines, filter, error);
}

bool input_select_stacks(Input *input, LoadNeeds needs, bool inlines, Filter filter, GError **error)
{
    needs.stacks = filter.keeps_self_costs = true;
    return input_open(input, error) && filter_add_needs(&filter, input->recording, &needs, error) &&
           input_load(input, &needs, error) &&
           input_select(input,
                        (FrameOptions){.inlines = inlines || filter_needs_inlines(&filter),
                                       .lines = input->keeps_lines,
                                       .full_paths = input->keeps_lines},
                        &filter, error);
}

NameStyle input_name_style(const Input *input)
{
    if (input->demangle == SWITCH_OFF)
        return NAMES_RAW;
    return (input->verbose ? NAMES_WITH_PARAMETERS : NAMES_DEMANGLED) |
           (input->collapses_templates ? NAMES_COLLAPSED : 0);
}

void input_clear(Input *input)
{
    g_clear_pointer(&input->selection, selection_free);
    g_clear_pointer(&input->frames, frame_set_free);
    g_clear_pointer(&input->profile, profile_free);
    g_clear_pointer(&input->recording, recording_free);
    g_clear_pointer(&input->binaries, binary_store_free);
    g_clear_pointer(&input->search.folders, g_ptr_array_unref);
    g_clear_pointer(&input->made_paths, g_ptr_array_unref);
    config_clear(&input->config);
    for (size_t i = 0; input->archives && i < input->files->len; i++)
        unpacked_clear(&input->archives[i]);
    g_clear_pointer(&input->archives, g_free);
    g_clear_pointer(&input->files, g_ptr_array_unref);
    g_clear_pointer(&input->paths, g_ptr_array_unref);
}

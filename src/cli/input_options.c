/* The options of cli/input.h: what they are, how the configuration sets them, and whether they make sense. */
#include "cli/input.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"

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

bool input_prepare(Input *input, GError **error)
{
    return check_search(&input->search, error);
}

NameStyle input_name_style(const Input *input)
{
    if (input->demangle == SWITCH_OFF)
        return NAMES_RAW;
    return (input->verbose ? NAMES_WITH_PARAMETERS : NAMES_DEMANGLED) |
           (input->collapses_templates ? NAMES_COLLAPSED : 0);
}

#include "cli/input.h"

#include "base/error.h"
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
    needs.stacks = true;
    return input_open(input, error) && filter_add_needs(&filter, input->recording, &needs, error) &&
           input_load(input, &needs, error) &&
           input_select(input,
                        (FrameOptions){.inlines = inlines || filter_needs_inlines(&filter),
                                       .lines = input->keeps_lines,
                                       .full_paths = input->keeps_lines},
                        &filter, error);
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

#include "query/explorer.h"

#include "profile/load.h"
#include "query/coarse.h"
#include "query/time_ranges.h"

#define COMMON_COLUMNS                                                                                       \
    (COLUMN_BIT(COLUMN_COMM) | COLUMN_BIT(COLUMN_PID) | COLUMN_BIT(COLUMN_TID) |                             \
     COLUMN_BIT(COLUMN_LAST_COMM) | COLUMN_BIT(COLUMN_PROCESS_COMM) | COLUMN_BIT(COLUMN_CPU))

struct LoadedProfile {
    Profile *profile;
    LoadNeeds needs;
    char *payload_keys;         /* the keys that its payloads were cut for, or NULL */
    FrameSet *frames[2][2];     /* by whether they have inlines, and lines; each made on first use */
    Profile *coarse[GRAINS][2]; /* with its frames, by whether they have inlines; likewise */
    FrameSet *coarse_frames[GRAINS][2];
};

static void loaded_clear(void *pointer)
{
    LoadedProfile *loaded = pointer;
    for (size_t i = 0; i < 4; i++)
        frame_set_free(loaded->frames[i / 2][i % 2]);
    for (size_t i = 0; i < 2 * GRAINS; i++) {
        frame_set_free(loaded->coarse_frames[i / 2][i % 2]);
        coarse_profile_free(loaded->coarse[i / 2][i % 2]);
    }
    profile_free(loaded->profile);
    g_free(loaded->payload_keys);
}

static void loaded_release(LoadedProfile *loaded)
{
    if (loaded)
        g_rc_box_release_full(loaded, loaded_clear);
}

static bool covers(const LoadedProfile *loaded, const LoadNeeds *needs, const char *keys)
{
    const LoadNeeds *has = &loaded->needs;
    return !(needs->columns & ~has->columns) && has->stacks >= needs->stacks &&
           has->blocks >= needs->blocks && has->moments >= needs->moments &&
           has->counting == needs->counting && has->branch_history == needs->branch_history &&
           (!needs->time_quantum || has->time_quantum == needs->time_quantum) &&
           (!needs->payloads || g_strcmp0(loaded->payload_keys, keys) == 0);
}

static bool has_stacks(const Explorer *explorer)
{
    return event_list_fields(&explorer->recording->header.events) & STACK_FIELDS;
}

static bool load(Explorer *explorer, LoadNeeds needs, const QueryOptions *options, GError **error)
{
    g_autofree char *keys = g_strjoin(" ", options->sort ? options->sort : "", options->fields, NULL);
    const bool is_current = explorer->loaded && explorer->loaded->profile->recording == explorer->recording;
    if (is_current && covers(explorer->loaded, &needs, keys))
        return true;
    if (is_current || needs.moments || (needs.stacks && has_stacks(explorer)))
        needs.columns |= COMMON_COLUMNS;
    if (is_current) {
        needs.moments |= explorer->loaded->needs.moments;
        needs.stacks |= explorer->loaded->needs.stacks && needs.counting != COUNT_BRANCHES;
    }
    const LoadOptions how = {.needs = needs, .jobs = explorer->jobs, .progress = explorer->progress};
    Profile *profile = profile_load(explorer->recording, &how, explorer->binaries, error);
    if (!profile)
        return false;
    loaded_release(explorer->loaded);
    explorer->loaded = g_rc_box_new0(LoadedProfile);
    *explorer->loaded =
        (LoadedProfile){profile, needs, .payload_keys = needs.payloads ? g_steal_pointer(&keys) : NULL};
    return true;
}

static const FrameSet *frames_for(const Explorer *explorer, FrameOptions options)
{
    /* Inlines come with their lines. */
    FrameSet **frames = &explorer->loaded->frames[options.inlines][options.lines || options.inlines];
    options.jobs = explorer->jobs;
    options.progress = explorer->progress;
    if (!*frames)
        *frames = frame_set_new(explorer->loaded->profile, &options);
    return *frames;
}

static const FrameSet *frames_of_grain(const Explorer *explorer, FrameOptions options, Grain grain)
{
    if (grain == GRAIN_EXACT)
        return frames_for(explorer, options);
    Profile **coarse = &explorer->loaded->coarse[grain][options.inlines];
    FrameSet **frames = &explorer->loaded->coarse_frames[grain][options.inlines];
    options.jobs = explorer->jobs;
    if (!*coarse) {
        *coarse = coarse_profile_new(frames_for(explorer, options), grain);
        *frames = frame_set_new(*coarse, &options);
    }
    return *frames;
}

static const FrameSet *frames_to_select(const Explorer *explorer, const Question *question,
                                        const Query *query)
{
    FrameOptions options = query->frames;
    if (!question->for_stacks)
        return frames_of_grain(explorer, options,
                               question->by_function ? grain_for_report(query) : GRAIN_EXACT);
    /* What goes by contexts then shares the profile of the call stacks. */
    options.inlines |=
        query->options.inlines != SWITCH_OFF && explorer->loaded->needs.stacks && has_stacks(explorer);
    return frames_of_grain(explorer, options, grain_for_stacks(query));
}

static LoadNeeds join_needs(const Recording *recording, LoadNeeds needs, const LoadNeeds *also)
{
    needs.stacks |= also->stacks;
    needs.blocks |= also->blocks && event_list_fields(&recording->header.events) & PERF_SAMPLE_BRANCH_STACK;
    needs.moments |= also->moments;
    needs = time_ranges_prefer_moments(needs);
    needs.columns |= also->columns;
    return needs;
}

/* Only a report has room for the columns that it was not asked for, and their blocks are slow to load. */
static void withdraw_ipc(Query *query)
{
    if (!query->offers_ipc)
        return;
    layout_remove_key(&query->layout, ipc_key);
    layout_remove_key(&query->layout, coverage_key);
    query->offers_ipc = query->needs.blocks = false;
}

Answer *explorer_ask(Explorer *explorer, const Question *question, GError **error)
{
    g_autoptr(Answer) answer = g_rc_box_new0(Answer);
    answer->options = *question->options;
    answer->options.sort = answer->sort = g_strdup(question->options->sort);
    answer->zooms = zooms_copy(question->zooms);
    QueryOptions options = answer->options;
    zooms_apply(answer->zooms, &options.filter, &answer->parts);
    answer->query = query_new(explorer->recording, &options, error);
    if (!answer->query)
        return NULL;
    if (question->without_report)
        withdraw_ipc(answer->query);
    if (!load(explorer, join_needs(explorer->recording, answer->query->needs, &question->also), &options,
              error) ||
        !query_fit(answer->query, explorer->loaded->profile, error))
        return NULL;
    answer->loaded = g_rc_box_acquire(explorer->loaded);
    const FrameSet *frames = frames_to_select(explorer, question, answer->query);
    answer->selection =
        selection_new(frames, &answer->query->options.filter, question->may_be_empty ? &answer->lack : error);
    if (answer->lack)
        answer->selection = selection_new_empty(frames);
    if (!answer->selection)
        return NULL;
    if (!question->for_stacks && !question->without_report)
        answer->report = report_new(answer->query, answer->selection);
    return g_steal_pointer(&answer);
}

void explorer_clear(Explorer *explorer)
{
    loaded_release(g_steal_pointer(&explorer->loaded));
}

Answer *answer_share(Answer *answer)
{
    return g_rc_box_acquire(answer);
}

static void answer_clear(void *pointer)
{
    Answer *answer = pointer;
    report_free(answer->report);
    selection_free(answer->selection);
    query_free(answer->query);
    loaded_release(answer->loaded);
    filter_parts_clear(&answer->parts);
    g_array_unref(answer->zooms);
    g_clear_error(&answer->lack);
    g_free(answer->sort);
}

void answer_free(Answer *answer)
{
    if (answer)
        g_rc_box_release_full(answer, answer_clear);
}

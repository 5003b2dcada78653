/* The options, and the steps, that every command which reads a recording shares. */
#pragma once

#include "binary/demangle.h"
#include "cli/terminal.h"
#include "perfdata/recording.h"
#include "query/selection.h"
#include "record/unpack.h"
#include "text/progress_bar.h"

typedef struct {
    GPtrArray *paths; /* every -i, or NULL. They may be patterns */
    const char *path; /* serves where there are none; once open, the first file */
    BinarySearch search;
    unsigned jobs;
    Switch demangle, inlines;
    bool force, quiet, verbose, collapses_templates;
    Terminal terminal;
    RecordingDepth depth;
    const char *function;    /* one whose lines will be asked for, or NULL */
    bool keeps_lines;        /* `input_select_stacks` gives frames their lines, and files their full paths */
    bool omits_warnings;     /* for a command that shows them later, or in its own way */
    bool ignores_symbols;    /* the result does not depend on them, so their lack misleads nobody */
    const char *how_to_name; /* a recording, for a command that has no -i; else NULL */

    Config config;
    GPtrArray *made_paths; /* those in `search` that are not as they were given */
    ProgressBar bar;
    Progress progress;
    GPtrArray *files;     /* what the paths name */
    Unpacked *archives;   /* one for each of those */
    const char *only_one; /* the name of a command that cannot merge recordings, or NULL */
    Recording *recording;
    BinaryStore *binaries;
    Profile *profile;
    FrameSet *frames;
    Selection *selection;
} Input;

extern const Option input_options[];
enum { FILE_OPTIONS = 2 }; /* the first of those, which choose the recording */

/* Applies the configuration, and then the command line, as `options_parse` does. */
ParseResult input_parse(Input *input, const CommandSyntax *syntax, char **arguments, GPtrArray *operands,
                        GError **error);

/* The three steps, in order. Each fills in its part of `input`, showing progress and printing its warnings.
 */
bool input_open(Input *input, GError **error);
bool input_load(Input *input, const LoadNeeds *needs, GError **error); /* opens it too, if need be */
bool input_select(Input *input, FrameOptions frames, const Filter *filter, GError **error);

/* In place of `input_open`, for a command that makes its own recordings. */
bool input_prepare(Input *input, GError **error);

/* For a command that loads profiles itself, after `input_open`. */
void input_open_binaries(Input *input);

/* All three steps, for a command that looks at whole stacks. It has no rows for --dsos and --symbols to
 * choose, so they choose samples. */
bool input_select_samples(Input *input, LoadNeeds needs, bool inlines, Filter filter, GError **error);

/* The same for a command that does have rows. */
bool input_select_stacks(Input *input, LoadNeeds needs, bool inlines, Filter filter, GError **error);

/* Makes a profile's warnings name an archive, and not the scratch folder that it was unpacked in. */
void input_reword(const Input *input, GPtrArray *warnings);

/* Prints what would mislead. --quiet does not hide that a result is wrong or partial. */
void input_warn(const Input *input);

NameStyle input_name_style(const Input *input);

/* Start with `g_auto(Input) input = {0}`. */
void input_clear(Input *input);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Input, input_clear)

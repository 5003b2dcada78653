/* The options, and the steps, that every command which reads a recording shares. */
#pragma once

#include "binary/demangle.h"
#include "cli/options.h"
#include "query/frames.h"
#include "record/unpack.h"

typedef struct {
    const char *path;
    BinarySearch search;
    unsigned jobs;
    Switch demangle, inlines;
    bool force, quiet, verbose;
    bool omits_warnings; /* for a command that shows them later, or in its own way */

    Unpacked archive;
    BinaryStore *binaries;
    Profile *profile;
} Input;

extern const Option input_options[];

/* Fills in `input->profile`, showing progress and printing its warnings. `columns` is a set of COLUMN_BITs.
 * Without `stacks`, each row has only the frame that was sampled. */
bool input_load(Input *input, uint64_t columns, bool stacks, GError **error);

/* Prints what would mislead. --quiet does not hide that a result is wrong or partial. */
void input_warn(const Input *input);

/* The frames of the loaded profile, showing progress. --no-inline overrides `wanted.inlines`. */
FrameSet *input_frames(const Input *input, FrameOptions wanted);

NameStyle input_name_style(const Input *input);

/* Start with `g_auto(Input) input = {0}`. */
void input_clear(Input *input);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Input, input_clear)

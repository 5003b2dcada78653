/* The options of report that show what a recording holds, in place of its costs or before them. */
#pragma once

#include "cli/input.h"

typedef struct {
    bool header, header_only, is_extended;
    bool statistics, skips_empty;
    bool tasks, mappings;
} Contents;

extern const Option contents_options[];
extern const Setting contents_settings[];

/* Whether they take the place of the report. */
bool contents_stand_alone(const Contents *contents);

/* How much of the recording `input_open` must find. */
RecordingDepth contents_depth(const Contents *contents);

/* Writes nothing if nothing was asked for. */
void contents_write(Output *output, const Contents *contents, const Input *input);

/* The stage is the current folder, as fuzz/stages.py laid it out:
 *
 *     commands    a command line on each line
 *     template    a file with tables of (offset, size), to put an input into; `slots` says where they are
 *     root/       what the recordings name, so that nothing of the real machine is read
 *
 * A stage that lacks a file ends the program. */
#pragma once

#include "base/cursor.h"

#include <glib.h>

GString *stage_read(const char *path);
void stage_write(const char *path, Bytes contents);

/* Writes the template with `part` at its end, and the chosen slot pointing there. */
void stage_write_within(const char *path, unsigned slot, Bytes part);

/* Runs the chosen line of `commands`, with `more` words, if not NULL, behind it. */
void stage_run(unsigned line, char **more);

/* Ends the process at once, with one line and status 1.
 *
 * This is for the faults that no caller could be handed as a value, or that one would take for a missing
 * file: a mapped file has changed, or no file can be opened. Temporary files and child processes need nothing
 * here, since their sweepers see to them however the process ends. */
#pragma once

#include <glib.h>

/* Says how to give the terminal back, for as long as a screen or a pager has it. NULL for no need. It may be
 * called in a signal handler, on any thread. */
typedef void Handover(void *context);
void ending_set_handover(Handover *handover, void *context);

/* For a process that is about to die. A second thread to come here waits for that. */
void ending_hand_over(void);

/* Prints "hotlens: " and the two texts, which must be printable. It allocates nothing. */
G_NORETURN void end_at_once(const char *subject, const char *predicate);

/* For after a failure to open `name`: ends if the errno value `number` says that too many files are open. */
void end_if_out_of_files(int number, const char *name);

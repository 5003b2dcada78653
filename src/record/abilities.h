/* What this perf can record on this kernel, for this user.
 *
 * Versions and sysctls tell only part of that: perf may be built without zstd, or have capabilities of its
 * own. So perf records a command that ends at once, and the recording shows what it settled on. */
#pragma once

#include "base/error.h"

typedef enum { EXTRA_BUILD_IDS, EXTRA_COMPRESSION, EXTRA_BUFFER, EXTRA_CLOCK, EXTRAS } Extra;

typedef struct {
    char *program;
    char *extras[EXTRAS]; /* the option for each, or NULL where it does not work */
    bool has_counters, sees_kernel;
} Abilities;

/* Fails, with the way out, if nothing can be recorded. Start with `g_auto(Abilities) abilities = {0}`. */
bool abilities_find(Abilities *abilities, GError **error);
void abilities_clear(Abilities *abilities);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Abilities, abilities_clear)

/* Sets the error for a perf that ended without a recording, having printed `messages`. */
void explain_refusal(const char *messages, GError **error);

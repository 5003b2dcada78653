/* The debuginfod servers that $DEBUGINFOD_URLS names. Their client library is loaded on first use, since it
 * would bring curl and TLS into every start. Thread-safe: one file is fetched at a time. */
#pragma once

#include "base/build_id.h"
#include "base/progress.h"

#include <glib.h>

typedef struct Servers Servers;
typedef enum { SERVED_CODE, SERVED_DEBUG, SERVED_SOURCE } ServedKind;

Servers *servers_new(void);
void servers_free(Servers *servers);
void servers_set_progress(Servers *servers, Progress progress);

/* The path of the file in the client's cache, or NULL. `error` is set if the servers cannot be asked; then
 * they are not tried again. */
char *servers_fetch(Servers *servers, ServedKind kind, const BuildId *id, GError **error);

/* The same for a source file. There may be hundreds, so all of them together get the time of one time-out. */
char *servers_fetch_source(Servers *servers, const BuildId *id, const char *source, GError **error);

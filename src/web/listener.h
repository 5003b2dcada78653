/* The socket that the server listens on, and who may talk to it.
 *
 * The token keeps out the machine's other users. The Host check keeps out a site whose name was made to
 * resolve to this machine, and the Origin check any other site's scripts. */
#pragma once

#include "base/error.h"

enum { TOKEN_LENGTH = 32 };

typedef struct {
    int socket; /* -1 once it has another owner */
    unsigned port;
    char *host; /* as a URL has it */
    bool is_loopback;
    char token[TOKEN_LENGTH + 1];
} Listener;

/* `host` is a name or an address. Port 0 takes a free one. */
Listener *listener_new(const char *host, unsigned port, GError **error);
void listener_free(Listener *listener);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listener, listener_free)

/* To be freed. */
char *listener_url(const Listener *listener);

/* Takes the values of the two headers, or NULL. Any port will do, since a tunnel may have its own. */
bool listener_admits(const Listener *listener, const char *host, const char *origin);

/* What follows "/TOKEN" in a request's target, or NULL if it does not start with that. */
const char *listener_strip_token(const Listener *listener, const char *target);

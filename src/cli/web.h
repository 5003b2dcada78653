/* Serving a session to a browser, which `web` and `diff --web` share. */
#pragma once

#include "cli/options.h"
#include "web/listener.h"
#include "web/session.h"

typedef struct {
    const char *host;
    unsigned port;
    Switch opens;
} WebSettings;

/* Into a WebSettings. */
extern const Option web_options[];

/* To be called before the load, so that nobody waits for it only to hear that the port is taken. */
Listener *web_listen(const WebSettings *settings, GError **error);

/* Prints the address, and returns at a signal. */
bool web_serve(Listener *listener, Session *session, const WebSettings *settings, bool quiet, GError **error);

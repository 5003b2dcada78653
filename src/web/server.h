/* The page and its queries over HTTP.
 *
 * Each connection has a thread, so files are served while a query runs. Queries take turns, and one whose
 * client has gone by its turn is skipped: dragging a range asks far more than it waits for. */
#pragma once

#include "web/listener.h"
#include "web/session.h"

typedef struct Server Server;

/* Takes the listener's socket over. The session is the server's alone until it has stopped. */
Server *server_start(Listener *listener, Session *session, GError **error);

/* Waits for the query that is running, and frees the server. */
void server_stop(Server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_stop)

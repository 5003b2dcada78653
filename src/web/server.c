#include "web/server.h"

#include "base/file_watch.h"
#include "web/assets.h"
#include "web/http_library.h"

#include <poll.h>
#include <pthread.h>

enum {
    LONGEST_TARGET = 64 << 10, /* a few filters on C++ names take thousands of bytes */
    MOST_HEADERS = 100,
    CONNECTION_MEMORY = 256 << 10,
    MOST_CONNECTIONS = 256,
    IDLE_SECONDS = 30,
};

static const char *const safety_headers[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "no-referrer"},
    {"Cache-Control", "no-store"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
};

struct Server {
    HttpLibrary http;
    struct MHD_Daemon *daemon;
    const Listener *listener;
    Session *session;
    pthread_mutex_t turn; /* at the session */

    /* Before 1.0, the library lets a NUL cut the target short, and hangs up on thousands of parameters. The
     * remedies rely on how those versions keep the request line, which no later one promises. */
    bool is_library_old;
};

/* A request and its reply. */
typedef struct {
    char *target; /* as it was sent */
    const char *host, *origin;
    bool has_body, is_ambiguous, is_admitted;

    unsigned status;
    const char *type;
    GString *body;
} Exchange;

/* The library would undo the escapes of a target, and hide those that are broken. */
static void *begin_exchange(void *context, const char *target, struct MHD_Connection *connection)
{
    const Server *server = context;
    Exchange *exchange = g_new(Exchange, 1);
    *exchange = (Exchange){g_strdup(target ? target : ""), .status = MHD_HTTP_OK, .type = "application/json",
                           .body = g_string_new(NULL)};
    /* It goes on to split its own copy into parameters, which nobody asks it for. */
    if (target && server->is_library_old)
        g_strdelimit((char *)target, "&", ',');
    return exchange;
}

static void end_exchange(void *unused, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode reason)
{
    Exchange *exchange = g_steal_pointer(state);
    if (!exchange)
        return;
    g_string_free(exchange->body, TRUE);
    g_free(exchange->target);
    g_free(exchange);
}

static enum MHD_Result note_header(void *state, enum MHD_ValueKind kind, const char *name, const char *value)
{
    Exchange *exchange = state;
    const bool is_host = g_ascii_strcasecmp(name, "Host") == 0;
    if (is_host || g_ascii_strcasecmp(name, "Origin") == 0) {
        const char **single = is_host ? &exchange->host : &exchange->origin;
        exchange->is_ambiguous |= *single != NULL;
        *single = value;
    }
    exchange->has_body |= g_ascii_strcasecmp(name, "Transfer-Encoding") == 0 ||
                          (g_ascii_strcasecmp(name, "Content-Length") == 0 && g_strcmp0(value, "0") != 0);
    return MHD_YES;
}

static bool refuse(Exchange *exchange, unsigned status, const char *reason)
{
    Json json = {.text = exchange->body};
    exchange->status = status;
    json_begin_object(&json, NULL);
    json_string(&json, "error", reason);
    json_end_object(&json);
    return false;
}

/* Its parts as the library gives them; an old one has them all within one buffer. */
typedef struct {
    const char *method, *path, *version;
} RequestLine;

/* A NUL in the target shows only as a gap before the version. */
static bool is_well_formed(const Server *server, RequestLine line, const char *target)
{
    const char *end = target;
    while ((uint8_t)*end > ' ')
        end++;
    return !*end && (!server->is_library_old || line.version - line.path == end - target + 1);
}

static bool admit(const Server *server, struct MHD_Connection *connection, RequestLine line,
                  Exchange *exchange)
{
    if (!is_well_formed(server, line, exchange->target))
        return refuse(exchange, MHD_HTTP_BAD_REQUEST, "the target has a blank or a control character");
    if (strlen(exchange->target) > LONGEST_TARGET)
        return refuse(exchange, MHD_HTTP_URI_TOO_LONG, "the request is too long; remove some filters");
    if (server->http.get_connection_values(connection, MHD_HEADER_KIND, note_header, exchange) > MOST_HEADERS)
        return refuse(exchange, MHD_HTTP_REQUEST_HEADER_FIELDS_TOO_LARGE, "the request has too many headers");
    if (exchange->is_ambiguous || !listener_admits(server->listener, exchange->host, exchange->origin))
        return refuse(exchange, MHD_HTTP_FORBIDDEN,
                      "the request is from or for another site; open the address that hotlens printed");
    if (!listener_strip_token(server->listener, exchange->target))
        return refuse(exchange, MHD_HTTP_FORBIDDEN,
                      "the token is missing or wrong; open the address that hotlens printed");
    if (!g_str_equal(line.method, MHD_HTTP_METHOD_GET))
        return refuse(exchange, MHD_HTTP_METHOD_NOT_ALLOWED, "only GET is served");
    if (exchange->has_body)
        return refuse(exchange, MHD_HTTP_CONTENT_TOO_LARGE, "a request can have no body");
    return true;
}

static bool client_has_gone(const Server *server, struct MHD_Connection *connection)
{
    struct pollfd client = {
        server->http.get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        .events = POLLRDHUP};
    return poll(&client, 1, 0) > 0;
}

static void answer_query(Server *server, struct MHD_Connection *connection, const char *target,
                         Exchange *exchange)
{
    g_autoptr(GError) error = NULL;
    pthread_mutex_lock(&server->turn);
    file_watch_check();
    if (client_has_gone(server, connection))
        refuse(exchange, MHD_HTTP_REQUEST_TIMEOUT, "the connection was closed before the query's turn");
    else if (!session_answer(server->session, target, exchange->body, &error))
        refuse(exchange,
               g_error_matches(error, HOTLENS_ERROR, ERROR_USAGE) ? MHD_HTTP_BAD_REQUEST
                                                                  : MHD_HTTP_UNPROCESSABLE_CONTENT,
               error->message);
    file_watch_check();
    pthread_mutex_unlock(&server->turn);
}

static void answer(Server *server, struct MHD_Connection *connection, Exchange *exchange)
{
    const char *rest = listener_strip_token(server->listener, exchange->target);
    g_autofree char *path = g_strndup(rest, strcspn(rest, "?"));
    const Asset *asset = *path == '/' ? asset_find(path[1] ? path + 1 : "index.html") : NULL;
    if (asset) {
        exchange->type = asset_type(asset);
        g_string_append_len(exchange->body, asset->text, (gssize)asset->size);
    } else if (!*path) {
        refuse(exchange, MHD_HTTP_FOUND, "the address ends in a slash");
    } else if (g_str_has_prefix(rest, "/api/") && session_has_route(rest + strlen("/api/"))) {
        answer_query(server, connection, rest + strlen("/api/"), exchange);
    } else {
        refuse(exchange, MHD_HTTP_NOT_FOUND, "there is no such page or query");
    }
}

static enum MHD_Result reply(const Server *server, struct MHD_Connection *connection,
                             const Exchange *exchange)
{
    const HttpLibrary *http = &server->http;
    struct MHD_Response *response =
        http->create_response_from_buffer(exchange->body->len, exchange->body->str, MHD_RESPMEM_PERSISTENT);
    if (!response)
        return MHD_NO;
    http->add_response_header(response, "Content-Type", exchange->type);
    for (size_t i = 0; i < G_N_ELEMENTS(safety_headers); i++)
        http->add_response_header(response, safety_headers[i][0], safety_headers[i][1]);
    if (exchange->status == MHD_HTTP_METHOD_NOT_ALLOWED)
        http->add_response_header(response, "Allow", MHD_HTTP_METHOD_GET);
    if (exchange->status == MHD_HTTP_FOUND) {
        g_autofree char *page = g_strdup_printf("/%s/", server->listener->token);
        http->add_response_header(response, "Location", page);
    }
    const enum MHD_Result result = http->queue_response(connection, exchange->status, response);
    http->destroy_response(response);
    return result;
}

/* Called once the headers are in, and again when the request is whole. A reply to the first call closes the
 * connection, so a body is never read. */
static enum MHD_Result serve(void *context, struct MHD_Connection *connection, const char *path,
                             const char *method, const char *version, const char *upload,
                             size_t *upload_size, // NOLINT(readability-non-const-parameter)
                             void **state)
{
    Server *server = context;
    Exchange *exchange = *state;
    if (exchange->is_admitted) {
        answer(server, connection, exchange);
    } else if (admit(server, connection, (RequestLine){method, path, version}, exchange)) {
        exchange->is_admitted = true;
        return MHD_YES;
    }
    return reply(server, connection, exchange);
}

Server *server_start(Listener *listener, Session *session, GError **error)
{
    g_autofree Server *server = g_new(Server, 1);
    *server = (Server){.listener = listener, .session = session, .turn = PTHREAD_MUTEX_INITIALIZER};
    if (!http_library_load(&server->http, error))
        return NULL;
    server->is_library_old = g_str_has_prefix(server->http.get_version(), "0.");
    const struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener->socket, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
        {MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)begin_exchange, server},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)end_exchange, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    server->daemon =
        server->http.start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC,
                                  0, NULL, NULL, serve, server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    listener->socket = -1; /* the library closes it, also when it cannot start its thread */
    if (!server->daemon) {
        set_error(error, ERROR_NO_RESULT,
                  "libmicrohttpd cannot start; check the limits on threads and files");
        return NULL;
    }
    return g_steal_pointer(&server);
}

void server_stop(Server *server)
{
    server->http.stop_daemon(server->daemon);
    pthread_mutex_destroy(&server->turn);
    g_free(server);
}

#include "web/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdint.h>
#include <sys/random.h>
#include <unistd.h>

typedef struct addrinfo Addresses;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Addresses, freeaddrinfo)

typedef union {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
} Address;

static bool make_token(Listener *listener, GError **error)
{
    uint8_t bytes[TOKEN_LENGTH / 2];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        return fail(error, "cannot get random bytes for the token: %s", g_strerror(errno));
    for (size_t i = 0; i < sizeof bytes; i++)
        g_snprintf(listener->token + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

static bool bind_to(Listener *listener, const Addresses *wanted, Address *bound)
{
    socklen_t size = sizeof *bound;
    listener->socket = socket(wanted->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return listener->socket >= 0 &&
           setsockopt(listener->socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
           bind(listener->socket, wanted->ai_addr, wanted->ai_addrlen) == 0 &&
           listen(listener->socket, SOMAXCONN) == 0 && getsockname(listener->socket, &bound->any, &size) == 0;
}

static void describe(Listener *listener, const char *host, const Address *bound)
{
    const bool is_six = bound->any.sa_family == AF_INET6;
    const bool is_everywhere =
        is_six ? IN6_IS_ADDR_UNSPECIFIED(&bound->six.sin6_addr) : bound->four.sin_addr.s_addr == INADDR_ANY;
    listener->port = ntohs(is_six ? bound->six.sin6_port : bound->four.sin_port);
    listener->is_loopback = is_six ? IN6_IS_ADDR_LOOPBACK(&bound->six.sin6_addr)
                                   : ntohl(bound->four.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    if (is_everywhere)
        host = is_six ? "::1" : "127.0.0.1";
    listener->host = g_strdup_printf(strchr(host, ':') ? "[%s]" : "%s", host);
}

static bool start_listening(Listener *listener, const char *host, unsigned port, GError **error)
{
    g_autofree char *service = g_strdup_printf("%u", port);
    g_autoptr(Addresses) found = NULL;
    const int problem = getaddrinfo(host, service, &(Addresses){.ai_socktype = SOCK_STREAM}, &found);
    if (problem)
        return fail(error, "cannot listen on '%s': %s; --host needs a name or address of this machine", host,
                    gai_strerror(problem));
    Address bound = {0};
    if (!bind_to(listener, found, &bound))
        return fail(error, "cannot listen on %s, port %u: %s; %s", host, port, g_strerror(errno),
                    errno == EADDRINUSE || errno == EACCES
                        ? "choose another --port, or leave it out to get a free one"
                        : "--host needs a name or address of this machine");
    describe(listener, host, &bound);
    return true;
}

Listener *listener_new(const char *host, unsigned port, GError **error)
{
    g_autoptr(Listener) listener = g_new0(Listener, 1);
    listener->socket = -1;
    const bool has_brackets = *host == '[' && g_str_has_suffix(host, "]");
    g_autofree char *bare = has_brackets ? g_strndup(host + 1, strlen(host) - 2) : g_strdup(host);
    return make_token(listener, error) && start_listening(listener, bare, port, error)
               ? g_steal_pointer(&listener)
               : NULL;
}

void listener_free(Listener *listener)
{
    if (listener->socket >= 0)
        close(listener->socket);
    g_free(listener->host);
    g_free(listener);
}

char *listener_url(const Listener *listener)
{
    return g_strdup_printf("http://%s:%u/%s/", listener->host, listener->port, listener->token);
}

/* Nobody can make an address lead elsewhere, as they can a name. */
static bool is_address(const char *host)
{
    struct in6_addr address;
    if (*host != '[' || !g_str_has_suffix(host, "]"))
        return inet_pton(AF_INET, host, &address) == 1;
    g_autofree char *bare = g_strndup(host + 1, strlen(host) - 2);
    return inet_pton(AF_INET6, bare, &address) == 1;
}

static bool is_own_host(const Listener *listener, const char *authority)
{
    g_autofree char *host = g_strdup(authority);
    char *colon = strrchr(host, ':');
    if (colon && g_ascii_string_to_unsigned(colon + 1, 10, 0, UINT16_MAX, NULL, NULL))
        *colon = '\0';
    const char *const names[] = {"localhost", "127.0.0.1", "[::1]", listener->host};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_ascii_strcasecmp(host, names[i]) == 0)
            return true;
    return !listener->is_loopback && (is_address(host) || g_ascii_strcasecmp(host, g_get_host_name()) == 0);
}

bool listener_admits(const Listener *listener, const char *host, const char *origin)
{
    if (!host || !is_own_host(listener, host))
        return false;
    g_autofree char *own_origin = g_strconcat("http://", host, NULL);
    return !origin || g_ascii_strcasecmp(origin, own_origin) == 0;
}

const char *listener_strip_token(const Listener *listener, const char *target)
{
    if (*target != '/' || strlen(target) <= TOKEN_LENGTH)
        return NULL;
    /* The time that this takes must not tell how much of a guess was right. */
    volatile unsigned difference = 0;
    for (size_t i = 0; i < TOKEN_LENGTH; i++)
        difference |= (uint8_t)target[1 + i] ^ (uint8_t)listener->token[i];
    return difference ? NULL : target + 1 + TOKEN_LENGTH;
}

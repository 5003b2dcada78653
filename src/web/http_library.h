/* libmicrohttpd, loaded only to serve: it brings GnuTLS, which would slow every start. */
#pragma once

#include "base/error.h"

#include <microhttpd.h>

/* Its functions, without their prefix "MHD_". */
#define HTTP_FUNCTIONS(F)                                                                                    \
    F(add_response_header)                                                                                   \
    F(create_response_from_buffer)                                                                           \
    F(destroy_response)                                                                                      \
    F(get_connection_info)                                                                                   \
    F(get_connection_values)                                                                                 \
    F(get_version)                                                                                           \
    F(queue_response)                                                                                        \
    F(start_daemon)                                                                                          \
    F(stop_daemon)

typedef struct {
#define HTTP_MEMBER(name) __typeof__(MHD_##name) *(name);
    HTTP_FUNCTIONS(HTTP_MEMBER)
#undef HTTP_MEMBER
} HttpLibrary;

/* It stays loaded. */
bool http_library_load(HttpLibrary *library, GError **error);

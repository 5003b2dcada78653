#include "web/http_library.h"

#include "base/library.h"

bool http_library_load(HttpLibrary *library, GError **error)
{
    const char *reason;
    void *handle = library_open("libmicrohttpd.so.12", 0, &reason);
    if (!handle)
        return fail(error, "the browser UI needs libmicrohttpd; install it (%s)", reason);
#define HTTP_LOAD(name) library->name = LIBRARY_FUNCTION(handle, MHD_##name);
    HTTP_FUNCTIONS(HTTP_LOAD)
#undef HTTP_LOAD
    return true;
}

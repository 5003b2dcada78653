#include "base/error.h"

void set_error(GError **error, int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(HOTLENS_ERROR, code, format, arguments));
    va_end(arguments);
}

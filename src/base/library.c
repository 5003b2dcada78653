#include "base/library.h"

#include "base/ending.h"

#include <errno.h>

void *library_open(const char *name, int flags, const char **reason)
{
    errno = 0;
    void *library = dlopen(name, RTLD_LAZY | flags);
    if (library)
        return library;
    const char *text = dlerror(); /* in glibc it is this call that sets errno */
    end_if_out_of_files(errno, name);
    if (reason)
        *reason = text;
    return NULL;
}

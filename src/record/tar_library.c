#include "record/tar_library.h"

#include "base/library.h"

bool tar_library_load(TarLibrary *library, GError **error)
{
    const char *reason;
    void *handle = library_open("libarchive.so.13", 0, &reason);
    if (!handle)
        return fail(error, "archives need libarchive; install it (%s)", reason);
#define TAR_LOAD(name) library->name = LIBRARY_FUNCTION(handle, archive_##name);
    TAR_FUNCTIONS(TAR_LOAD)
#undef TAR_LOAD
    return true;
}

const char *tar_problem(const TarLibrary *library, Tar *tar)
{
    const char *problem = library->error_string(tar);
    return problem ? problem : "unreadable data";
}

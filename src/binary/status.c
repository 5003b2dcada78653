#include "binary/binary.h"

static const struct {
    const char *name, *remedy;
} statuses[BINARY_STATUSES] = {
    [BINARY_FINE] = {"fine", ""},
    [BINARY_NOT_FOUND] = {"not found", "give --search-path or --symfs a folder that has the recorded file"},
    [BINARY_CHANGED] = {"changed", "record again, or give --symfs a folder with the recorded file"},
    [BINARY_DAMAGED] = {"damaged or unreadable", "give --search-path or --symfs a folder with a good copy"},
    [BINARY_STRIPPED] = {"stripped", "install its debug package (-dbgsym, -debuginfo), set DEBUGINFOD_URLS, "
                                     "or build it without stripping"},
    [BINARY_KERNEL_HIDDEN] = {"kernel addresses hidden",
                              "set the sysctl kernel.kptr_restrict to 0 and record again"},
    [BINARY_OTHER_BOOT] =
        {"another boot or kernel",
         "give --kallsyms a copy of /proc/kallsyms from the recorded boot, or -k its vmlinux"},
    [BINARY_NO_JIT_MAP] =
        {"no JIT map",
         "have the runtime write one: node --perf-basic-prof, python -X perf, java -XX:+DumpPerfMapAtExit"},
};

const char *binary_status_name(BinaryStatus status)
{
    return statuses[status].name;
}

const char *binary_status_remedy(BinaryStatus status)
{
    return statuses[status].remedy;
}

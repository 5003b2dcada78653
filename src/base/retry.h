/* System calls that a signal may interrupt. */
#pragma once

#include <errno.h>

/* Makes the call again for as long as it fails with EINTR, and gives its last result. */
#define RETRIED(call)                                                                                        \
    __extension__({                                                                                          \
        long retried_result;                                                                                 \
        while ((retried_result = (call)) == -1 && errno == EINTR)                                            \
            continue;                                                                                        \
        retried_result;                                                                                      \
    })

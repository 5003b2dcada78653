/* A setting whose default depends on something else, such as the recording. */
#pragma once

#include <stdbool.h>

typedef enum { SWITCH_UNSET, SWITCH_OFF, SWITCH_ON } Switch;

static inline bool switch_or(Switch setting, bool otherwise)
{
    return setting == SWITCH_UNSET ? otherwise : setting == SWITCH_ON;
}

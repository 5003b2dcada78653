/* Colour for costs in text: red from 5%, green from 0.5%. */
#pragma once

#include <stddef.h>

#define COLOUR_BOLD "\033[1m"
#define COLOUR_FAINT "\033[2m"
#define COLOUR_END "\033[m"

/* Returns what starts the colour, or NULL for a cost too small to have one. */
static inline const char *colour_of_percent(double percent)
{
    if (percent >= 5)
        return "\033[31m";
    return percent > 0.5 ? "\033[32m" : NULL;
}

/* The functions that a reply mentions. Its boxes name them by their place in this list, so each is sent once.
 */
#pragma once

#include "web/route.h"

typedef struct {
    const CallStacks *stacks;
    Interner functions;
} FunctionList;

static inline FunctionList function_list_new(const CallStacks *stacks)
{
    return (FunctionList){stacks, interner_new(1, 0)};
}

static inline uint32_t function_list_place(FunctionList *list, uint32_t function)
{
    return intern(&list->functions, (uint64_t[]){function}, 1);
}

/* Writes the member "functions", and ends the list. */
static inline void function_list_finish(FunctionList *list, Json *json, NameStyle names)
{
    json_begin_array(json, "functions");
    for (uint32_t i = 0; i < list->functions.count; i++)
        json_function(json, NULL, list->stacks, (uint32_t)list->functions.records[i], names);
    json_end_array(json);
    interner_clear(&list->functions);
}

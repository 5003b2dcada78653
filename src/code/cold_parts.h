/* Compilers move a function's unlikely code into a symbol of its own, NAME.cold. This pairs the two again. */
#pragma once

#include "code/disassembly.h"

typedef struct ColdParts ColdParts;

/* A binary is looked through when it is first asked about. */
ColdParts *cold_parts_new(const DisassemblyOptions *options);
void cold_parts_free(ColdParts *parts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ColdParts, cold_parts_free)

/* The function that `symbol` is a part of, or `symbol` itself. */
const Symbol *cold_parts_owner(ColdParts *parts, Binary *binary, const Symbol *symbol);

/* The function's parts, as Symbols in address order, or NULL. */
const GPtrArray *cold_parts_of(ColdParts *parts, Binary *binary, const Symbol *function);

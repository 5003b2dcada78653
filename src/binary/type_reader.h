/* From DWARF entries to types, each made once for a reader. */
#pragma once

#include "binary/data_catalog.h"
#include "binary/types.h"

/* The type of a variable, a parameter or a member, which may be given by one of its origins. Never NULL. */
const DataType *type_of_entry(DataReader *reader, Dwarf_Die *owner);

/* NULL if the entry is damaged. */
const DataType *type_of_function(DataReader *reader, Dwarf_Die *function);

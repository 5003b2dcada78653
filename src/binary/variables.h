/* Where a program keeps its variables, and of which types they are, as its DWARF says.
 *
 * Any thread may ask. Addresses are the binary's own, and registers have DWARF's numbers. A unit is walked
 * once, when a function of it is first asked for; all are when something is first sought in the whole binary.
 * Names and types live as long as the store. */
#pragma once

#include "binary/store.h"
#include "binary/types.h"

/* NULL if the binary has DWARF. Otherwise a few words on how to get it, to follow "NAME has no DWARF; ". */
const char *variables_remedy(Binary *binary);

/* Inflates the binary's sections on several threads. Without it, the first to ask does so alone. */
void variables_prepare(Binary *const *binaries, size_t count, unsigned jobs);

typedef enum {
    PLACE_VALUE,    /* the variable equals base + offset: with an offset of 0, it is in that register */
    PLACE_MEMORY,   /* it is in memory at base + offset */
    PLACE_INDIRECT, /* its address is in memory at base + offset */
} PlaceKind;

enum { BASE_CFA = 0xffff }; /* in place of a register: the canonical frame address */

/* Where a variable, or a piece of it, is just before each instruction from `start` up to `end`. What counts
 * from the frame base is given from the register or the CFA that the frame base stands for. */
typedef struct {
    uint64_t start, end;
    const char *name;     /* may be NULL */
    const DataType *type; /* of the whole variable; never NULL */
    int64_t offset;
    uint32_t piece_offset, piece_size; /* the bytes of the variable that are here; both 0 for all of them */
    uint32_t variable;                 /* shared by the places of one variable, and rising as declared */
    PlaceKind kind;
    uint16_t base;
    uint16_t depth; /* how many inlined calls are around it */
    bool is_parameter;
    /* One place was given for the whole scope. Compilers do not mean that to hold in a prologue or an
     * epilogue, nor before the variable is first set. */
    bool is_for_scope;
} VariablePlace;

typedef struct {
    uint64_t start, end;
} CodeRange;

enum { MAX_VARIABLE_PLACES = 1 << 20 }; /* of one function; any more are left out */

typedef struct {
    const DataType *type; /* as from `variables_function_type` */
    CodeRange *ranges;    /* the first has the entry; another may be the .cold part */
    size_t range_count;
    VariablePlace *places; /* by variable, with those of all blocks and inlined calls */
    size_t place_count;
} FunctionVariables;

/* Of the function that holds `address`, read anew for each call. NULL if none is described. */
FunctionVariables *variables_of_function(Binary *binary, uint64_t address);
void function_variables_free(FunctionVariables *function);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FunctionVariables, function_variables_free)

/* The TYPE_FUNCTION of the function that holds `address`, or NULL. It is as declared: a clone such as
 * f.isra.0 or f.constprop.0 may take other parameters. */
const DataType *variables_function_type(Binary *binary, uint64_t address);

/* The same for a function that the binary defines or only declares, by its symbol's name without "@plt". */
const DataType *variables_function_type_by_name(Binary *binary, const char *name);

typedef struct {
    const char *name;     /* may be NULL */
    const DataType *type; /* never NULL */
    uint64_t start;       /* an address, or an offset in the binary's block of thread-local storage */
} GlobalVariable;

/* The global or static variable that holds a byte. */
bool variables_global_at(Binary *binary, uint64_t address, GlobalVariable *found);
bool variables_thread_local_at(Binary *binary, uint64_t offset, GlobalVariable *found);

/* The type of a variable that DWARF gives no place for, by its symbol's name: one of another library, or on
 * arm64 a thread-local. NULL if there is none, or if namesakes differ. */
const DataType *variables_unplaced_type(Binary *binary, const char *name);

/* The DataTypes that typedefs of this name stand for, in any unit or namespace. It walks every unit anew. */
GPtrArray *variables_types_aliased(Binary *binary, const char *name);

/* Names by address. A reader adds every symbol it meets, in any order; finishing the table sorts them, keeps
 * one name for each address and gives the unsized ones their reach. From then on any thread may search it. */
#pragma once

#include "binary/binary.h"

enum {
    SYMBOL_UNSIZED = 1 << 0, /* `size` is only how far it may reach at most */
    SYMBOL_UNTYPED = 1 << 1, /* a label, which may lie inside a function */
    SYMBOL_WEAK = 1 << 2,
    SYMBOL_LOCAL = 1 << 3,
};

typedef enum { ALIASES_BEST, ALIASES_LAST } AliasRule;

/* All zeros is an empty table. */
typedef struct {
    Symbol *symbols;
    size_t count, capacity;
    uint8_t *traits;     /* until finished */
    uint32_t *enclosing; /* for each symbol, 1 + the index of one around its start; NULL if none overlap */
    GStringChunk *names;
} SymbolTable;

/* The name must outlive the table, or come from `symbol_table_keep_name`. */
void symbol_table_add(SymbolTable *table, Symbol symbol, unsigned traits);
const char *symbol_table_keep_name(SymbolTable *table, const char *name, size_t length);

void symbol_table_finish(SymbolTable *table, AliasRule rule);

/* Adds the symbols of one finished table to another. Their names must outlive `table`. */
void symbol_table_merge(SymbolTable *table, const SymbolTable *more);

/* The innermost symbol that covers the address, or NULL. */
const Symbol *symbol_table_find(const SymbolTable *table, uint64_t address);

void symbol_table_clear(SymbolTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SymbolTable, symbol_table_clear)

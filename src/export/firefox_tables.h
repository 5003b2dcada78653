/* The tables of the Firefox Profiler's processed profile, which refer to each other by index.
 *
 * Each is an interner whose words are its columns. Entries are made as the samples, in time order, first need
 * them, so they do not depend on how the profile was loaded. */
#pragma once

#include "base/interner.h"
#include "export/export.h"
#include "export/text_table.h"

#define NONE UINT64_MAX /* written as null, or as -1 where the format says so */

enum { CATEGORY_OTHER, CATEGORY_USER, CATEGORY_KERNEL, CATEGORY_JIT };

/* A library's index is also that of its resource. Words after _KEY are not part of the key. */
enum { LIBRARY_OBJECT, LIBRARY_KEY, LIBRARY_NAME = LIBRARY_KEY, LIBRARY_BASE, LIBRARY_WORDS };
enum { SYMBOL_LIBRARY, SYMBOL_ADDRESS, SYMBOL_NAME, SYMBOL_SIZE, SYMBOL_KEY };
enum { FUNCTION_NAME, FUNCTION_LIBRARY, FUNCTION_PLACE, FUNCTION_KEY, FUNCTION_SOURCE = FUNCTION_KEY };
enum {
    FRAME_FUNCTION,
    FRAME_LIBRARY,
    FRAME_ADDRESS,
    FRAME_SYMBOL,
    FRAME_DEPTH,
    FRAME_LINE,
    FRAME_CATEGORY,
    FRAME_KEY
};
enum { STACK_FRAME, STACK_CALLER, STACK_KEY };
enum { THREAD_FILE, THREAD_HOST, THREAD_PID, THREAD_TID, THREAD_KEY };

typedef struct {
    uint64_t key[THREAD_KEY];
    GArray *samples; /* of FirefoxSample */
    uint32_t origin; /* counts the recordings and hosts */
} FirefoxThread;

typedef struct {
    Moment moment;
    uint32_t stack, context;
} FirefoxSample;

typedef struct {
    const Selection *selection;
    const ExportOptions *options;
    TextTable strings;
    Interner libraries, symbols, sources, functions, frames, stacks, origins, threads;

    uint32_t *frame_ids, *stack_ids; /* for the selection's frames and nodes: 0, or the index plus one */
    GArray *pending;                 /* the nodes of a stack that have no index yet */
} FirefoxTables;

FirefoxTables firefox_tables_new(const Selection *selection, const ExportOptions *options);
void firefox_tables_clear(FirefoxTables *tables);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FirefoxTables, firefox_tables_clear)

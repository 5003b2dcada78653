#include "binary/kernel_symbols.h"

#include "base/error.h"
#include "binary/kallsyms.h"
#include "binary/locate.h"

#include <pthread.h>

struct KernelSymbols {
    const BinarySearch *search;
    const BinaryIdentity *kernel;
    pthread_mutex_t lock; /* for the two arrays */
    GPtrArray *places;
    GPtrArray *listings; /* of the first few places */
};

KernelSymbols *kernel_symbols_new(const BinarySearch *search, const BinaryIdentity *kernel)
{
    KernelSymbols *symbols = g_new(KernelSymbols, 1);
    *symbols = (KernelSymbols){search, kernel, PTHREAD_MUTEX_INITIALIZER, NULL, g_ptr_array_new()};
    return symbols;
}

void kernel_symbols_free(KernelSymbols *symbols)
{
    if (!symbols)
        return;
    for (size_t i = 0; i < symbols->listings->len; i++)
        kallsyms_free(symbols->listings->pdata[i]);
    g_ptr_array_unref(symbols->listings);
    if (symbols->places)
        g_ptr_array_unref(symbols->places);
    g_free(symbols);
}

/* To be called with rising indexes. Returns NULL after the last. */
static Kallsyms *listing_at(KernelSymbols *symbols, size_t index)
{
    pthread_mutex_lock(&symbols->lock);
    if (!symbols->places)
        symbols->places = locate_kallsyms(symbols->search, symbols->kernel);
    if (index == symbols->listings->len && index < symbols->places->len)
        g_ptr_array_add(symbols->listings,
                        kallsyms_read(symbols->places->pdata[index], symbols->kernel->reference_name));
    Kallsyms *listing = index < symbols->listings->len ? symbols->listings->pdata[index] : NULL;
    pthread_mutex_unlock(&symbols->lock);
    return listing;
}

/* Returns why a listing cannot name this kernel's samples, or NULL if it can. */
static const char *objection_to(const Kallsyms *listing, const BinaryIdentity *kernel)
{
    if (!kernel->reference_address)
        return "its address was hidden while recording; set the sysctl kernel.kptr_restrict to 0 and record "
               "again";
    if (listing->is_hidden)
        return "kallsyms hides its addresses; run as root, or set the sysctl kernel.kptr_restrict to 0";
    if (!listing->reference_address)
        return "kallsyms lacks the symbol by which it was placed; record again";
    /* Without a build id, the same address is the only evidence of the same kernel. */
    if (!kernel->build_id.size && listing->reference_address != kernel->reference_address)
        return "the recording is from another boot and has no build id; record again with --buildid-mmap";
    return NULL;
}

static void relocate(SymbolTable *table, uint64_t listed, uint64_t recorded)
{
    /* Per-CPU variables are listed by their offsets, far below the kernel, and do not move with it. */
    for (size_t i = 0; i < table->count; i++)
        if (table->symbols[i].start >= listed / 2)
            table->symbols[i].start += recorded - listed;
}

void kernel_symbols_take(KernelSymbols *symbols, SymbolTable *table, GError **error)
{
    const char *objection = NULL;
    Kallsyms *listing;
    for (size_t i = 0; (listing = listing_at(symbols, i)); i++) {
        if (!listing->kernel.count && !listing->is_hidden)
            continue;
        objection = objection_to(listing, symbols->kernel);
        if (objection)
            continue;
        *table = listing->kernel;
        listing->kernel = (SymbolTable){0};
        relocate(table, listing->reference_address, symbols->kernel->reference_address);
        return;
    }
    if (objection)
        set_error(error, ERROR_NO_RESULT, "the kernel's functions have no names, since %s", objection);
}

bool kernel_symbols_of_module(KernelSymbols *symbols, const BinaryIdentity *module, SymbolTable *table)
{
    const Kallsyms *listing;
    for (size_t i = 0; (listing = listing_at(symbols, i)); i++)
        if (listing->reference_address == symbols->kernel->reference_address &&
            kallsyms_module_symbols(listing, module->path, module->reference_address, table))
            return true;
    return false;
}

#include "binary/kernel_symbols.h"

#include "binary/hunt.h"
#include "binary/kallsyms.h"
#include "binary/kcore.h"
#include "binary/locate.h"
#include "binary/running.h"

#include <pthread.h>

#define RUNNING_LISTING "/proc/kallsyms"

enum { MAX_SOURCES = 3, MEGABYTE = 1 << 20, LARGEST_KERNEL = 512 * MEGABYTE };

/* What is known of a listing before it is read. */
typedef enum { SAME_BUILD, GIVEN_BY_USER, SAME_RELEASE, SAME_UPTIME } Evidence;

typedef struct {
    ListingFile file;
    Evidence evidence;
    Kallsyms *listing; /* once read */
    Kcore *core;
    bool is_core_sought;
} Source;

struct KernelSymbols {
    const BinarySearch *search;
    const BinaryIdentity *kernel;
    pthread_mutex_t lock; /* for all that follows */
    Source sources[MAX_SOURCES];
    size_t count;
    bool has_sources;
};

KernelSymbols *kernel_symbols_new(const BinarySearch *search, const BinaryIdentity *kernel)
{
    KernelSymbols *symbols = g_new(KernelSymbols, 1);
    *symbols = (KernelSymbols){search, kernel, .lock = PTHREAD_MUTEX_INITIALIZER};
    return symbols;
}

void kernel_symbols_free(KernelSymbols *symbols)
{
    for (size_t i = 0; symbols && i < symbols->count; i++) {
        Source *source = &symbols->sources[i];
        kallsyms_free(source->listing);
        kcore_free(source->core);
        g_free(source->file.path);
        g_free(source->file.place);
    }
    g_free(symbols);
}

/* Takes the path. */
static void add_source(KernelSymbols *symbols, char *path, Evidence evidence)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_free(path);
        return;
    }
    const BuildId *id = &symbols->kernel->build_id;
    char *place = id->size && !symbols->count ? cache_place(id, "kallsyms") : g_strdup(&RUNNING_LISTING[1]);
    symbols->sources[symbols->count++] = (Source){{path, place}, .evidence = evidence};
}

static void find_sources(KernelSymbols *symbols)
{
    const BinarySearch *search = symbols->search;
    const BinaryIdentity *kernel = symbols->kernel;
    if (search->kallsyms) {
        add_source(symbols, g_strdup(search->kallsyms), GIVEN_BY_USER);
        return;
    }
    if (kernel->kcore_dir)
        add_source(symbols, g_build_filename(kernel->kcore_dir, "kallsyms", NULL), SAME_BUILD);

    const BuildId *recorded = &kernel->build_id, running = running_kernel_id();
    const bool is_running = !search->symfs && (recorded->size ? build_id_matches(recorded, &running)
                                                              : may_be_running_kernel(kernel));
    const Evidence without_id = kernel->kernel_release ? SAME_RELEASE : SAME_UPTIME;
    const Evidence evidence = recorded->size ? SAME_BUILD : without_id;
    /* The kernel takes several times longer to print its listing than we take to read a copy. */
    if (recorded->size || (is_running && running.size && evidence != SAME_UPTIME))
        add_source(symbols, cache_path(search, recorded->size ? recorded : &running, "kallsyms"), evidence);
    if (is_running || search->symfs)
        add_source(symbols, locate_path(search, RUNNING_LISTING), search->symfs ? GIVEN_BY_USER : evidence);
}

/* Returns the number of sources. */
static size_t lock(KernelSymbols *symbols)
{
    pthread_mutex_lock(&symbols->lock);
    if (!symbols->has_sources)
        find_sources(symbols);
    symbols->has_sources = true;
    return symbols->count;
}

static Kallsyms *listing_of(const KernelSymbols *symbols, Source *source)
{
    if (!source->listing)
        source->listing = kallsyms_read(source->file.path, symbols->kernel->reference_name);
    return source->listing;
}

/* perf ends the kernel's mapping at one of a few symbols, so its size is a mark of the build. */
static bool has_recorded_size(const Kallsyms *listing, const BinaryIdentity *kernel)
{
    for (size_t i = 0; i < KERNEL_ENDS; i++)
        if (listing->ends[i] && listing->ends[i] - listing->reference_address == kernel->mapped_size)
            return true;
    return false;
}

static bool has_other_size(const Kallsyms *listing, const BinaryIdentity *kernel)
{
    /* An open-ended or rounded mapping does not end at a symbol. */
    const bool is_exact = kernel->mapped_size < LARGEST_KERNEL && kernel->mapped_size % MEGABYTE;
    return is_exact && listing->ends[0] && !has_recorded_size(listing, kernel);
}

/* Returns why a listing cannot name this kernel's samples, or NULL if it can. */
static const char *objection_to(const KernelSymbols *symbols, Source *source, BinaryStatus *status)
{
    const BinaryIdentity *kernel = symbols->kernel;
    *status = BINARY_KERNEL_HIDDEN;
    if (!kernel->reference_address)
        return "its address was hidden while recording; set the sysctl kernel.kptr_restrict to 0 and record "
               "again";
    const Kallsyms *listing = listing_of(symbols, source);
    if (listing->is_hidden)
        return "kallsyms hides its addresses; run as root, or set the sysctl kernel.kptr_restrict to 0";
    *status = BINARY_OTHER_BOOT;
    if (!listing->reference_address)
        return "kallsyms lacks the symbol by which it was placed; give --kallsyms a whole copy of "
               "/proc/kallsyms";
    if (source->evidence == GIVEN_BY_USER && has_other_size(listing, kernel))
        return "the given kallsyms is of another kernel; give --kallsyms a copy from the recorded one";
    /* Without a build id, the same address is the best evidence of the same kernel. */
    if ((source->evidence >= SAME_RELEASE && listing->reference_address != kernel->reference_address) ||
        (source->evidence == SAME_UPTIME && !has_recorded_size(listing, kernel)))
        return "the recording is from another boot and has no build id; record again with --buildid-mmap, or "
               "give --kallsyms a copy from that boot";
    return NULL;
}

/* Whether the listing's addresses are the recorded ones, as they stand. */
static bool is_of_recorded_boot(const KernelSymbols *symbols, Source *source)
{
    BinaryStatus status;
    return !objection_to(symbols, source, &status) &&
           listing_of(symbols, source)->reference_address == symbols->kernel->reference_address;
}

bool kernel_symbols_have_listing(KernelSymbols *symbols)
{
    const size_t count = lock(symbols);
    pthread_mutex_unlock(&symbols->lock);
    return count > 0;
}

bool kernel_symbols_are_running(KernelSymbols *symbols)
{
    bool is_running = false;
    for (size_t i = 0, count = lock(symbols); i < count; i++)
        if (g_str_equal(symbols->sources[i].file.path, RUNNING_LISTING))
            is_running = is_of_recorded_boot(symbols, &symbols->sources[i]);
    pthread_mutex_unlock(&symbols->lock);
    return is_running;
}

static void relocate(SymbolTable *table, uint64_t listed, uint64_t recorded)
{
    /* Per-CPU variables are listed by their offsets, far below the kernel, and do not move with it. */
    for (size_t i = 0; i < table->count; i++)
        if (table->symbols[i].start >= listed / 2)
            table->symbols[i].start += recorded - listed;
}

const ListingFile *kernel_symbols_take(KernelSymbols *symbols, SymbolTable *table, GError **error)
{
    const BinaryIdentity *kernel = symbols->kernel;
    const ListingFile *file = NULL;
    BinaryStatus status = BINARY_OTHER_BOOT;
    const char *objection = kernel->build_id.size || kernel->kernel_release
                                ? NULL
                                : "the recording does not say which kernel it is of; give --kallsyms a copy "
                                  "of /proc/kallsyms from that boot";
    for (size_t i = 0, count = lock(symbols); i < count && !file; i++) {
        Source *source = &symbols->sources[i];
        objection = objection_to(symbols, source, &status);
        if (objection)
            continue;
        Kallsyms *listing = listing_of(symbols, source);
        *table = listing->kernel;
        listing->kernel = (SymbolTable){0};
        relocate(table, listing->reference_address, kernel->reference_address);
        file = &source->file;
    }
    pthread_mutex_unlock(&symbols->lock);
    if (objection)
        set_problem(error, status, "the kernel's functions have no names, since %s", objection);
    return file;
}

static bool lists_module(const KernelSymbols *symbols, Source *source, const BinaryIdentity *module,
                         SymbolTable *table)
{
    return is_of_recorded_boot(symbols, source) &&
           kallsyms_module_symbols(source->listing, module->path, module->reference_address, table);
}

const ListingFile *kernel_symbols_of_module(KernelSymbols *symbols, const BinaryIdentity *module,
                                            SymbolTable *table)
{
    const ListingFile *file = NULL;
    for (size_t i = 0, count = lock(symbols); i < count && !file; i++)
        if (lists_module(symbols, &symbols->sources[i], module, table))
            file = &symbols->sources[i].file;
    pthread_mutex_unlock(&symbols->lock);
    return file;
}

static Kcore *core_beside(Source *source)
{
    if (!source->is_core_sought) {
        g_autofree char *folder = g_path_get_dirname(source->file.path);
        g_autofree char *path = g_build_filename(folder, "kcore", NULL);
        source->core = kcore_open(path);
        source->is_core_sought = true;
    }
    return source->core;
}

Bytes kernel_symbols_code(KernelSymbols *symbols, const BinaryIdentity *part, uint64_t address, uint64_t size,
                          unsigned *machine)
{
    Bytes bytes = {0};
    for (size_t i = 0, count = lock(symbols); i < count && !bytes.data; i++) {
        Source *source = &symbols->sources[i];
        g_auto(SymbolTable) unused = {0};
        if (core_beside(source) && (part->kind == BINARY_MODULE ? lists_module(symbols, source, part, &unused)
                                                                : is_of_recorded_boot(symbols, source))) {
            bytes = kcore_bytes(source->core, address, size);
            *machine = kcore_machine(source->core);
        }
    }
    pthread_mutex_unlock(&symbols->lock);
    return bytes;
}

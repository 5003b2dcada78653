#include "binary/binary.h"

#include "base/error.h"
#include "base/parallel.h"
#include "binary/binary_internal.h"
#include "binary/debug_info.h"
#include "binary/elf_symbols.h"
#include "binary/go_table.h"
#include "binary/jit_dump.h"
#include "binary/jit_map.h"
#include "binary/locate.h"
#include "binary/source_cache.h"

#include <inttypes.h>

struct Binary {
    BinaryStore *store;
    const BinarySearch *search;
    BinaryIdentity identity;
    KernelSymbols *kernel; /* for a kernel only */

    Once code_once, debug_once, symbols_once;
    ElfImage *code, *debug;
    SymbolTable symbols;
    JitDump *dump; /* set with `symbols` */
    Once go_once;
    GoTable go;
    DebugInfo *debug_info;
    SourceCache *source_cache;
    GError *problem; /* set with `code` if the kind has an ELF file, else with `symbols` */
};

Binary *binary_new(BinaryStore *store, const BinarySearch *search, const BinaryIdentity *identity)
{
    Binary *binary = g_new(Binary, 1);
    *binary = (Binary){.store = store, .search = search, .identity = *identity};
    binary->identity.path = g_strdup(identity->path);
    binary->identity.reference_name = g_strdup(identity->reference_name);
    binary->identity.kernel_release = g_strdup(identity->kernel_release);
    binary->identity.kcore_dir = g_strdup(identity->kcore_dir);
    binary->code_once = binary->debug_once = binary->symbols_once = ONCE_INIT;
    binary->go_once = ONCE_INIT;
    if (identity->kind == BINARY_KERNEL)
        binary->kernel = kernel_symbols_new(search, &binary->identity);
    binary->debug_info = debug_info_new(binary, search);
    binary->source_cache = source_cache_new();
    return binary;
}

void binary_free(Binary *binary)
{
    source_cache_free(binary->source_cache);
    debug_info_free(binary->debug_info);
    symbol_table_clear(&binary->symbols);
    jit_dump_free(binary->dump);
    kernel_symbols_free(binary->kernel);
    elf_image_free(binary->code);
    elf_image_free(binary->debug);
    g_clear_error(&binary->problem);
    g_free((char *)binary->identity.path);
    g_free((char *)binary->identity.reference_name);
    g_free((char *)binary->identity.kernel_release);
    g_free((char *)binary->identity.kcore_dir);
    g_free(binary);
}

const BinaryIdentity *binary_identity(const Binary *binary)
{
    return &binary->identity;
}

static bool is_elf(const Binary *binary)
{
    return binary->identity.kind == BINARY_ELF || binary->identity.kind == BINARY_VDSO;
}

static const ElfImage *code_image(Binary *binary)
{
    if (is_elf(binary) && once_begin(&binary->code_once)) {
        g_autoptr(GError) problem = NULL;
        binary->code = locate_code(binary->search, &binary->identity, &problem);
        if (problem)
            set_error(&binary->problem, ERROR_NO_RESULT,
                      "%s, so its functions have no names; record again, or give --symfs a folder with the "
                      "recorded file",
                      problem->message);
        once_end(&binary->code_once);
    }
    return binary->code;
}

static const ElfImage *debug_image(Binary *binary)
{
    const ElfImage *code = code_image(binary);
    if (code && once_begin(&binary->debug_once)) {
        binary->debug = locate_debug(binary->search, code);
        once_end(&binary->debug_once);
    }
    return binary->debug ? binary->debug : code;
}

static void read_elf_symbols(Binary *binary)
{
    const ElfImage *code = code_image(binary);
    if (code)
        elf_symbols_read(&binary->symbols, code, code->has_symbol_table ? code : debug_image(binary));
}

static void read_module_symbols(Binary *binary)
{
    const Binary *owner;
    for (size_t i = 0; (owner = binary_store_kernel(binary->store, i)); i++)
        if (kernel_symbols_of_module(owner->kernel, &binary->identity, &binary->symbols))
            return;
}

static void read_jit_symbols(Binary *binary)
{
    g_autofree char *path = locate_path(binary->search, binary->identity.path);
    g_autoptr(GError) problem = NULL;
    if (!jit_map_read(&binary->symbols, path, &problem) && !is_missing_file(problem))
        set_error(&binary->problem, ERROR_NO_RESULT,
                  "%s, so that process's JIT code has no names; give --symfs a folder with a readable copy",
                  problem->message);
}

static void read_jit_dump(Binary *binary)
{
    g_autofree char *path = locate_path(binary->search, binary->identity.path);
    g_autoptr(GError) problem = NULL;
    binary->dump = jit_dump_open(path, &problem);
    if (binary->dump)
        jit_dump_symbols(binary->dump, &binary->symbols);
    else if (!is_missing_file(problem))
        set_error(&binary->problem, ERROR_NO_RESULT,
                  "%s, so that process's JIT code has no names; give --symfs a folder with a readable copy",
                  problem->message);
}

static const SymbolTable *symbols_of(Binary *binary)
{
    if (once_begin(&binary->symbols_once)) {
        switch (binary->identity.kind) {
        case BINARY_ELF:
        case BINARY_VDSO:
            read_elf_symbols(binary);
            break;
        case BINARY_KERNEL:
            kernel_symbols_take(binary->kernel, &binary->symbols, &binary->problem);
            break;
        case BINARY_MODULE:
            read_module_symbols(binary);
            break;
        case BINARY_JIT_MAP:
            read_jit_symbols(binary);
            break;
        case BINARY_JIT_DUMP:
            read_jit_dump(binary);
            break;
        case BINARY_KERNEL_CODE:
            symbol_table_add(&binary->symbols, (Symbol){0, UINT32_MAX, binary->identity.path}, 0);
            symbol_table_finish(&binary->symbols, ALIASES_LAST);
            break;
        }
        once_end(&binary->symbols_once);
    }
    return &binary->symbols;
}

const GoTable *binary_go_table(Binary *binary)
{
    const ElfImage *code = code_image(binary);
    if (code && once_begin(&binary->go_once)) {
        binary->go = go_table_find(code);
        once_end(&binary->go_once);
    }
    return &binary->go;
}

const JitDump *binary_jit_dump(Binary *binary)
{
    if (binary->identity.kind != BINARY_JIT_DUMP)
        return NULL;
    symbols_of(binary);
    return binary->dump;
}

bool binary_address_of(Binary *binary, uint64_t offset, uint64_t *address)
{
    if (!is_elf(binary)) {
        *address = offset;
        return true;
    }
    const ElfImage *code = code_image(binary);
    return code && elf_image_address_of(code, offset, address);
}

const Symbol *binary_symbol_at(Binary *binary, uint64_t address)
{
    return symbol_table_find(symbols_of(binary), address);
}

const Symbol *binary_symbols(Binary *binary, size_t *count)
{
    const SymbolTable *table = symbols_of(binary);
    *count = table->count;
    return table->symbols;
}

bool binary_is_code(Binary *binary, uint64_t address)
{
    const ElfImage *code = code_image(binary);
    for (size_t i = 0; code && i < code->segment_count; i++)
        if (code->segments[i].is_executable && address - code->segments[i].address < code->segments[i].size)
            return true;
    return !code;
}

const Arch *binary_arch(Binary *binary)
{
    if (binary_jit_dump(binary))
        return arch_by_elf_machine(binary->dump->machine);
    const ElfImage *code = code_image(binary);
    return code ? arch_by_elf_machine(code->machine) : NULL;
}

bool binary_bytes(Binary *binary, uint64_t address, uint64_t size, Bytes *bytes, GError **error)
{
    const char *path = binary->identity.path;
    if (binary_jit_dump(binary)) {
        *bytes = jit_dump_bytes(binary->dump, address, size);
        return bytes->data || fail(error, "%s holds no function at %#" PRIx64, path, address);
    }
    if (binary->identity.kind == BINARY_JIT_MAP)
        return fail(error, "%s holds the names of JIT code but not its instructions; use report for its cost",
                    path);
    if (!is_elf(binary))
        return fail(error, "kallsyms holds the names of kernel code but not its instructions; use report for "
                           "its cost");

    const ElfImage *code = code_image(binary);
    if (!code && binary->problem)
        return fail(error, "%s", binary->problem->message);
    if (!code)
        return fail(error, "%s was not found; give --symfs a folder that has it", path);
    *bytes = elf_image_bytes(code, address, size);
    if (!bytes->data)
        return fail(error, "%s does not hold the %" PRIu64 " bytes at %#" PRIx64 "; it may be damaged", path,
                    size, address);
    return true;
}

const ElfImage *binary_image(Binary *binary, ElfRole role)
{
    return role == ELF_DEBUG ? debug_image(binary) : code_image(binary);
}

DebugInfo *binary_debug_info(Binary *binary)
{
    return binary->debug_info;
}

SourceCache *binary_source_cache(Binary *binary)
{
    return binary->source_cache;
}

Elf *binary_open_elf(Binary *binary, ElfRole role)
{
    const ElfImage *image = binary_image(binary, role);
    return image ? elf_image_handle_for_dwarf(image) : NULL;
}

const char *binary_warning(Binary *binary)
{
    if (is_elf(binary))
        code_image(binary);
    else
        symbols_of(binary);
    return binary->problem ? binary->problem->message : NULL;
}

BinaryStatus binary_status(Binary *binary)
{
    if (binary_warning(binary))
        return binary->identity.kind == BINARY_KERNEL            ? BINARY_KERNEL_HIDDEN
               : strstr(binary->problem->message, "has changed") ? BINARY_CHANGED
                                                                 : BINARY_DAMAGED;
    if (is_elf(binary) && code_image(binary))
        return debug_image(binary)->has_symbol_table || binary->identity.kind == BINARY_VDSO ||
                       binary_go_table(binary)->count
                   ? BINARY_FINE
                   : BINARY_STRIPPED;
    if (symbols_of(binary)->count)
        return BINARY_FINE;
    return binary->identity.kind == BINARY_JIT_MAP ? BINARY_NO_JIT_MAP : BINARY_NOT_FOUND;
}

static void free_file(void *pointer)
{
    BinaryFile *file = pointer;
    g_free(file->place);
    g_free(file->path);
    g_free(file);
}

GPtrArray *binary_files(Binary *binary)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(free_file);
    const ElfImage *code = code_image(binary);
    if (code && binary->identity.kind == BINARY_ELF) {
        g_autofree char *place = g_canonicalize_filename(binary->identity.path, "/");
        const BinaryFile file = {FILE_CODE, g_strdup(place + strspn(place, "/")), g_strdup(code->path),
                                 code->bytes};
        g_ptr_array_add(files, g_memdup2(&file, sizeof file));
    }
    if (binary_jit_dump(binary)) {
        g_autofree char *place = g_canonicalize_filename(binary->identity.path, "/");
        const BinaryFile file = {FILE_JIT_MAP, g_strdup(place + strspn(place, "/")),
                                 g_strdup(binary->dump->path), binary->dump->file->bytes};
        g_ptr_array_add(files, g_memdup2(&file, sizeof file));
    }
    return files;
}

#include "binary/binary.h"

#include "base/error.h"
#include "base/parallel.h"
#include "binary/binary_internal.h"
#include "binary/data_catalog.h"
#include "binary/debug_info.h"
#include "binary/go_table.h"
#include "binary/jit_dump.h"
#include "binary/locate.h"
#include "binary/source_cache.h"

#include <inttypes.h>

Binary *binary_new(BinaryStore *store, const BinarySearch *search, const BinaryIdentity *identity)
{
    Binary *binary = g_new(Binary, 1);
    *binary = (Binary){.store = store, .search = search, .identity = *identity};
    binary->identity.path = g_strdup(identity->path);
    binary->identity.reference_name = g_strdup(identity->reference_name);
    binary->identity.kernel_release = g_strdup(identity->kernel_release);
    binary->identity.host = g_strdup(identity->host);
    binary->identity.kcore_dir = g_strdup(identity->kcore_dir);
    if (identity->symfs) {
        binary->own_search = *search;
        binary->own_search.symfs = binary->identity.symfs = g_strdup(identity->symfs);
        binary->search = search = &binary->own_search;
    }
    binary->code_once = binary->debug_once = binary->alt_once = binary->symbols_once = ONCE_INIT;
    binary->go_once = ONCE_INIT;
    if (identity->kind == BINARY_KERNEL)
        binary->kernel = kernel_symbols_new(search, &binary->identity);
    binary->debug_info = debug_info_new(binary, search, binary_store_texts(store));
    binary->data_catalog = data_catalog_new(binary->debug_info);
    binary->source_cache = source_cache_new();
    pthread_mutex_init(&binary->listed_lock, NULL);
    pthread_mutex_init(&binary->source_files_lock, NULL);
    return binary;
}

void binary_free(Binary *binary)
{
    source_cache_free(binary->source_cache);
    g_clear_pointer(&binary->source_files, g_hash_table_unref);
    g_clear_pointer(&binary->listed, g_hash_table_unref);
    data_catalog_free(binary->data_catalog);
    debug_info_free(binary->debug_info);
    symbol_table_clear(&binary->symbols);
    jit_dump_free(binary->dump);
    kernel_symbols_free(binary->kernel);
    elf_image_free(binary->code);
    elf_image_free(binary->debug);
    elf_image_free(binary->alt);
    elf_image_free(binary->mini);
    g_clear_error(&binary->code_problem);
    g_clear_error(&binary->debug_problem);
    g_clear_error(&binary->symbols_problem);
    g_free(binary->jit_path);
    g_free((char *)binary->identity.host);
    g_free((char *)binary->identity.symfs);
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

Binary *binary_kernel(const Binary *binary)
{
    if (binary->identity.kernel)
        return binary->identity.kernel;
    Binary *kernel, *any = binary_store_kernel(binary->store, 0);
    for (size_t i = 0; (kernel = binary_store_kernel(binary->store, i)); i++)
        if (kernel->identity.recording_time == binary->identity.recording_time &&
            kernel->identity.part == binary->identity.part)
            return kernel;
    return binary->identity.part && binary_store_kernel(binary->store, 1) ? NULL : any;
}

/* A recording without a header says nothing of its vdso, but its kernel's addresses may vouch for it. */
static bool is_vouched_for(const Binary *vdso)
{
    const Binary *kernel = binary_kernel(vdso);
    return !vdso->identity.build_id.size && !vdso->identity.kernel_release && kernel &&
           kernel_symbols_are_running(kernel->kernel);
}

static void find_code(Binary *binary)
{
    const BinaryIdentity *identity = &binary->identity;
    GError **problem = &binary->code_problem;
    if (identity->kind == BINARY_ELF || (identity->kind == BINARY_MODULE && identity->reference_address))
        binary->code = locate_code(binary->search, identity, problem);
    else if (identity->kind == BINARY_VDSO)
        binary->code = locate_vdso(binary->search, identity, is_vouched_for(binary), problem);
    else if (identity->kind == BINARY_KERNEL)
        binary->code =
            locate_vmlinux(binary->search, identity, !kernel_symbols_have_listing(binary->kernel), problem);
    if (binary->code && binary->kernel)
        binary->slide =
            identity->reference_address - elf_image_symbol_address(binary->code, identity->reference_name);
}

const ElfImage *binary_code_image(Binary *binary)
{
    if (once_begin(&binary->code_once)) {
        find_code(binary);
        once_end(&binary->code_once);
    }
    return binary->code;
}

const ElfImage *binary_debug_image(Binary *binary)
{
    const ElfImage *code = binary_code_image(binary);
    if (code && (is_elf(binary) || binary->identity.kind == BINARY_MODULE) &&
        once_begin(&binary->debug_once)) {
        binary->debug = locate_debug(binary->search, &binary->identity, code, &binary->debug_problem);
        once_end(&binary->debug_once);
    }
    return binary->debug ? binary->debug : code;
}

const ElfImage *binary_alt_image(Binary *binary)
{
    const ElfImage *debug = binary_debug_image(binary);
    if (debug && once_begin(&binary->alt_once)) {
        binary->alt = locate_debug_alt(binary->search, &binary->identity, debug);
        once_end(&binary->alt_once);
    }
    return binary->alt;
}

const GoTable *binary_go_table(Binary *binary)
{
    const ElfImage *code = binary_code_image(binary);
    if (code && once_begin(&binary->go_once)) {
        binary->go = go_table_find(code);
        once_end(&binary->go_once);
    }
    return &binary->go;
}

bool binary_address_of(Binary *binary, uint64_t offset, uint64_t *address)
{
    if (!is_elf(binary)) {
        *address = binary->kernel && binary_code_image(binary) ? offset - binary->slide : offset;
        return true;
    }
    const ElfImage *code = binary_code_image(binary);
    return code && elf_image_address_of(code, offset, address);
}

bool binary_is_code(Binary *binary, uint64_t address)
{
    const ElfImage *code = binary->identity.kind == BINARY_MODULE ? NULL : binary_code_image(binary);
    for (size_t i = 0; code && i < code->segment_count; i++)
        if (code->segments[i].is_executable && address - code->segments[i].address < code->segments[i].size)
            return true;
    return !code;
}

/* From a kcore, for the kernel or a module. */
static Bytes running_code(Binary *binary, uint64_t address, uint64_t size, unsigned *machine)
{
    const bool is_module = binary->identity.kind == BINARY_MODULE;
    const Binary *owner = is_module ? binary_kernel(binary) : binary;
    if (!owner || !owner->kernel)
        return (Bytes){0};
    const uint64_t recorded = address + (is_module ? binary->identity.reference_address : binary->slide);
    return kernel_symbols_code(owner->kernel, &binary->identity, recorded, size, machine);
}

const Arch *binary_arch(Binary *binary)
{
    if (binary_jit_dump(binary))
        return arch_by_elf_machine(binary->dump->machine);
    const ElfImage *code = binary_code_image(binary);
    unsigned machine = code ? code->machine : EM_NONE;
    if (!code)
        running_code(binary, 0, 0, &machine);
    return arch_by_elf_machine(machine);
}

bool binary_bytes(Binary *binary, uint64_t address, uint64_t size, Bytes *bytes, GError **error)
{
    const char *path = binary->identity.path;
    if (binary_jit_dump(binary)) {
        *bytes = jit_dump_bytes(binary->dump, address, size);
        return bytes->data || fail(error, "%s holds no function at %#" PRIx64, path, address);
    }
    if (binary->identity.kind == BINARY_LISTED && binary->identity.build_id.size)
        return fail(error, "%s with build id %s was not found; give --search-path a folder that has it", path,
                    build_id_hex(&binary->identity.build_id).text);
    if (binary->identity.kind == BINARY_LISTED)
        return fail(error,
                    "the table has no build id to find the code of %s by; annotate the recording itself",
                    path);
    if (binary->identity.kind == BINARY_JIT_MAP)
        return fail(error, "%s holds the names of JIT code but not its instructions; use report for its cost",
                    path);

    const ElfImage *code = binary_code_image(binary);
    *bytes = running_code(binary, address, size, &(unsigned){0});
    if (bytes->data)
        return true;
    if (!code && binary->code_problem)
        return fail(error, "%s", binary->code_problem->message);
    if (!code && !is_elf(binary))
        return fail(error, "kallsyms holds the names of kernel code but not its instructions; give -k a "
                           "vmlinux, or record with --kcore");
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
    return role == ELF_DEBUG ? binary_debug_image(binary) : binary_code_image(binary);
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
    /* A module's headers have none of the addresses that it is known by. */
    const ElfImage *image = binary->identity.kind == BINARY_MODULE ? NULL : binary_image(binary, role);
    return image ? elf_image_handle(image) : NULL;
}

uint64_t binary_debug_shift(Binary *binary)
{
    const ElfImage *debug = binary_image(binary, ELF_DEBUG);
    return debug && !binary->code->has_dwarf ? elf_image_shift(binary->code, debug) : 0;
}

BuildId binary_build_id(Binary *binary)
{
    const ElfImage *code = is_elf(binary) ? binary_code_image(binary) : NULL;
    return code && code->build_id.size ? code->build_id : binary->identity.build_id;
}

void binary_release_code(Binary *binary)
{
    elf_image_release_sections(binary_code_image(binary),
                               (const char *[]){".text", ".rodata", ".eh_frame", ".symtab", ".dynsym",
                                                ".dynstr", ".gnu.hash", ".rela.dyn", ".eh_frame_hdr", NULL});
}

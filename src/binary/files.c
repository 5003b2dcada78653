#include "binary/binary_internal.h"
#include "binary/hunt.h"
#include "binary/locate.h"

static void free_file(void *pointer)
{
    BinaryFile *file = pointer;
    g_free(file->place);
    g_free(file->path);
    g_free(file);
}

/* Takes the place. */
static void add_file(GPtrArray *files, FileRole role, char *place, const char *path, Bytes bytes)
{
    g_autofree char *plain = g_canonicalize_filename(place, "/");
    const BinaryFile file = {role, g_strdup(plain + strspn(plain, "/")), g_strdup(path), bytes};
    g_ptr_array_add(files, g_memdup2(&file, sizeof file));
    g_free(place);
}

static void add_image(GPtrArray *files, FileRole role, char *place, const ElfImage *image)
{
    add_file(files, role, place, image->file ? image->path : NULL, image->bytes);
}

static char *code_place(const BinaryIdentity *identity)
{
    if (identity->build_id.size)
        return cache_place(&identity->build_id, identity->kind == BINARY_VDSO ? "vdso" : "elf");
    return g_strdup(identity->kind == BINARY_KERNEL ? "boot/vmlinux" : identity->path);
}

GPtrArray *binary_files(Binary *binary)
{
    const BinaryIdentity *identity = &binary->identity;
    GPtrArray *files = g_ptr_array_new_with_free_func(free_file);
    binary_symbols(binary, &(size_t){0});
    const ElfImage *alt = binary_alt_image(binary);
    if (binary->code)
        add_image(files, identity->kind == BINARY_VDSO ? FILE_VDSO : FILE_CODE, code_place(identity),
                  binary->code);
    if (binary->debug)
        add_image(files, FILE_DEBUG, debug_place(identity, binary->code), binary->debug);
    if (alt)
        add_image(files, FILE_DEBUG_ALT, cache_place(&alt->build_id, "debug"), alt);
    if (binary->listing)
        add_file(files, FILE_KALLSYMS, g_strdup(binary->listing->place), binary->listing->path, (Bytes){0});
    if (binary->jit_path)
        add_file(files, FILE_JIT_MAP, g_strdup(identity->path), binary->jit_path,
                 binary->dump ? binary->dump->file->bytes : (Bytes){0});
    return files;
}

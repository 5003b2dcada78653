#include "binary/kcore.h"

#include "base/mapped_file.h"

#include <gelf.h>
#include <unistd.h>

enum { LARGEST_PIECE = 64 << 20 };

struct Kcore {
    int descriptor;
    Elf *elf;
    GElf_Ehdr header;
    GPtrArray *pieces;
};

Kcore *kcore_open(const char *path)
{
    const int descriptor = regular_file_open(path, NULL);
    if (descriptor < 0)
        return NULL;
    Kcore *core = g_new(Kcore, 1);
    *core = (Kcore){descriptor, elf_begin(descriptor, ELF_C_READ, NULL),
                    .pieces = g_ptr_array_new_with_free_func(g_free)};
    if (!gelf_getehdr(core->elf, &core->header))
        g_clear_pointer(&core, kcore_free);
    return core;
}

void kcore_free(Kcore *core)
{
    if (!core)
        return;
    elf_end(core->elf);
    close(core->descriptor);
    g_ptr_array_unref(core->pieces);
    g_free(core);
}

unsigned kcore_machine(const Kcore *core)
{
    return core->header.e_machine;
}

Bytes kcore_bytes(Kcore *core, uint64_t address, uint64_t size)
{
    GElf_Phdr segment;
    for (int i = 0; size <= LARGEST_PIECE && gelf_getphdr(core->elf, i, &segment); i++) {
        const uint64_t distance = address - segment.p_vaddr;
        if (segment.p_type != PT_LOAD || distance >= segment.p_filesz || size > segment.p_filesz - distance)
            continue;
        g_autofree uint8_t *piece = g_malloc(size + 1);
        if (pread(core->descriptor, piece, size, (off_t)(segment.p_offset + distance)) != (ssize_t)size)
            break;
        g_ptr_array_add(core->pieces, piece);
        return (Bytes){g_steal_pointer(&piece), size};
    }
    return (Bytes){0};
}

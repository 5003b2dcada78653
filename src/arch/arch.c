#include "arch/arch.h"

#include "arch/decoder.h"
#include "arch/operations.h"
#include "arch/registers.h"

#include <elf.h>
#include <glib.h>

static const Arch architectures[] = {
    {
        .name = "x86_64",
        .elf_machine = EM_X86_64,
        .registers = &x86_64_registers,
        .decoder = &x86_64_decoder,
        .lowering = &x86_64_lowering,
        .system_call = {0x0f, 0x05},
        .system_call_size = 2,
    },
    {
        .name = "aarch64",
        .elf_machine = EM_AARCH64,
        .registers = &arm64_registers,
        .decoder = &arm64_decoder,
        .lowering = &arm64_lowering,
        .system_call = {0x01, 0x00, 0x00, 0xd4},
        .system_call_size = 4,
    },
    {
        .name = "i686",
        .elf_machine = EM_386,
        .decoder = &i386_decoder,
        .system_call = {0xcd, 0x80},
        .system_call_size = 2,
    },
    {
        .name = "armv7l",
        .elf_machine = EM_ARM,
        .decoder = &arm_decoder,
        .system_call = {0x00, 0x00, 0x00, 0xef},
        .system_call_size = 4,
        .short_system_call = {0x00, 0xdf},
    },
    {
        .name = "ppc64le",
        .elf_machine = EM_PPC64,
        .decoder = &powerpc_little_decoder,
        .system_call = {0x02, 0x00, 0x00, 0x44},
        .system_call_size = 4,
    },
    {
        .name = "ppc64",
        .elf_machine = EM_PPC64,
        .decoder = &powerpc_big_decoder,
        .system_call = {0x44, 0x00, 0x00, 0x02},
        .system_call_size = 4,
    },
};

const Arch *arch_by_name(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(architectures); i++)
        if (g_strcmp0(architectures[i].name, name) == 0)
            return &architectures[i];
    return NULL;
}

const Arch *arch_by_elf_machine(unsigned machine)
{
    for (size_t i = 0; i < G_N_ELEMENTS(architectures); i++)
        if (architectures[i].elf_machine == machine)
            return &architectures[i];
    return NULL;
}

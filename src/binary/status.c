#include "binary/binary_internal.h"

static const struct {
    const char *name, *remedy;
} statuses[BINARY_STATUSES] = {
    [BINARY_FINE] = {"fine", ""},
    [BINARY_NOT_FOUND] = {"not found", "give --search-path or --symfs a folder that has the recorded file"},
    [BINARY_CHANGED] = {"changed", "record again, or give --symfs a folder with the recorded file"},
    [BINARY_DAMAGED] = {"damaged or unreadable", "give --search-path or --symfs a folder with a good copy"},
    [BINARY_STRIPPED] = {"stripped", "install its debug package (-dbgsym, -debuginfo), set DEBUGINFOD_URLS, "
                                     "or build it without stripping"},
    [BINARY_KERNEL_HIDDEN] = {"kernel addresses hidden",
                              "set the sysctl kernel.kptr_restrict to 0 and record again"},
    [BINARY_OTHER_BOOT] =
        {"another boot or kernel",
         "give --kallsyms a copy of /proc/kallsyms from the recorded boot, or -k its vmlinux"},
    [BINARY_NO_JIT_MAP] =
        {"no JIT map",
         "have the runtime write one: node --perf-basic-prof, python -X perf, java -XX:+DumpPerfMapAtExit"},
};

const char *binary_status_name(BinaryStatus status)
{
    return statuses[status].name;
}

const char *binary_status_remedy(BinaryStatus status)
{
    return statuses[status].remedy;
}

static const GError *first_problem(Binary *binary)
{
    binary_symbols(binary, &(size_t){0});
    if (binary->identity.kind == BINARY_MODULE && binary->listing)
        return NULL;
    /* A server that failed us matters least. */
    const GError *problems[] = {binary->code_problem, binary->symbols_problem, binary->debug_problem};
    const GError *first = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(problems); i++)
        if (problems[i] && (!first || first->code == BINARY_FINE))
            first = problems[i];
    return first;
}

const char *binary_warning(Binary *binary)
{
    const GError *problem = first_problem(binary);
    return problem ? problem->message : NULL;
}

BinaryStatus binary_status(Binary *binary)
{
    const GError *problem = first_problem(binary);
    const BinaryKind kind = binary->identity.kind;
    if (binary->listing || binary->jit_path || kind == BINARY_KERNEL_CODE)
        return BINARY_FINE;
    if (problem && problem->code != BINARY_FINE)
        return problem->code;
    if (binary->code) {
        const bool is_whole = binary->code->has_symbol_table ||
                              binary_debug_image(binary)->has_symbol_table || binary->mini ||
                              kind == BINARY_VDSO || elf_image_section(binary->code, ".gopclntab").data;
        return is_whole ? BINARY_FINE : BINARY_STRIPPED;
    }
    if (kind == BINARY_KERNEL || kind == BINARY_MODULE)
        return binary->identity.reference_address ? BINARY_OTHER_BOOT : BINARY_KERNEL_HIDDEN;
    return kind == BINARY_JIT_MAP ? BINARY_NO_JIT_MAP : BINARY_NOT_FOUND;
}

/* Where each kind of binary gets its symbols from. */
#include "binary/binary_internal.h"

#include "binary/elf_symbols.h"
#include "binary/hunt.h"
#include "binary/jit_map.h"
#include "binary/locate.h"

/* Returns false if there is no file. */
static bool read_elf_symbols(Binary *binary)
{
    const ElfImage *code = binary_code_image(binary), *full = binary_debug_image(binary);
    if (!code)
        return false;
    if (code->has_symbol_table || !full->has_symbol_table)
        full = code;
    if (!full->has_symbol_table)
        binary->mini = elf_image_of_mini_debug(code);
    elf_symbols_read(&binary->symbols, code, binary->mini ? binary->mini : full);
    elf_image_release_sections(code, (const char *[]){".symtab", ".dynsym", ".dynstr", ".rela.dyn", NULL});
    return true;
}

static void read_module_symbols(Binary *binary)
{
    const Binary *owner = binary_kernel(binary);
    binary->listing =
        owner ? kernel_symbols_of_module(owner->kernel, &binary->identity, &binary->symbols) : NULL;
    if (!binary->listing)
        read_elf_symbols(binary);
}

static void read_jit_symbols(Binary *binary)
{
    if (binary->identity.is_superseded) {
        set_problem(&binary->symbols_problem, BINARY_NO_JIT_MAP,
                    "processes of several hosts would share %s, so their JIT code has no names; run `hotlens "
                    "archive` on each host",
                    binary->identity.path);
        return;
    }
    g_autofree char *path = locate_jit_map(binary->search, &binary->identity);
    g_autoptr(GError) problem = NULL;
    if (binary->identity.kind == BINARY_JIT_MAP)
        jit_map_read(&binary->symbols, path, &problem);
    else if ((binary->dump = jit_dump_open(path, &problem)))
        jit_dump_symbols(binary->dump, &binary->symbols);
    if (!problem)
        binary->jit_path = g_steal_pointer(&path);
    else if (!is_missing_file(problem))
        set_problem(&binary->symbols_problem, BINARY_DAMAGED,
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
            if (!read_elf_symbols(binary))
                binary->listing =
                    kernel_symbols_take(binary->kernel, &binary->symbols, &binary->symbols_problem);
            break;
        case BINARY_MODULE:
            read_module_symbols(binary);
            break;
        case BINARY_JIT_MAP:
        case BINARY_JIT_DUMP:
            read_jit_symbols(binary);
            break;
        case BINARY_LISTED:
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

const JitDump *binary_jit_dump(Binary *binary)
{
    if (binary->identity.kind != BINARY_JIT_DUMP)
        return NULL;
    symbols_of(binary);
    return binary->dump;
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

#include "arch/capstone.h"

#include "base/error.h"
#include "base/library.h"

#define CAPSTONE_SONAME "libcapstone.so." G_STRINGIFY(CS_API_MAJOR)

Capstone *capstone_open(cs_arch arch, cs_mode mode, GError **error)
{
    void *library = library_open(CAPSTONE_SONAME, 0, NULL);
    csh handle;
    if (!library || LIBRARY_FUNCTION(library, cs_open)(arch, mode, &handle) != CS_ERR_OK) {
        set_error(error, ERROR_NO_RESULT, "its architecture needs " CAPSTONE_SONAME "; install it");
        return NULL;
    }
    if (arch == CS_ARCH_ARM)
        LIBRARY_FUNCTION(library, cs_option)(handle, CS_OPT_DETAIL, CS_OPT_ON);
    Capstone *capstone = g_new(Capstone, 1);
    *capstone = (Capstone){.handle = handle,
                           .instruction = LIBRARY_FUNCTION(library, cs_malloc)(handle),
                           .next = LIBRARY_FUNCTION(library, cs_disasm_iter),
                           .library = library,
                           .swapped = !(mode & CS_MODE_BIG_ENDIAN) == (G_BYTE_ORDER == G_BIG_ENDIAN)};
    return capstone;
}

void capstone_close(void *state)
{
    Capstone *capstone = state;
    LIBRARY_FUNCTION(capstone->library, cs_free)(capstone->instruction, 1);
    LIBRARY_FUNCTION(capstone->library, cs_close)(&capstone->handle);
    g_free(capstone);
}

bool capstone_decode(Capstone *capstone, Bytes bytes, uint64_t address, Decoded *decoded)
{
    if (!capstone->next(capstone->handle, &bytes.data, &bytes.size, &address, capstone->instruction))
        return false;
    *decoded = (Decoded){.size = (uint8_t)capstone->instruction->size};
    return true;
}

void capstone_write(const Capstone *capstone, Decoded *decoded, GString *text)
{
    if (!text)
        return;
    decoded->mnemonic_length = (uint8_t)g_string_assign(text, capstone->instruction->mnemonic)->len;
    const char *operands = capstone->instruction->op_str, *comma = strrchr(operands, ',');
    size_t length = strlen(operands);
    if (decoded->target_kind == TARGET_CODE)
        length = comma ? (size_t)(comma + 1 - operands) : 0;
    if (length)
        g_string_append_len(g_string_append_c(text, ' '), operands, (gssize)length);
}

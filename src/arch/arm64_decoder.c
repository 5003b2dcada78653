/* Capstone gives the text. Kinds and targets come from the encodings in Arm's reference manual. */
#include "arch/capstone.h"

enum { CALLEE_SAVED = 0x3ff80000, ZERO_REGISTER = 31 };

static void *open_arm64(GError **error)
{
    return capstone_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, error);
}

void arm64_find_branch(uint32_t word, uint64_t address, Decoded *decoded)
{
    const bool tests_bit = (word & 0x7e000000) == 0x36000000;
    if ((word & 0x7c000000) == 0x14000000) { /* b, bl */
        decoded->kind = word >> 31 ? INSTRUCTION_CALL : INSTRUCTION_JUMP;
        set_target(decoded, TARGET_CODE, address + signed_bit_field(word, 0, 26) * 4);
    } else if (tests_bit || (word & 0x7e000000) == 0x34000000 || word >> 24 == 0x54) { /* cbz, b.cond */
        decoded->kind = INSTRUCTION_JUMP;
        decoded->is_conditional = true;
        set_target(decoded, TARGET_CODE, address + signed_bit_field(word, 5, tests_bit ? 14 : 19) * 4);
    } else if ((word & 0xfe000000) == 0xd6000000) { /* br, blr, ret, eret */
        const unsigned form = bit_field(word, 21, 3);
        decoded->kind = form == 0 ? INSTRUCTION_JUMP : form == 1 ? INSTRUCTION_CALL : INSTRUCTION_RETURN;
    } else if ((word & 0xffe0001f) == 0xd4000001) {
        decoded->kind = INSTRUCTION_SYSTEM_CALL;
    }
}

static void find_data(const Capstone *capstone, uint32_t word, uint64_t address, Decoded *decoded)
{
    const unsigned base = bit_field(word, 5, 5);
    const uint64_t offset = bit_field(word, 10, 12);
    const bool has_page = capstone->known >> base & 1;
    if ((word & 0x3b000000) == 0x18000000) { /* a literal */
        set_target(decoded, TARGET_DATA, address + signed_bit_field(word, 5, 19) * 4);
    } else if ((word & 0x9f000000) == 0x10000000) { /* adr */
        set_target(decoded, TARGET_DATA,
                   address + signed_bit_field(word, 5, 19) * 4 + bit_field(word, 29, 2));
    } else if (has_page && (word & 0xffc00000) == 0x91000000) { /* add */
        set_target(decoded, TARGET_DATA, capstone->values[base] + offset);
    } else if (has_page && (word & 0x3b000000) == 0x39000000) { /* a load or store, scaled by its size */
        const unsigned scale = (word & 0x04800000) == 0x04800000 ? 4 : word >> 30;
        set_target(decoded, TARGET_DATA, capstone->values[base] + (offset << scale));
    }
}

/* A page is forgotten whenever its register may have been written. */
static void follow_pages(Capstone *capstone, uint32_t word, uint64_t address, const Decoded *decoded)
{
    const unsigned first = bit_field(word, 0, 5);
    const bool has_plain_offset = (word & 0x3b000000) == 0x39000000;
    if ((word & 0x9f000000) == 0x90000000 && first != ZERO_REGISTER) { /* adrp */
        const uint64_t pages = signed_bit_field(word, 5, 19) * 4 + bit_field(word, 29, 2);
        capstone_remember(capstone, first, ((address >> 12) + pages) << 12);
    } else if (decoded->kind == INSTRUCTION_CALL) {
        capstone->known &= CALLEE_SAVED;
    } else if (decoded->kind != INSTRUCTION_PLAIN) {
        capstone->known = decoded->is_conditional ? capstone->known : 0;
    } else if (!has_plain_offset && (word & 0x0a000000) == 0x08000000) { /* pairs, write-back, exclusives */
        capstone->known &= ~(1U << first | 1U << bit_field(word, 5, 5) | 1U << bit_field(word, 10, 5) |
                             1U << bit_field(word, 16, 5));
    } else if (!has_plain_offset || (!bit_field(word, 26, 1) && bit_field(word, 22, 2))) {
        capstone->known &= ~(1U << first);
    }
}

static bool decode(void *state, Bytes bytes, uint64_t address, Decoded *decoded, GString *text)
{
    Capstone *capstone = state;
    if (!capstone_decode(capstone, bytes, address, decoded)) {
        capstone->known = 0;
        return false;
    }
    const uint32_t word = load_u32(bytes.data, capstone->swapped);
    arm64_find_branch(word, address, decoded);
    find_data(capstone, word, address, decoded);
    follow_pages(capstone, word, address, decoded);
    capstone_write(capstone, decoded, text);
    return true;
}

const Decoder arm64_decoder = {.unit = 4, .open = open_arm64, .close = capstone_close, .decode = decode};

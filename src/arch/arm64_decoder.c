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

/* Capstone 4 knows neither pointer authentication nor branch target identification. */
static const struct {
    uint32_t word;
    unsigned registers; /* how many of the fields at bits 5 and 0 are operands */
    const char *text;
} protections[] = {
    {0xd65f0bff, 0, "retaa"},     {0xd65f0fff, 0, "retab"},     {0xd69f0bff, 0, "eretaa"},
    {0xd69f0fff, 0, "eretab"},    {0xd61f081f, 1, "braaz"},     {0xd61f0c1f, 1, "brabz"},
    {0xd63f081f, 1, "blraaz"},    {0xd63f0c1f, 1, "blrabz"},    {0xd71f0800, 2, "braa"},
    {0xd71f0c00, 2, "brab"},      {0xd73f0800, 2, "blraa"},     {0xd73f0c00, 2, "blrab"},
    {0xd503211f, 0, "pacia1716"}, {0xd503215f, 0, "pacib1716"}, {0xd503219f, 0, "autia1716"},
    {0xd50321df, 0, "autib1716"}, {0xd503231f, 0, "paciaz"},    {0xd503233f, 0, "paciasp"},
    {0xd503235f, 0, "pacibz"},    {0xd503237f, 0, "pacibsp"},   {0xd503239f, 0, "autiaz"},
    {0xd50323bf, 0, "autiasp"},   {0xd50323df, 0, "autibz"},    {0xd50323ff, 0, "autibsp"},
    {0xd503241f, 0, "bti"},       {0xd503245f, 0, "bti c"},     {0xd503249f, 0, "bti j"},
    {0xd50324df, 0, "bti jc"},    {0xd50320ff, 0, "xpaclri"},
};

static void append_register(GString *text, const char *before, unsigned number, const char *last)
{
    g_string_append(text, before);
    if (number == ZERO_REGISTER)
        g_string_append(text, last);
    else
        g_string_append_printf(text, "x%u", number);
}

static bool decode_protection(uint32_t word, Decoded *decoded, GString *text)
{
    static const uint32_t operand_bits[] = {0, 0x3e0, 0x3ff};
    for (size_t i = 0; word >> 26 == 0x35 && i < G_N_ELEMENTS(protections); i++) {
        if ((word & ~operand_bits[protections[i].registers]) != protections[i].word)
            continue;
        *decoded = (Decoded){.size = 4};
        if (!text)
            return true;
        decoded->mnemonic_length = (uint8_t)strcspn(g_string_assign(text, protections[i].text)->str, " ");
        if (protections[i].registers > 0)
            append_register(text, " ", bit_field(word, 5, 5), "xzr");
        if (protections[i].registers > 1)
            append_register(text, ", ", bit_field(word, 0, 5), "sp");
        return true;
    }
    return false;
}

static bool decode(void *state, Bytes bytes, uint64_t address, Decoded *decoded, GString *text)
{
    Capstone *capstone = state;
    if (bytes.size < 4)
        return false;
    const uint32_t word = load_u32(bytes.data, capstone->swapped);
    const bool is_protection = decode_protection(word, decoded, text);
    if (!is_protection && !capstone_decode(capstone, bytes, address, decoded)) {
        capstone->known = 0;
        return false;
    }
    arm64_find_branch(word, address, decoded);
    find_data(capstone, word, address, decoded);
    follow_pages(capstone, word, address, decoded);
    if (!is_protection)
        capstone_write(capstone, decoded, text);
    return true;
}

const Decoder arm64_decoder = {.unit = 4, .open = open_arm64, .close = capstone_close, .decode = decode};

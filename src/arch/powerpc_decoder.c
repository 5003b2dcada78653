/* Capstone gives the text. Kinds and targets come from the encodings in the Power ISA. */
#include "arch/capstone.h"

enum { PREFIX = 1, ADDI = 14, ADDIS = 15, BC = 16, SC = 17, B = 18, BRANCH_TO_REGISTER = 19 };
enum { FIRST_ACCESS = 32, LAST_ACCESS = 55, LD = 58, STD = 62 };
enum { BCLR = 16, BCCTR = 528, BCTAR = 560 };
enum { TOC = 2, ENTRY = 12 };

static void *open_little(GError **error)
{
    return capstone_open(CS_ARCH_PPC, CS_MODE_64 | CS_MODE_LITTLE_ENDIAN, error);
}

static void *open_big(GError **error)
{
    return capstone_open(CS_ARCH_PPC, CS_MODE_64 | CS_MODE_BIG_ENDIAN, error);
}

static void find_branch(uint32_t word, uint64_t address, Decoded *decoded)
{
    enum { ALWAYS = 0x14 };
    const unsigned opcode = word >> 26, extended = bit_field(word, 1, 10);
    const bool links = word & 1;
    if (opcode == B || opcode == BC) {
        const uint64_t distance = signed_bit_field(word, 2, opcode == B ? 24 : 14) * 4;
        set_target(decoded, TARGET_CODE, (word & 2 ? 0 : address) + distance);
        /* Linking to the next instruction only reads the program counter. */
        decoded->kind = links && decoded->target != address + 4 ? INSTRUCTION_CALL : INSTRUCTION_JUMP;
    } else if (opcode == BRANCH_TO_REGISTER && (extended == BCLR || extended == BCCTR || extended == BCTAR)) {
        decoded->kind = links ? INSTRUCTION_CALL : extended == BCLR ? INSTRUCTION_RETURN : INSTRUCTION_JUMP;
    } else {
        decoded->kind = opcode == SC ? INSTRUCTION_SYSTEM_CALL : INSTRUCTION_PLAIN;
        return;
    }
    decoded->is_conditional = opcode != B && (bit_field(word, 21, 5) & ALWAYS) != ALWAYS;
}

/* An ELFv2 function starts by working out the table of contents, from its own address in r12. */
static void follow_toc(Capstone *capstone, uint32_t word, uint64_t address, Decoded *decoded)
{
    const unsigned opcode = word >> 26, to = bit_field(word, 21, 5), from = bit_field(word, 16, 5);
    if (!capstone->has_begun && opcode == ADDIS && to == TOC)
        capstone_remember(capstone, from, from == ENTRY ? address : 0);
    capstone->has_begun = true;
    const bool is_known = capstone->known >> from & 1, is_double = opcode == LD || opcode == STD;
    const uint64_t offset = signed_bit_field(is_double ? word & ~3U : word, 0, 16);
    const uint64_t value = capstone->values[from] + (opcode == ADDIS ? offset << 16 : offset);
    const bool is_branch = decoded->kind != INSTRUCTION_PLAIN;
    capstone->known &= (is_branch ? 0 : ~(1U << to | 1U << from)) | 1U << TOC;
    if (!is_known)
        return;
    if (opcode == ADDIS || (opcode == ADDI && to == TOC))
        capstone_remember(capstone, to, value);
    else if (opcode == ADDI || is_double || (opcode >= FIRST_ACCESS && opcode <= LAST_ACCESS))
        set_target(decoded, TARGET_DATA, value);
}

static bool decode(void *state, Bytes bytes, uint64_t address, Decoded *decoded, GString *text)
{
    Capstone *capstone = state;
    if (bytes.size < 4)
        return false;
    const uint32_t word = load_u32(bytes.data, capstone->swapped);
    if (word >> 26 == PREFIX || !capstone_decode(capstone, bytes, address, decoded)) {
        capstone->known &= 1U << TOC;
        *decoded = (Decoded){.kind = INSTRUCTION_BYTES, .size = 8};
        return word >> 26 == PREFIX && bytes.size >= 8;
    }
    find_branch(word, address, decoded);
    follow_toc(capstone, word, address, decoded);
    capstone_write(capstone, decoded, text);
    return true;
}

const Decoder powerpc_little_decoder = {
    .unit = 4, .open = open_little, .close = capstone_close, .decode = decode};
const Decoder powerpc_big_decoder = {.unit = 4, .open = open_big, .close = capstone_close, .decode = decode};

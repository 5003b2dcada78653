/* The operands come from the encodings in Arm's reference manual: Capstone 4 gives no size for an access, and
 * does not know the atomic instructions. */
#include "arch/capstone.h"
#include "arch/operations.h"

enum { LINK_REGISTER = 30, STACK_OR_ZERO = 31 };

/* For a field in which 31 is the zero register. */
static uint8_t register_at(uint32_t word, unsigned lowest)
{
    const uint8_t number = (uint8_t)bit_field(word, lowest, 5);
    return number == STACK_OR_ZERO ? NO_REGISTER : number;
}

static uint8_t base_of(uint32_t word)
{
    return (uint8_t)bit_field(word, 5, 5);
}

static uint8_t transferred(uint32_t word, unsigned lowest)
{
    return bit_field(word, 26, 1) ? NO_REGISTER : register_at(word, lowest);
}

static void lower_pair(uint32_t word, Lowered *lowered)
{
    enum { AFTER = 1, BEFORE = 3 };
    const unsigned size = 4U << (bit_field(word, 26, 1) ? word >> 30 : word >> 31),
                   mode = bit_field(word, 23, 2);
    const int64_t offset = (int64_t)signed_bit_field(word, 15, 7) * size;
    const OperationKind kind = bit_field(word, 22, 1) ? OPERATION_LOAD : OPERATION_STORE;
    const uint8_t base = base_of(word);
    lowered_add(lowered, OPERATION_SET, REGISTER_SCRATCH, sum_of(base, mode == AFTER ? 0 : offset), 0);
    lowered_add(lowered, kind, transferred(word, 0), sum_of(REGISTER_SCRATCH, 0), size);
    lowered_add(lowered, kind, transferred(word, 10), sum_of(REGISTER_SCRATCH, size), size);
    if (mode == AFTER || mode == BEFORE)
        lowered_add(lowered, OPERATION_SET, base, sum_of(base, offset), 0);
    lowered->access_size = (uint8_t)(2 * size);
    lowered->is_bookkeeping = base == STACK_OR_ZERO && transferred(word, 10) == LINK_REGISTER;
}

static void lower_single(uint32_t word, Lowered *lowered)
{
    enum { ATOMIC = 0, AFTER = 1, BY_REGISTER = 2, BEFORE = 3, LOAD_ACQUIRE = 0xc };
    const bool is_vector = bit_field(word, 26, 1);
    const unsigned size = is_vector && bit_field(word, 23, 1) ? 16 : 1U << (word >> 30);
    const unsigned direction = bit_field(word, 22, is_vector ? 1 : 2), mode = bit_field(word, 10, 2);
    const OperationKind kind = direction ? OPERATION_LOAD : OPERATION_STORE;
    const bool prefetches = !is_vector && size == 8 && direction == 2;
    const uint8_t base = base_of(word), subject = prefetches ? NO_REGISTER : transferred(word, 0);
    if (bit_field(word, 24, 1)) {
        lowered_add(lowered, kind, subject, sum_of(base, (int64_t)bit_field(word, 10, 12) * size), size);
    } else if (!bit_field(word, 21, 1)) {
        const int64_t offset = (int64_t)signed_bit_field(word, 12, 9);
        lowered_add(lowered, kind, subject, sum_of(base, mode == AFTER ? 0 : offset), size);
        if (mode == AFTER || mode == BEFORE)
            lowered_add(lowered, OPERATION_SET, base, sum_of(base, offset), 0);
    } else if (mode == BY_REGISTER) {
        const Sum sum = {0, bit_field(word, 12, 1) ? (int32_t)size : 1, base, register_at(word, 16)};
        lowered_add(lowered, kind, subject, sum, size);
    } else if (mode == ATOMIC && bit_field(word, 12, 4) == LOAD_ACQUIRE) {
        lowered_add(lowered, OPERATION_LOAD, register_at(word, 0), sum_of(base, 0), size);
    } else {
        if (mode == ATOMIC)
            lowered_add(lowered, OPERATION_UPDATE, NO_REGISTER, sum_of(base, 0), size);
        lowered_clobber(lowered, register_at(word, 0));
    }
}

static void lower_exclusive(uint32_t word, Lowered *lowered)
{
    const bool loads = bit_field(word, 22, 1), is_double = bit_field(word, 21, 1);
    const bool swaps = is_double && (bit_field(word, 23, 1) || !(word >> 31));
    const OperationKind kind = swaps ? OPERATION_UPDATE : loads ? OPERATION_LOAD : OPERATION_STORE;
    lowered_add(lowered, kind, swaps ? NO_REGISTER : register_at(word, 0), sum_of(base_of(word), 0),
                1U << (word >> 30));
    lowered_clobber(lowered, register_at(word, 16));
    if (loads && is_double)
        lowered_clobber(lowered, register_at(word, 10));
}

/* ld1, st2 and the like. */
static void lower_lanes(uint32_t word, Lowered *lowered)
{
    static const uint8_t register_counts[16] = {4, 0, 4, 0, 3, 0, 3, 1, 2, 0, 2};
    const unsigned form = bit_field(word, 14, 2), width = bit_field(word, 10, 2);
    const unsigned lane = form == 3 ? 1U << width : form == 2 ? 4U << (width & 1) : 1U << form;
    const unsigned size = bit_field(word, 24, 1)
                              ? lane * (1 + bit_field(word, 21, 1) + 2 * bit_field(word, 13, 1))
                              : register_counts[bit_field(word, 12, 4)] * (8U << bit_field(word, 30, 1));
    const uint8_t base = base_of(word), step = register_at(word, 16);
    lowered_add(lowered, bit_field(word, 22, 1) ? OPERATION_LOAD : OPERATION_STORE, NO_REGISTER,
                sum_of(base, 0), MAX(size, 1));
    if (bit_field(word, 23, 1))
        lowered_add(lowered, OPERATION_SET, base, (Sum){step == NO_REGISTER ? size : 0, 1, base, step}, 0);
}

static void lower_memory(uint32_t word, uint64_t address, Lowered *lowered)
{
    if ((word & 0x3a000000) == 0x28000000) {
        lower_pair(word, lowered);
    } else if ((word & 0x3a000000) == 0x38000000) {
        lower_single(word, lowered);
    } else if ((word & 0x3f000000) == 0x08000000) {
        lower_exclusive(word, lowered);
    } else if ((word & 0xbe000000) == 0x0c000000) {
        lower_lanes(word, lowered);
    } else if ((word & 0x3b000000) == 0x18000000) {
        const Sum literal = sum_of(REGISTER_IMAGE, (int64_t)(address + signed_bit_field(word, 5, 19) * 4));
        lowered_add(lowered, OPERATION_LOAD, transferred(word, 0), literal, 4U << bit_field(word, 30, 1));
    } else {
        lowered_clobber(lowered, register_at(word, 0));
    }
}

/* Only the lowest set bit and the highest bit of a mask matter to a pointer or an index. */
static int64_t mask_of(uint32_t word)
{
    const unsigned width = word >> 31 ? 64 : 32, ones = bit_field(word, 10, 6) + 1;
    const unsigned lowest = (width - bit_field(word, 16, 6)) % width;
    if (bit_field(word, 22, 1) != word >> 31 || lowest + ones > width)
        return 1;
    return (int64_t)(UINT64_MAX >> (64 - ones) << lowest);
}

static bool lower_with_constant(uint32_t word, uint64_t address, Lowered *lowered)
{
    const OperationKind set = word >> 31 ? OPERATION_SET : OPERATION_SET_NARROW;
    const uint8_t target = register_at(word, 0), target_or_stack = (uint8_t)bit_field(word, 0, 5);
    const unsigned rotation = bit_field(word, 16, 6), top = bit_field(word, 10, 6);
    const unsigned shift = ((word >> 31 ? 64 : 32) - rotation) % (word >> 31 ? 64 : 32);
    if ((word & 0x1f000000) == 0x10000000) { /* adr, adrp */
        const uint64_t distance = signed_bit_field(word, 5, 19) * 4 + bit_field(word, 29, 2);
        const uint64_t place = word >> 31 ? ((address >> 12) + distance) << 12 : address + distance;
        lowered_add(lowered, OPERATION_SET, target, sum_of(REGISTER_IMAGE, (int64_t)place), 0);
    } else if ((word & 0x1f800000) == 0x11000000) { /* add, sub */
        const int64_t amount = (int64_t)bit_field(word, 10, 12) << 12 * bit_field(word, 22, 1);
        lowered_add(lowered, set, bit_field(word, 29, 1) ? target : target_or_stack,
                    sum_of(base_of(word), bit_field(word, 30, 1) ? -amount : amount), 0);
    } else if ((word & 0x3f800000) == 0x12800000) { /* movn, movz */
        const uint64_t bits = (uint64_t)bit_field(word, 5, 16) << 16 * bit_field(word, 21, 2);
        lowered_add(lowered, set, target,
                    sum_of(NO_REGISTER, (int64_t)(bit_field(word, 30, 1) ? bits : ~bits)), 0);
    } else if ((word & 0x7f800000) == 0x12000000 && register_at(word, 5) != NO_REGISTER) { /* and */
        lowered_add(lowered, OPERATION_MASK, target_or_stack, sum_of(base_of(word), mask_of(word)), 0);
    } else if ((word & 0x3f800000) == 0x13000000 && shift < 31 && (rotation ? top < rotation : top == 31)) {
        const Sum sum = {0, 1 << shift, NO_REGISTER, register_at(word, 5)}; /* lsl, sbfiz, ubfiz, sxtw */
        lowered_add(lowered, OPERATION_SET_NARROW, target, sum, 0);
    } else {
        return false;
    }
    return true;
}

static bool lower_with_registers(uint32_t word, Lowered *lowered)
{
    const OperationKind set = word >> 31 ? OPERATION_SET : OPERATION_SET_NARROW;
    const uint8_t target = register_at(word, 0), first = register_at(word, 5), second = register_at(word, 16);
    const int sign = bit_field(word, 30, 1) ? -1 : 1;
    if ((word & 0x7fe0ffe0) == 0x2a0003e0) { /* mov */
        lowered_add(lowered, set, target, sum_of(second, 0), 0);
    } else if ((word & 0x1fe00000) == 0x0b000000 &&
               bit_field(word, 10, 6) < 31) { /* add, sub; shifted left */
        lowered_add(lowered, set, target, (Sum){0, sign * (1 << bit_field(word, 10, 6)), first, second}, 0);
    } else if ((word & 0x1f200000) == 0x0b000000) { /* shifted right */
        lowered_add(lowered, set, target, (Sum){0, sign, first, REGISTER_SCRATCH}, 0);
    } else if ((word & 0x1fe00000) == 0x0b200000) { /* extended */
        lowered_add(lowered, set, bit_field(word, 29, 1) ? target : (uint8_t)bit_field(word, 0, 5),
                    (Sum){0, sign * (1 << bit_field(word, 10, 3)), base_of(word), second}, 0);
    } else if ((word & 0x7f400000) == 0x1b000000 && first != NO_REGISTER &&
               second != NO_REGISTER) { /* madd */
        lowered_add(lowered, OPERATION_MULTIPLY, REGISTER_SCRATCH, (Sum){0, 1, first, second}, 0);
        lowered_add(lowered, set, target,
                    (Sum){0, bit_field(word, 15, 1) ? -1 : 1, register_at(word, 10), REGISTER_SCRATCH}, 0);
    } else if ((word & 0xffe00c00) == 0x9a800000) { /* csel */
        lowered_add(lowered, OPERATION_SET, REGISTER_SCRATCH, sum_of(first, 0), 0);
        lowered_add(lowered, OPERATION_CHOOSE, REGISTER_SCRATCH, sum_of(second, 0), 0);
        lowered_add(lowered, OPERATION_SET, target, sum_of(REGISTER_SCRATCH, 0), 0);
    } else {
        return (word & 0x1fe00000) == 0x1a400000; /* ccmp has flags where others have a target */
    }
    return true;
}

/* Conversions to integers, fmov, smov and umov. */
static bool leaves_vector_unit(uint32_t word)
{
    const bool converts = (word & 0x5f20fc00) == 0x1e200000 || (word & 0x5f200000) == 0x1e000000;
    const unsigned form = bit_field(word, 16, 3);
    return (converts && form != 2 && form != 3 && form != 7) || (word & 0xbfe0ec00) == 0x0e002c00;
}

static bool lower(void *state, Bytes bytes, uint64_t address, Lowered *lowered)
{
    if (bytes.size < 4)
        return false;
    const uint32_t word = load_u32(bytes.data, ((const Capstone *)state)->swapped);
    *lowered = (Lowered){.decoded.size = 4,
                         .destination = sum_of(base_of(word), 0),
                         .is_padding = word == 0xd503201f || !word,
                         .is_trap = (word & 0xffe0001f) == 0xd4200000};
    arm64_find_branch(word, address, &lowered->decoded);
    bool writes_target;
    if ((word & 0x0a000000) == 0x08000000) {
        lower_memory(word, address, lowered);
        return true;
    }
    if ((word & 0xffffffe0) == 0xd53bd040) { /* mrs tpidr_el0 */
        lowered_add(lowered, OPERATION_SET, register_at(word, 0), sum_of(REGISTER_THREAD, 0), 0);
        return true;
    }
    if ((word & 0x1c000000) == 0x10000000)
        writes_target = !lower_with_constant(word, address, lowered);
    else if ((word & 0x0e000000) == 0x0a000000)
        writes_target = !lower_with_registers(word, lowered);
    else
        writes_target = leaves_vector_unit(word) || (word & 0xfff00000) == 0xd5300000; /* mrs */
    if (writes_target)
        lowered_clobber(lowered, register_at(word, 0));
    if (lowered->decoded.kind == INSTRUCTION_SYSTEM_CALL)
        lowered_clobber(lowered, 0);
    return true;
}

const Lowering arm64_lowering = {
    .lower = lower, .preserved = 0xbff80000, .first_argument = 0, .result = 0, .result_address = 8};

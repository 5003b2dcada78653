/* The expected values follow from the definitions in DWARF 5, section 2.5.1. */
#include "../unit.h"
#include "unwind/expression.h"

#include <dwarf.h>

enum { STACK_START = 0x7000, CFA = 0x7040 };

static Value evaluate(const Dwarf_Op *operations, size_t count)
{
    static const uint8_t stack[16] = {1, 2, 3, 4, 5, 6, 7, 8};
    const FrameState state = {
        .stack = {stack, sizeof stack},
        .stack_start = STACK_START,
        .swapped = G_BYTE_ORDER == G_BIG_ENDIAN,
        .register_count = 2,
        .registers = {value_known(STACK_START), value_unknown(STACK_UNSUPPORTED)},
    };
    return expression_evaluate((FrameExpression){operations, count}, &state, value_known(CFA));
}

#define OP(name) ((Dwarf_Op){.atom = DW_OP_##name})
#define WITH(name, operand) ((Dwarf_Op){.atom = DW_OP_##name, .number = (uint64_t)(operand)})
#define AT(place, name, operand) ((Dwarf_Op){DW_OP_##name, (uint64_t)(operand), 0, (uint64_t)(place)})
#define EVALUATE(...)                                                                                        \
    evaluate((Dwarf_Op[]){__VA_ARGS__}, sizeof((Dwarf_Op[]){__VA_ARGS__}) / sizeof(Dwarf_Op))

static void assert_known(Value value, int64_t expected)
{
    assert_int_equal(value.failure, STACK_CONTINUES);
    assert_int_equal(value.number, expected);
}

static void operators_take_the_top_as_their_right_side(void **state G_GNUC_UNUSED)
{
    const struct {
        int64_t left, atom, right, result;
    } cases[] = {
        {7, DW_OP_plus, 2, 9},   {7, DW_OP_minus, 2, 5}, {7, DW_OP_mul, -2, -14},
        {-7, DW_OP_div, 2, -3},  {7, DW_OP_mod, 4, 3},   {INT64_MIN, DW_OP_div, -1, INT64_MIN},
        {6, DW_OP_and, 3, 2},    {6, DW_OP_or, 3, 7},    {6, DW_OP_xor, 3, 5},
        {3, DW_OP_shl, 2, 12},   {3, DW_OP_shl, 64, 0},  {-1, DW_OP_shr, 60, 15},
        {-8, DW_OP_shra, 1, -4}, {-1, DW_OP_lt, 1, 1},   {1, DW_OP_le, 1, 1},
        {-1, DW_OP_gt, 1, 0},    {11, DW_OP_ge, 11, 1},  {1, DW_OP_eq, 2, 0},
        {1, DW_OP_ne, 2, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_known(EVALUATE(WITH(consts, cases[i].left), WITH(consts, cases[i].right),
                              (Dwarf_Op){.atom = (uint8_t)cases[i].atom}),
                     cases[i].result);
    assert_known(EVALUATE(OP(lit5), OP(neg)), -5);
    assert_known(EVALUATE(OP(lit5), OP(not )), -6);
    assert_known(EVALUATE(WITH(const1s, -5), OP(abs)), 5);
}

static void the_stack_can_be_rearranged(void **state G_GNUC_UNUSED)
{
    assert_known(EVALUATE(OP(lit1), OP(lit5), OP(swap), OP(minus)), 4);
    assert_known(EVALUATE(OP(lit1), OP(lit2), OP(lit3), OP(rot)), 2);
    assert_known(EVALUATE(OP(lit1), OP(lit2), OP(lit3), OP(rot), OP(drop), OP(drop)), 3);
    assert_known(EVALUATE(OP(lit1), OP(lit2), OP(lit3), WITH(pick, 2)), 1);
    assert_known(EVALUATE(OP(lit4), OP(lit2), OP(over), OP(dup), OP(mul)), 16);
}

static void registers_and_memory_are_read(void **state G_GNUC_UNUSED)
{
    assert_known(EVALUATE(OP(breg0), OP(deref)), 0x0807060504030201);
    assert_known(EVALUATE(WITH(breg0, 1), WITH(deref_size, 2)), 0x0302);
    assert_known(EVALUATE(OP(call_frame_cfa), WITH(plus_uconst, -8)), CFA - 8);
}

static void branches_count_bytes_from_the_next_operation(void **state G_GNUC_UNUSED)
{
    for (int taken = 0; taken < 2; taken++)
        assert_known(EVALUATE(AT(-1, call_frame_cfa, 0), AT(0, const1u, taken), AT(2, bra, 2),
                              AT(5, plus_uconst, 1), AT(7, plus_uconst, 16)),
                     taken ? CFA + 16 : CFA + 17);
}

static void a_failure_says_what_was_missing(void **state G_GNUC_UNUSED)
{
    assert_int_equal(EVALUATE(WITH(breg0, 9), OP(deref)).failure, STACK_DUMP_TOO_SHORT);
    assert_int_equal(EVALUATE(OP(breg1)).failure, STACK_UNSUPPORTED);
    assert_int_equal(EVALUATE(OP(form_tls_address)).failure, STACK_NO_RULE);
    assert_int_equal(EVALUATE(OP(breg9)).failure, STACK_BROKEN);
    assert_int_equal(EVALUATE(OP(lit1), OP(plus)).failure, STACK_BROKEN);
    assert_int_equal(EVALUATE(OP(lit1), OP(lit0), OP(div)).failure, STACK_BROKEN);
}

static void endless_loops_are_cut_short(void **state G_GNUC_UNUSED)
{
    assert_int_equal(EVALUATE(AT(0, skip, -3)).failure, STACK_BROKEN);
    assert_int_equal(EVALUATE(AT(0, lit1, 0), AT(1, skip, -4)).failure, STACK_BROKEN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_take_the_top_as_their_right_side),
        cmocka_unit_test(the_stack_can_be_rearranged),
        cmocka_unit_test(registers_and_memory_are_read),
        cmocka_unit_test(branches_count_bytes_from_the_next_operation),
        cmocka_unit_test(a_failure_says_what_was_missing),
        cmocka_unit_test(endless_loops_are_cut_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "../unit.h"
#include "unwind/unwind.h"

#include <dwarf.h>

/* Positions in perf's register masks. */
enum { X86_BX = 1, X86_BP = 6, X86_SP, X86_IP, ARM_FP = 29, ARM_LR, ARM_SP, ARM_PC };

enum { DWARF_RBX = 3, DWARF_RIP = 16, RBX_SLOT = 2 };
enum { TOP = 0x7000, WORDS = 32 };

typedef struct {
    uint64_t registers[MAX_REGISTERS];
    uint64_t stack[WORDS];
    bool swapped;
} Sample;

#define ON_X86 [X86_IP] = 0x100, [X86_SP] = TOP
#define ON_ARM [ARM_PC] = 0x100, [ARM_SP] = TOP
#define WORD(index) (TOP + 8 * (index))

static const FrameRule none = {0};
static const FrameRule leaf = {RULE_FROM_STACK_POINTER, .cfa_offset = 8, .slots = {-1}};
static const FrameRule framed = {RULE_FROM_FRAME_POINTER, .cfa_offset = 16, .slots = {-1, -2}};

static const Dwarf_Op rbx_plus_8[] = {{DW_OP_bregx, DWARF_RBX, 8, 0}};
static const Dwarf_Op below_cfa[] = {{DW_OP_call_frame_cfa, 0, 0, 0}, {DW_OP_plus_uconst, -8ULL, 0, 0}};
static const GeneralRule by_rbx = {{rbx_plus_8, 1}, {[DWARF_RIP] = {below_cfa, 2}}, DWARF_RIP};

/* The interrupted stack pointer and instruction are in the frame's first two words. */
static const Dwarf_Op saved_sp[] = {{DW_OP_breg7, 0, 0, 0}, {DW_OP_deref, 0, 0, 2}};
static const Dwarf_Op saved_ip[] = {{DW_OP_breg7, 8, 0, 0}};
static const GeneralRule trampoline = {{saved_sp, 2}, {[DWARF_RIP] = {saved_ip, 1}}, DWARF_RIP};

static StackDump dump_of(const Sample *sample)
{
    return (StackDump){.register_mask = (1ULL << MAX_REGISTERS) - 1,
                       .registers = {(const uint8_t *)sample->registers, sizeof sample->registers},
                       .stack = {(const uint8_t *)sample->stack, sizeof sample->stack},
                       .swapped = sample->swapped};
}

static Unwinder start(const char *arch, const Sample *sample)
{
    Unwinder unwinder;
    const StackDump dump = dump_of(sample);
    assert_int_equal(unwinder_start(&unwinder, arch_by_name(arch), &dump), STACK_CONTINUES);
    assert_false(unwinder.is_caller);
    return unwinder;
}

static void assert_returns_to(Unwinder *unwinder, const FrameRule *rule, uint64_t address)
{
    assert_int_equal(unwinder_step(unwinder, rule), STACK_CONTINUES);
    assert_true(unwinder->is_caller);
    assert_int_equal(unwinder->address, address - 1);
}

static void frames_are_followed_in_either_byte_order(void **state G_GNUC_UNUSED)
{
    for (int swapped = 0; swapped < 2; swapped++) {
        Sample sample = {{ON_X86, [X86_BP] = WORD(2)}, {0x200, 0, WORD(6), 0x300, [7] = 0x400}, swapped};
        for (size_t i = 0; swapped && i < WORDS; i++) {
            sample.registers[i] = GUINT64_SWAP_LE_BE(sample.registers[i]);
            sample.stack[i] = GUINT64_SWAP_LE_BE(sample.stack[i]);
        }
        Unwinder unwinder = start("x86_64", &sample);
        assert_int_equal(unwinder.address, 0x100);
        assert_returns_to(&unwinder, &leaf, 0x200);
        assert_returns_to(&unwinder, &framed, 0x300);
        assert_returns_to(&unwinder, &framed, 0x400);
        assert_int_equal(unwinder_step(&unwinder, &(FrameRule){.kind = RULE_OUTERMOST}), STACK_COMPLETE);
    }
}

static void a_register_comes_from_the_outermost_callee_that_saved_it(void **state G_GNUC_UNUSED)
{
    const Sample sample = {.registers = {ON_X86, [X86_BX] = 1},
                           {2, 0x200, WORD(9), 0x300, 0x400, [9] = 0x500}};
    const FrameRule saves_rbx = {RULE_FROM_STACK_POINTER, .cfa_offset = 16, .slots = {-1, [RBX_SLOT] = -2}};
    Unwinder unwinder = start("x86_64", &sample);
    assert_returns_to(&unwinder, &saves_rbx, 0x200);
    assert_returns_to(&unwinder, &saves_rbx, 0x300);
    assert_returns_to(&unwinder, &leaf, 0x400);
    assert_returns_to(&unwinder, &(FrameRule){RULE_GENERAL, .general = &by_rbx}, 0x500);
}

static void a_popped_register_keeps_its_value(void **state G_GNUC_UNUSED)
{
    const Sample sample = {.registers = {ON_X86, [X86_BP] = WORD(2)}, {0x200, 0, 0, 0x300}};
    Unwinder unwinder = start("x86_64", &sample);
    assert_returns_to(&unwinder, &(FrameRule){RULE_FROM_STACK_POINTER, .cfa_offset = 8, .slots = {-1, -2}},
                      0x200);
    assert_returns_to(&unwinder, &framed, 0x300);
}

static void an_interrupted_frame_is_exact_and_may_be_on_another_stack(void **state G_GNUC_UNUSED)
{
    const uint64_t interrupted[] = {WORD(5), TOP - 0x1000};
    for (size_t i = 0; i < G_N_ELEMENTS(interrupted); i++) {
        const Sample sample = {.registers = {ON_X86}, {0x200, interrupted[i], 0x300, [5] = 0x400}};
        Unwinder unwinder = start("x86_64", &sample);
        assert_returns_to(&unwinder, &leaf, 0x200);
        assert_int_equal(unwinder_step(&unwinder, &(FrameRule){RULE_SIGNAL, .general = &trampoline}),
                         STACK_CONTINUES);
        assert_false(unwinder.is_caller);
        assert_int_equal(unwinder.address, 0x300);
        assert_int_equal(unwinder_step(&unwinder, &leaf), i == 0 ? STACK_CONTINUES : STACK_DUMP_TOO_SHORT);
    }
}

static void without_a_rule_only_a_plausible_frame_pointer_is_followed(void **state G_GNUC_UNUSED)
{
    Sample sample = {.registers = {ON_X86, [X86_BP] = WORD(2), [X86_BX] = WORD(5)},
                     {0, 0, 7, 0x200, 0x300, 0x400}};
    Unwinder unwinder = start("x86_64", &sample);
    assert_returns_to(&unwinder, &none, 0x200);
    assert_returns_to(&unwinder, &leaf, 0x300);
    /* Nothing says whether the first function changed rbx. */
    assert_int_equal(unwinder_step(&unwinder, &(FrameRule){RULE_GENERAL, .general = &by_rbx}), STACK_NO_RULE);

    const uint64_t implausible[] = {0, WORD(-1), WORD(2) + 1, WORD(WORDS - 1), UINT64_MAX - 7};
    for (size_t i = 0; i < G_N_ELEMENTS(implausible); i++) {
        sample.registers[X86_BP] = implausible[i];
        unwinder = start("x86_64", &sample);
        assert_int_equal(unwinder_step(&unwinder, &none), STACK_NO_RULE);
    }
}

static void a_stack_says_why_it_ends(void **state G_GNUC_UNUSED)
{
    const Sample sample = {.registers = {ON_X86, [X86_BP] = WORD(-8), [X86_BX] = TOP}, {[WORDS - 1] = 0x200}};
    const GeneralRule goes_nowhere = {.cfa = by_rbx.cfa, .return_register = DWARF_RIP};
    const struct {
        FrameRule rule;
        StackEnd end;
    } cases[] = {
        {{RULE_FROM_STACK_POINTER, .cfa_offset = 8 * WORDS, .slots = {-1}}, STACK_CONTINUES},
        {{RULE_FROM_STACK_POINTER, .cfa_offset = 8 * WORDS + 8, .slots = {-1}}, STACK_DUMP_TOO_SHORT},
        {leaf, STACK_COMPLETE},
        {framed, STACK_BROKEN},
        {{RULE_GENERAL, .general = &goes_nowhere}, STACK_BROKEN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Unwinder unwinder = start("x86_64", &sample);
        assert_int_equal(unwinder_step(&unwinder, &cases[i].rule), cases[i].end);
    }
}

static void samples_without_usable_registers_are_unsupported(void **state G_GNUC_UNUSED)
{
    const Sample sample = {.registers = {ON_X86}};
    StackDump dumps[] = {dump_of(&sample), dump_of(&sample)};
    Unwinder unwinder;
    assert_int_equal(unwinder_start(&unwinder, NULL, &dumps[0]), STACK_UNSUPPORTED);
    dumps[0].registers = (Bytes){0};
    dumps[1].register_mask = 1 << X86_IP;
    for (size_t i = 0; i < G_N_ELEMENTS(dumps); i++)
        assert_int_equal(unwinder_start(&unwinder, arch_by_name("x86_64"), &dumps[i]), STACK_UNSUPPORTED);

    StackDump narrow = dump_of(&sample);
    narrow.is_32_bit = true;
    assert_int_equal(unwinder_start(&unwinder, arch_by_name("x86_64"), &narrow), STACK_CONTINUES);
    assert_int_equal(unwinder_step(&unwinder, &leaf), STACK_UNSUPPORTED);
}

static void an_arm64_leaf_returns_through_its_signed_link_register(void **state G_GNUC_UNUSED)
{
    const Sample sample = {.registers = {ON_ARM, [ARM_LR] = 0x002a000000000200}, {0, 0x0051000000000300}};
    const FrameRule frameless = {.kind = RULE_FROM_STACK_POINTER};
    Unwinder unwinder = start("aarch64", &sample);
    assert_returns_to(&unwinder, &frameless, 0x200);
    assert_returns_to(&unwinder, &(FrameRule){RULE_FROM_STACK_POINTER, .cfa_offset = 32, .slots = {-3, -4}},
                      0x300);
    assert_int_equal(unwinder_step(&unwinder, &frameless), STACK_BROKEN);
}

static void an_arm64_frame_record_does_not_give_the_stack_pointer(void **state G_GNUC_UNUSED)
{
    const Sample sample = {.registers = {ON_ARM, [ARM_FP] = TOP}, {WORD(6), 0x200, 1, 1, 1, 1, 0, 0x300}};
    Unwinder unwinder = start("aarch64", &sample);
    assert_returns_to(&unwinder, &none, 0x200);
    assert_returns_to(&unwinder, &(FrameRule){RULE_FROM_STACK_POINTER, .cfa_offset = 16, .slots = {-1, -2}},
                      0x300);
}

static uint64_t random_word(GRand *random)
{
    if (g_rand_int_range(random, 0, 4))
        return WORD(g_rand_int_range(random, -2, WORDS + 2));
    const uint64_t high = g_rand_int(random);
    return high << 32 | g_rand_int(random);
}

static FrameRule random_rule(GRand *random, GeneralRule *general, Dwarf_Op *operations, size_t count)
{
    FrameRule rule = {.kind = (uint8_t)g_rand_int_range(random, 0, RULE_SIGNAL + 1)};
    rule.cfa_offset = 8 * g_rand_int_range(random, 0, 3);
    for (size_t slot = 0; slot < MAX_SLOTS; slot++)
        rule.slots[slot] = (int8_t)g_rand_int_range(random, -3, 2);
    if (rule.kind < RULE_GENERAL)
        return rule;
    for (size_t i = 0; i < count; i++)
        operations[i] = (Dwarf_Op){(uint8_t)g_rand_int_range(random, 0, DW_OP_stack_value + 1),
                                   (uint64_t)g_rand_int_range(random, -9, 40), random_word(random), i};
    *general = g_rand_boolean(random) ? trampoline : by_rbx;
    general->registers[g_rand_int_range(random, 0, MAX_REGISTERS)] = (FrameExpression){operations, count};
    rule.general = general;
    return rule;
}

static void every_stack_ends_whatever_the_dump_and_the_rules(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    size_t deepest = 0;
    for (int round = 0; round < 20000; round++) {
        Sample sample = {0};
        for (size_t i = 0; i < WORDS; i++) {
            sample.registers[i] = random_word(random);
            sample.stack[i] = random_word(random);
        }
        GeneralRule general;
        Dwarf_Op operations[6];
        const FrameRule rule = random_rule(random, &general, operations, G_N_ELEMENTS(operations));
        Unwinder unwinder = start(round % 2 ? "x86_64" : "aarch64", &sample);
        for (size_t depth = 1; unwinder_step(&unwinder, &rule) == STACK_CONTINUES; depth++) {
            assert_in_range(depth, 1, WORDS + 1);
            deepest = MAX(deepest, depth);
        }
    }
    assert_true(deepest >= WORDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_are_followed_in_either_byte_order),
        cmocka_unit_test(a_register_comes_from_the_outermost_callee_that_saved_it),
        cmocka_unit_test(a_popped_register_keeps_its_value),
        cmocka_unit_test(an_interrupted_frame_is_exact_and_may_be_on_another_stack),
        cmocka_unit_test(without_a_rule_only_a_plausible_frame_pointer_is_followed),
        cmocka_unit_test(a_stack_says_why_it_ends),
        cmocka_unit_test(samples_without_usable_registers_are_unsupported),
        cmocka_unit_test(an_arm64_leaf_returns_through_its_signed_link_register),
        cmocka_unit_test(an_arm64_frame_record_does_not_give_the_stack_pointer),
        cmocka_unit_test(every_stack_ends_whatever_the_dump_and_the_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

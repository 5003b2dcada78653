#include "../unit.h"
#include "arch/decoder.h"

enum { ADDRESS = 0x1000 };

/* `hex` must be exactly one instruction, or none. */
static bool decode(const char *hex, Decoded *decoded, GString *text)
{
    uint8_t bytes[16];
    size_t size = 0;
    for (char *end; *hex; hex = end)
        bytes[size++] = (uint8_t)g_ascii_strtoull(hex, &end, 16);
    void *state = x86_64_decoder.open(NULL);
    const bool is_valid = x86_64_decoder.decode(state, (Bytes){bytes, size}, ADDRESS, decoded, text);
    x86_64_decoder.close(state);
    if (is_valid)
        assert_int_equal(decoded->size, size);
    return is_valid;
}

static void instructions_are_spelt_as_by_objdump(void **state G_GNUC_UNUSED)
{
    /* As objdump 2.40 prints them. */
    static const struct {
        const char *hex, *text;
    } cases[] = {
        {"55", "push %rbp"},
        {"c3", "ret"},
        {"f3 c3", "repz ret"},
        {"c9", "leave"},
        {"f3 0f 1e fa", "endbr64"},
        {"48 98", "cltq"},
        {"99", "cltd"},
        {"48 99", "cqto"},
        {"0f b6 07", "movzbl (%rdi),%eax"},
        {"48 0f bf c8", "movswq %ax,%rcx"},
        {"48 63 45 fc", "movslq -0x4(%rbp),%rax"},
        {"0f 95 00", "setne (%rax)"},
        {"0f 43 c1", "cmovae %ecx,%eax"},
        {"c7 44 24 08 01 00 00 00", "movl $0x1,0x8(%rsp)"},
        {"80 3c c8 ff", "cmpb $0xff,(%rax,%rcx,8)"},
        {"48 83 e4 f0", "and $0xfffffffffffffff0,%rsp"},
        {"83 c0 ff", "add $0xffffffff,%eax"},
        {"b9 ff ff ff ff", "mov $0xffffffff,%ecx"},
        {"6b c8 fd", "imul $0xfffffffd,%eax,%ecx"},
        {"48 d3 20", "shlq %cl,(%rax)"},
        {"d1 e8", "shr %eax"},
        {"f7 18", "negl (%rax)"},
        {"ff 30", "push (%rax)"},
        {"6a ff", "push $0xffffffffffffffff"},
        {"48 b8 88 77 66 55 44 33 22 11", "movabs $0x1122334455667788,%rax"},
        {"64 48 8b 04 25 28 00 00 00", "mov %fs:0x28,%rax"},
        {"48 8d 14 85 00 00 00 00", "lea 0x0(,%rax,4),%rdx"},
        {"f0 0f b1 0a", "lock cmpxchg %ecx,(%rdx)"},
        {"f0 ff 00", "lock incl (%rax)"},
        {"f3 ab", "rep stos %eax,%es:(%rdi)"},
        {"f3 48 ab", "rep stos %rax,%es:(%rdi)"},
        {"f3 a4", "rep movsb %ds:(%rsi),%es:(%rdi)"},
        {"f3 a6", "repz cmpsb %es:(%rdi),%ds:(%rsi)"},
        {"f2 0f 10 00", "movsd (%rax),%xmm0"},
        {"ff d0", "call *%rax"},
        {"ff 53 08", "call *0x8(%rbx)"},
        {"3e ff e0", "notrack jmp *%rax"},
        {"66 90", "xchg %ax,%ax"},
        {"0f 1f 40 08", "nopl 0x8(%rax)"},
        {"2e 66 0f 1f 84 00 00 01 00 00", "cs nopw 0x100(%rax,%rax,1)"},
        {"f2 0f 2a 00", "cvtsi2sdl (%rax),%xmm0"},
        {"f2 0f 38 f0 08", "crc32b (%rax),%ecx"},
        {"f2 0f c2 c1 01", "cmpltsd %xmm1,%xmm0"},
        {"66 0f 38 10 d1", "pblendvb %xmm0,%xmm1,%xmm2"},
        {"66 0f 3a 44 d1 11", "pclmulhqhqdq %xmm1,%xmm2"},
        {"62 f3 7d 22 3e 0f 04", "vpcmpnequb (%rdi),%ymm16,%k1{%k2}"},
        {"62 f1 7f c9 6f 0e", "vmovdqu8 (%rsi),%zmm1{%k1}{z}"},
        {"62 f1 74 58 58 10", "vaddps (%rax){1to16},%zmm1,%zmm2"},
        {"62 f1 f5 78 58 d0", "vaddpd {rz-sae},%zmm0,%zmm1,%zmm2"},
        {"c4 e2 75 90 1c 90", "vpgatherdd %ymm1,(%rax,%ymm2,4),%ymm3"},
        {"db 6c 24 08", "fldt 0x8(%rsp)"},
        {"df 28", "fildll (%rax)"},
        {"dd d8", "fstp %st(0)"},
        {"de e9", "fsubrp %st,%st(1)"},
        {"d8 f2", "fdiv %st(2),%st"},
        {"6f", "outsl %ds:(%rsi),(%dx)"},
        {"8f e8 78 c2 ec 0e", "vprotd $0xe,%xmm4,%xmm5"},
        {"ee", "out %al,(%dx)"},
    };
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Decoded decoded;
        assert_true(decode(cases[i].hex, &decoded, text));
        assert_string_equal(text->str, cases[i].text);
    }
}

static void branches_have_their_kind_and_target(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *hex;
        Decoded expected;
    } cases[] = {
        {"e8 10 00 00 00",
         {.kind = INSTRUCTION_CALL, .target_kind = TARGET_CODE, .target = ADDRESS + 5 + 16}},
        {"ff 15 10 00 00 00",
         {.kind = INSTRUCTION_CALL, .target_kind = TARGET_DATA, .target = ADDRESS + 6 + 16}},
        {"ff d0", {.kind = INSTRUCTION_CALL}},
        {"eb fe", {.kind = INSTRUCTION_JUMP, .target_kind = TARGET_CODE, .target = ADDRESS}},
        {"75 00",
         {.kind = INSTRUCTION_JUMP,
          .target_kind = TARGET_CODE,
          .target = ADDRESS + 2,
          .is_conditional = true}},
        {"c3", {.kind = INSTRUCTION_RETURN}},
        {"0f 05", {.kind = INSTRUCTION_SYSTEM_CALL}},
        {"cd 80", {.kind = INSTRUCTION_SYSTEM_CALL}},
        {"0f 01 d5", {.kind = INSTRUCTION_PLAIN}},
    };
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Decoded decoded;
        assert_true(decode(cases[i].hex, &decoded, text));
        assert_int_equal(decoded.kind, cases[i].expected.kind);
        assert_int_equal(decoded.target_kind, cases[i].expected.target_kind);
        assert_int_equal(decoded.target, cases[i].expected.target);
        assert_int_equal(decoded.is_conditional, cases[i].expected.is_conditional);
    }
}

static void invalid_and_cut_instructions_do_not_decode(void **state G_GNUC_UNUSED)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Decoded decoded;
    assert_false(decode("06", &decoded, text));
    assert_false(decode("e8 10 00", &decoded, text));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instructions_are_spelt_as_by_objdump),
        cmocka_unit_test(branches_have_their_kind_and_target),
        cmocka_unit_test(invalid_and_cut_instructions_do_not_decode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

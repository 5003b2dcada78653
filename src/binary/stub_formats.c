#include "binary/stub_formats.h"

#include <elf.h>
#include <glib.h>

enum { ARM64_IRELATIVE = 1032, RISCV_IRELATIVE = 58 }; /* relocations that musl's elf.h lacks */

static bool skip_bytes(Cursor *code, const char *bytes)
{
    const size_t size = strlen(bytes);
    return cursor_left(code) >= size && memcmp(code->at, bytes, size) == 0 && cursor_take(code, size);
}

static size_t decode_x86_64(Cursor code, uint64_t address, uint64_t got G_GNUC_UNUSED, uint64_t *slot)
{
    const size_t left = cursor_left(&code);
    skip_bytes(&code, "\xf3\x0f\x1e\xfa"); /* endbr64 */
    if (skip_bytes(&code, "\x41\xbb"))     /* mold's mov $index,%r11d */
        cursor_u32(&code);
    skip_bytes(&code, "\xf2");          /* bnd */
    if (!skip_bytes(&code, "\xff\x25")) /* jmp *distance(%rip) */
        return 0;
    const int32_t distance = (int32_t)cursor_u32(&code);
    const size_t length = left - cursor_left(&code);
    *slot = address + length + distance;
    return code.overrun ? 0 : length;
}

static size_t decode_i386(Cursor code, uint64_t address G_GNUC_UNUSED, uint64_t got, uint64_t *slot)
{
    const size_t left = cursor_left(&code);
    skip_bytes(&code, "\xf3\x0f\x1e\xfb"); /* endbr32 */
    if (skip_bytes(&code, "\xff\x25"))     /* jmp *address */
        *slot = cursor_u32(&code);
    else if (skip_bytes(&code, "\xff\xa3")) /* jmp *distance(%ebx) */
        *slot = (uint32_t)(got + cursor_u32(&code));
    else
        return 0;
    return code.overrun ? 0 : left - cursor_left(&code);
}

static size_t decode_arm64(Cursor code, uint64_t address, uint64_t got G_GNUC_UNUSED, uint64_t *slot)
{
    const size_t landing = skip_bytes(&code, "\x5f\x24\x03\xd5") ? 4 : 0; /* bti c */
    const uint32_t page = cursor_u32(&code), load = cursor_u32(&code);
    /* adrp x16, page; ldr x17, [x16, #offset] */
    if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
        return 0;
    const uint64_t pages = (page >> 5 & 0x7ffff) << 2 | (page >> 29 & 3), sign = 1 << 20;
    *slot = (((address + landing) >> 12) + (pages ^ sign) - sign) << 12 | (load >> 10 & 0x1ff) << 3;
    return landing + 8;
}

/* Eight bits, rotated right by twice the four above them. */
static uint32_t arm_immediate(uint32_t instruction)
{
    const uint32_t value = instruction & 0xff, rotation = instruction >> 7 & 30;
    return value >> rotation | value << (-rotation & 31);
}

static size_t decode_arm(Cursor code, uint64_t address, uint64_t got G_GNUC_UNUSED, uint64_t *slot)
{
    const size_t left = cursor_left(&code);
    uint32_t instruction = cursor_u32(&code);
    if (instruction >> 12 != 0xe28fc) /* add ip, pc, #distance */
        return 0;
    uint32_t target = address + 8 + arm_immediate(instruction);
    while ((instruction = cursor_u32(&code)) >> 12 == 0xe28cc) /* add ip, ip, #distance */
        target += arm_immediate(instruction);
    *slot = target + (instruction & 0xfff);
    return instruction >> 12 == 0xe5bcf ? left - cursor_left(&code) : 0; /* ldr pc, [ip, #distance]! */
}

static size_t decode_riscv(Cursor code, uint64_t address, uint64_t got G_GNUC_UNUSED, uint64_t *slot)
{
    const uint32_t upper = cursor_u32(&code), load = cursor_u32(&code);
    /* auipc t3, upper; ld or lw t3, lower(t3) */
    if ((upper & 0xfff) != 0xe17 || (load & 0xfefff) != 0xe2e03)
        return 0;
    *slot = address + (int32_t)(upper & 0xfffff000) + ((int32_t)load >> 20);
    return 8;
}

static const StubFormat formats[] = {
    {EM_X86_64, decode_x86_64, 8, 16, R_X86_64_IRELATIVE}, {EM_386, decode_i386, 8, 16, R_386_IRELATIVE},
    {EM_AARCH64, decode_arm64, 4, 24, ARM64_IRELATIVE},    {EM_ARM, decode_arm, 4, 16, R_ARM_IRELATIVE},
    {EM_RISCV, decode_riscv, 16, 16, RISCV_IRELATIVE},
};

const StubFormat *stub_format_of(unsigned machine)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (formats[i].machine == machine)
            return &formats[i];
    return NULL;
}

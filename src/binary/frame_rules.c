#include "binary/frame_rules.h"

#include "binary/binary_internal.h"
#include "binary/debug_info.h"
#include "binary/frame_guard.h"
#include "binary/go_table.h"

#include <dwarf.h>
#include <stdlib.h>

typedef struct {
    Dwarf_CFI *information; /* or NULL */
    FrameGuard guard;
} FrameSection;

struct FrameRules {
    Binary *binary;
    const RegisterLayout *layout;
    GPtrArray *blocks; /* what general rules point to */

    Elf *code;
    FrameSection eh_frame, debug_frame;

    bool looked_for_debug_frame;
    Dwarf *dwarf;
};

/* A row of libdw's table. Its expressions are in `scratch`, or live as long as libdw's frame. */
typedef struct {
    GeneralRule rule;
    Dwarf_Op scratch[MAX_REGISTERS][3];
    bool is_signal, is_outermost;
} Row;

FrameRules *frame_rules_open(Binary *binary)
{
    FrameRules *rules = g_new0(FrameRules, 1);
    const Arch *arch = binary_arch(binary);
    rules->binary = binary;
    rules->layout = arch ? arch->registers : NULL;
    rules->blocks = g_ptr_array_new_with_free_func(g_free);
    rules->code = rules->layout ? binary_open_elf(binary, ELF_CODE) : NULL;
    if (rules->code)
        rules->eh_frame = (FrameSection){dwarf_getcfi_elf(rules->code),
                                         frame_guard_of_eh_frame(binary_code_image(binary), rules->code)};
    return rules;
}

void frame_rules_free(FrameRules *rules)
{
    if (!rules)
        return;
    dwarf_handle_close(rules->dwarf);
    dwarf_cfi_end(rules->eh_frame.information);
    elf_end(rules->code);
    g_ptr_array_unref(rules->blocks);
    g_free(rules);
}

static bool open_debug_frame(FrameRules *rules, ElfRole role)
{
    DebugSections *sections = debug_info_file(binary_debug_info(rules->binary), role);
    const DebugView view = {.of[DEBUG_FRAME] = sections ? debug_section(sections, DEBUG_FRAME) : (Bytes){0}};
    if (view.of[DEBUG_FRAME].size)
        rules->dwarf = dwarf_handle_open(sections, &view);
    if (rules->dwarf)
        rules->debug_frame =
            (FrameSection){dwarf_getcfi(rules->dwarf),
                           frame_guard_of_debug_frame(debug_sections_image(sections), view.of[DEBUG_FRAME])};
    return rules->dwarf != NULL;
}

static FrameSection *debug_frame(FrameRules *rules)
{
    if (!rules->looked_for_debug_frame && !open_debug_frame(rules, ELF_CODE))
        open_debug_frame(rules, ELF_DEBUG);
    rules->looked_for_debug_frame = true;
    return &rules->debug_frame;
}

static bool find_row(FrameSection *section, uint64_t address, Dwarf_Frame **frame)
{
    return frame_guard_allows(&section->guard, address) &&
           dwarf_cfi_addrframe(section->information, address, frame) == 0;
}

static bool read_row(Dwarf_Frame *frame, const RegisterLayout *layout, Row *row)
{
    Dwarf_Op *operations;
    size_t count;
    const int return_register = dwarf_frame_info(frame, NULL, NULL, &row->is_signal);
    if (return_register < 0 || return_register >= layout->register_count ||
        dwarf_frame_cfa(frame, &operations, &count) != 0)
        return false;
    row->rule.cfa = (FrameExpression){operations, count};
    row->rule.return_register = (uint8_t)return_register;
    row->is_outermost = false;

    for (int number = 0; number < layout->register_count; number++) {
        if (dwarf_frame_register(frame, number, row->scratch[number], &operations, &count) != 0)
            return false;
        row->rule.registers[number] = (FrameExpression){operations, count};
        /* libdw also calls a register undefined if the function never touches it, so only the return
         * address is taken at its word. */
        if (number == return_register)
            row->is_outermost = count == 0 && operations != NULL;
    }
    return row->is_outermost || row->rule.cfa.count > 0;
}

/* Returns 0 unless the register is saved a small, whole number of words from the CFA. */
static int8_t saved_word(FrameExpression expression)
{
    if (expression.count != 2 || expression.operations[0].atom != DW_OP_call_frame_cfa ||
        expression.operations[1].atom != DW_OP_plus_uconst)
        return 0;
    const int64_t offset = (int64_t)expression.operations[1].number, word = offset / STACK_WORD;
    return (int8_t)(offset % STACK_WORD == 0 && word >= INT8_MIN && word <= INT8_MAX ? word : 0);
}

static bool is_cfa_itself(FrameExpression expression)
{
    return expression.count == 2 && expression.operations[0].atom == DW_OP_call_frame_cfa &&
           expression.operations[1].atom == DW_OP_stack_value;
}

static bool compile_small_rule(const GeneralRule *general, const RegisterLayout *layout, FrameRule *rule)
{
    const Dwarf_Op *cfa = general->cfa.operations;
    if (general->cfa.count != 1 || cfa->atom != DW_OP_bregx || cfa->number2 > INT32_MAX ||
        (cfa->number != layout->stack_pointer && cfa->number != layout->slots[SLOT_FRAME_POINTER]) ||
        general->return_register != layout->slots[SLOT_RETURN_ADDRESS])
        return false;
    rule->kind = cfa->number == layout->stack_pointer ? RULE_FROM_STACK_POINTER : RULE_FROM_FRAME_POINTER;
    rule->cfa_offset = (int32_t)cfa->number2;

    int unexplained = -is_cfa_itself(general->registers[layout->stack_pointer]);
    for (size_t number = 0; number < layout->register_count; number++)
        unexplained += general->registers[number].count > 0;
    for (size_t slot = 0; slot < layout->slot_count; slot++) {
        rule->slots[slot] = saved_word(general->registers[layout->slots[slot]]);
        unexplained -= rule->slots[slot] != 0;
    }
    return unexplained == 0;
}

static FrameExpression keep_expression(FrameRules *rules, FrameExpression expression)
{
    Dwarf_Op *copy = g_memdup2(expression.operations, expression.count * sizeof *copy);
    if (copy)
        g_ptr_array_add(rules->blocks, copy);
    return (FrameExpression){copy, expression.count};
}

static FrameRule compile_rule(FrameRules *rules, Dwarf_Frame *frame)
{
    Row row;
    FrameRule small = {0};
    if (!read_row(frame, rules->layout, &row))
        return (FrameRule){0};
    if (row.is_outermost)
        return (FrameRule){.kind = RULE_OUTERMOST};
    if (!row.is_signal && compile_small_rule(&row.rule, rules->layout, &small))
        return small;

    GeneralRule *general = g_new0(GeneralRule, 1);
    g_ptr_array_add(rules->blocks, general);
    general->cfa = keep_expression(rules, row.rule.cfa);
    general->return_register = row.rule.return_register;
    for (size_t number = 0; number < rules->layout->register_count; number++)
        general->registers[number] = keep_expression(rules, row.rule.registers[number]);
    return (FrameRule){.kind = row.is_signal ? RULE_SIGNAL : RULE_GENERAL, .general = general};
}

/* lld and mold describe no PLT stubs. In one, the stack is as the call left it. */
static FrameRule stub_rule(const FrameRules *rules, uint64_t address)
{
    const Symbol *symbol = binary_symbol_at(rules->binary, address);
    if (!symbol || !g_str_has_suffix(symbol->name, "@plt") ||
        address - symbol->start >= rules->layout->stub_prefix_size)
        return (FrameRule){0};
    if (rules->layout->has_link_register)
        return (FrameRule){.kind = RULE_FROM_STACK_POINTER};
    return (FrameRule){
        .kind = RULE_FROM_STACK_POINTER, .cfa_offset = STACK_WORD, .slots = {[SLOT_RETURN_ADDRESS] = -1}};
}

/* Go's own table outlasts stripping, and on x86-64 says as much as its DWARF would. */
static FrameRule go_rule(const FrameRules *rules, uint64_t address)
{
    uint32_t size;
    if (rules->layout->has_link_register ||
        !go_table_frame_size(binary_go_table(rules->binary), address, &size))
        return stub_rule(rules, address);
    const Symbol *symbol = binary_symbol_at(rules->binary, address);
    if (symbol && go_is_outermost(symbol->name))
        return (FrameRule){.kind = RULE_OUTERMOST};
    return (FrameRule){.kind = RULE_FROM_STACK_POINTER,
                       .cfa_offset = (int32_t)size + STACK_WORD,
                       .slots = {[SLOT_RETURN_ADDRESS] = -1}};
}

/* glibc's dynamic linker has no rules for the few instructions with which every process starts. */
static bool starts_the_dynamic_linker(Binary *binary, uint64_t address)
{
    enum { REACH = 96 };
    return address - binary_code_image(binary)->entry < REACH &&
           strstr(binary_identity(binary)->path, "/ld-");
}

/* glibc's clone ends its rules just before the system call, since the child has another stack. The parent's
 * is as it was. */
static bool find_row_before_system_call(FrameRules *rules, uint64_t address, Dwarf_Frame **frame)
{
    const Arch *arch = binary_arch(rules->binary);
    const Bytes code = elf_image_bytes(binary_code_image(rules->binary), address - arch->system_call_size,
                                       arch->system_call_size);
    return code.data && memcmp(code.data, arch->system_call, code.size) == 0 &&
           find_row(&rules->eh_frame, address - code.size - 1, frame);
}

static FrameRule find_rule(FrameRules *rules, uint64_t address)
{
    Dwarf_Frame *frame;
    if (!find_row(&rules->eh_frame, address, &frame) && !find_row(debug_frame(rules), address, &frame) &&
        !find_row_before_system_call(rules, address, &frame))
        return starts_the_dynamic_linker(rules->binary, address) ? (FrameRule){.kind = RULE_OUTERMOST}
                                                                 : go_rule(rules, address);
    const FrameRule rule = compile_rule(rules, frame);
    free(frame);
    return rule;
}

FrameRule frame_rules_at(FrameRules *rules, uint64_t address)
{
    if (!rules->code)
        return (FrameRule){0};
    FrameRule rule = find_rule(rules, address);
    rule.switches_stacks =
        rule.kind != RULE_OUTERMOST && go_table_switches_stacks(binary_go_table(rules->binary), address);
    return rule;
}

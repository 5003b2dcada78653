#include "text/script_parts.h"

#include "base/text.h"
#include "perfdata/branch.h"
#include "perfdata/features.h"
#include "query/data_source.h"
#include "text/script_fields.h"

enum { NUMBER_WIDTH = 16, REGISTER_WIDTH = 5 };

static bool is_page_fault(const Event *event)
{
    return event->type == PERF_TYPE_SOFTWARE &&
           (event->config == PERF_COUNT_SW_PAGE_FAULTS || event->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
            event->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

static void append_data_source(GString *to, KeptTexts *kept, uint64_t source)
{
    const size_t start = to->len;
    const KeptKey key = {{source, 0, KEPT_DATA_SOURCE}};
    if (kept_texts_append(kept, to, &key))
        return;
    script_append_address(to, source);
    g_string_append(to, " |OP ");
    g_string_append(to, source & PERF_MEM_OP_NA       ? "N/A"
                        : source & PERF_MEM_OP_LOAD   ? "LOAD"
                        : source & PERF_MEM_OP_STORE  ? "STORE"
                        : source & PERF_MEM_OP_PFETCH ? "PFETCH"
                        : source & PERF_MEM_OP_EXEC   ? "EXEC"
                                                      : "No");
    data_source_level(g_string_append(to, "|LVL "), source);
    data_source_snoop(g_string_append(to, "|SNP "), source);
    data_source_tlb(g_string_append(to, "|TLB "), source);
    data_source_lock(g_string_append(to, "|LCK "), source);
    data_source_block(g_string_append(to, "|BLK  "), source);
    kept_texts_add(kept, to, start, &key);
}

void script_append_access(GString *to, const ScriptSample *at)
{
    const Sample *sample = at->sample;
    if (at->shown & SHOW_ADDRESS)
        script_append_address(to, sample->address);
    if (at->shown & SHOW_ADDRESS && is_page_fault(sample->event))
        script_append_place(to, at, locator_resolve_branch(at->locator, sample->address), at->shown, " ");
    if (at->shown & SHOW_DATA_SOURCE)
        append_data_source(to, at->kept, sample->data_source);
    const bool has_parts = sample->event->sample_type & PERF_SAMPLE_WEIGHT_STRUCT;
    if (at->shown & SHOW_WEIGHT)
        text_append_padded(to, has_parts ? (uint32_t)sample->weight : sample->weight, NUMBER_WIDTH, ' ');
    if (at->shown & SHOW_LATENCY)
        text_append_padded(to, (uint16_t)(sample->weight >> 32), NUMBER_WIDTH, ' ');
}

/* By the bits of the kernel's perf_regs.h. A register without a name here is called by its bit. */
static void append_register_name(GString *to, const char *arch, unsigned bit)
{
    static const char *const x86[] = {"AX", "BX",    "CX",  "DX",  "SI",  "DI",  "BP",  "SP",
                                      "IP", "FLAGS", "CS",  "SS",  "DS",  "ES",  "FS",  "GS",
                                      "R8", "R9",    "R10", "R11", "R12", "R13", "R14", "R15"};
    static const char *const arm64[] = {"lr", "sp", "pc"};
    enum { ARM64_NUMBERED = 30 };
    const bool is_arm64 = g_str_equal(arch, "aarch64") || g_str_equal(arch, "arm64");
    if (g_str_has_suffix(arch, "86") || g_str_equal(arch, "x86_64") ? bit < G_N_ELEMENTS(x86) : false)
        g_string_append(to, x86[bit]);
    else if (is_arm64 && bit - ARM64_NUMBERED < G_N_ELEMENTS(arm64))
        g_string_append(to, arm64[bit - ARM64_NUMBERED]);
    else
        g_string_append_printf(to, "%s%u", is_arm64 && bit < ARM64_NUMBERED ? "x" : "bit", bit);
}

static void append_registers(GString *to, const Header *header, Bytes values, uint64_t mask, uint64_t abi)
{
    if (!values.size)
        return;
    const char *arch = feature_string(header, FEATURE_ARCH);
    Cursor cursor = cursor_over(values, header->swapped);
    text_append_decimal(g_string_append(to, " ABI:"), abi);
    g_string_append_c(to, ' ');
    for (; mask; mask &= mask - 1) {
        const size_t start = to->len;
        append_register_name(to, arch, __builtin_ctzll(mask));
        text_align(to, start, REGISTER_WIDTH);
        text_append_hex(g_string_append(to, ":0x"), cursor_u64(&cursor), 1);
        g_string_append_c(to, ' ');
    }
}

static void append_branch_place(GString *to, const ScriptSample *at, Place place, uint32_t shown)
{
    const size_t start = to->len;
    KeptKey key = {{[PLACE_WORDS] = (uint64_t)shown << KEPT_KIND_BITS | KEPT_PLACE}};
    place_to_key(place, key.words);
    if (kept_texts_append(at->kept, to, &key))
        return;
    script_append_place(to, at, place, shown, "");
    kept_texts_add(at->kept, to, start, &key);
}

static void append_branch_end(GString *to, const ScriptSample *at, uint64_t address, uint32_t form)
{
    const Place place = locator_resolve_branch(at->locator, address);
    if (form != SHOW_BRANCH_SYMBOLS)
        text_append_hex(text_append(to, "0x", 2), form == SHOW_BRANCHES ? address : place.offset, 1);
    const uint32_t shown = (at->shown & (SHOW_OBJECT | SHOW_OBJECT_OFFSET)) |
                           (form == SHOW_BRANCH_SYMBOLS ? SHOW_SYMBOL | SHOW_SYMBOL_OFFSET : 0);
    if (shown)
        append_branch_place(to, at, place, shown);
}

static void append_branches(GString *to, const ScriptSample *at, uint32_t form)
{
    Cursor cursor = cursor_over(at->sample->branches, at->profile->recording->header.swapped);
    for (Branch branch; branch_next(&cursor, &branch);) {
        if (form != SHOW_BRANCH_SYMBOLS)
            g_string_append_c(to, ' ');
        append_branch_end(to, at, branch.source, form);
        append_branch_end(g_string_append_c(to, '/'), at, branch.target, form);
        const char *prediction = branch.flags & BRANCH_MISPREDICTED ? "M"
                                 : branch.flags & BRANCH_PREDICTED  ? "P"
                                                                    : "-";
        const char flags[] = {'/', *prediction,
                              '/', branch.flags & BRANCH_IN_TRANSACTION ? 'X' : '-',
                              '/', branch.flags & BRANCH_ABORTS ? 'A' : '-',
                              '/'};
        text_append_decimal(text_append(to, flags, sizeof flags), branch.cycles);
        text_append(to, "/ ", 2);
    }
}

static void append_page_size(GString *to, uint64_t size)
{
    const char *unit = "BKMGT";
    for (; size >= 1024 && unit[1]; size /= 1024)
        unit++;
    if (size)
        g_string_append_printf(to, " %" G_GUINT64_FORMAT "%c", size, *unit);
    else
        g_string_append(to, " N/A");
}

void script_append_state(GString *to, const ScriptSample *at)
{
    const Sample *sample = at->sample;
    const Header *header = &at->profile->recording->header;
    if (at->shown & SHOW_INTERRUPT_REGISTERS)
        append_registers(to, header, sample->interrupt_registers, sample->event->interrupt_register_mask,
                         sample->interrupt_abi);
    if (at->shown & SHOW_USER_REGISTERS)
        append_registers(to, header, sample->registers, sample->event->user_register_mask,
                         sample->register_abi);
    const uint32_t forms = at->shown & (SHOW_BRANCHES | SHOW_BRANCH_SYMBOLS | SHOW_BRANCH_OFFSETS);
    if (forms)
        append_branches(to, at, forms & -forms);
    if (at->shown & SHOW_PHYSICAL_ADDRESS)
        script_append_address(to, sample->physical_address);
    if (at->shown & SHOW_DATA_PAGE_SIZE)
        append_page_size(to, sample->data_page_size);
    if (at->shown & SHOW_CODE_PAGE_SIZE)
        append_page_size(to, sample->code_page_size);
}

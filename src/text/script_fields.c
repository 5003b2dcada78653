#include "text/script_fields.h"

#include "base/suggest.h"

enum {
    SHOW_CODE = SHOW_IP | SHOW_SYMBOL | SHOW_SYMBOL_OFFSET | SHOW_OBJECT,
    SHOW_ALWAYS = SHOW_COMM | SHOW_TID | SHOW_CPU | SHOW_TIME | SHOW_EVENT,
    SHOW_MEMORY = SHOW_ADDRESS | SHOW_DATA_SOURCE | SHOW_WEIGHT | SHOW_LATENCY | SHOW_PHYSICAL_ADDRESS |
                  SHOW_DATA_PAGE_SIZE | SHOW_CODE_PAGE_SIZE,
    SHOW_IN_PROFILE = SHOW_ALWAYS | SHOW_CODE | SHOW_PID | SHOW_MISC | SHOW_PERIOD | SHOW_OBJECT_OFFSET |
                      SHOW_LINE | SHOW_STACK,
    ANY_TYPE = -1,
};

static const struct {
    const char *name;
    uint32_t bit;
    uint64_t needs;            /* any of these PERF_SAMPLE_ bits */
    const char *record_option; /* that gives them; NULL if the field is quietly left out without */
} fields[] = {
    {"comm", .bit = SHOW_COMM},
    {"pid", SHOW_PID, .needs = PERF_SAMPLE_TID},
    {"tid", SHOW_TID, .needs = PERF_SAMPLE_TID},
    {"cpu", SHOW_CPU, PERF_SAMPLE_CPU, "--sample-cpu"},
    {"misc", .bit = SHOW_MISC},
    {"time", SHOW_TIME, PERF_SAMPLE_TIME, "--timestamp"},
    {"period", .bit = SHOW_PERIOD},
    {"event", .bit = SHOW_EVENT},
    {"trace", SHOW_TRACE, .needs = PERF_SAMPLE_RAW},
    {"addr", SHOW_ADDRESS, PERF_SAMPLE_ADDR, "-d"},
    {"data_src", SHOW_DATA_SOURCE, PERF_SAMPLE_DATA_SRC, "-d"},
    {"weight", SHOW_WEIGHT, PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT, "-W"},
    {"ins_lat", SHOW_LATENCY, PERF_SAMPLE_WEIGHT_STRUCT, "-W"},
    {"ip", SHOW_IP, .needs = PERF_SAMPLE_IP},
    {"sym", .bit = SHOW_SYMBOL},
    {"symoff", .bit = SHOW_SYMBOL_OFFSET},
    {"dso", .bit = SHOW_OBJECT},
    {"dsoff", .bit = SHOW_OBJECT_OFFSET},
    {"srcline", .bit = SHOW_LINE},
    {"iregs", SHOW_INTERRUPT_REGISTERS, PERF_SAMPLE_REGS_INTR, "--intr-regs"},
    {"uregs", SHOW_USER_REGISTERS, PERF_SAMPLE_REGS_USER, "--user-regs"},
    {"brstack", SHOW_BRANCHES, PERF_SAMPLE_BRANCH_STACK, "-b"},
    {"brstacksym", SHOW_BRANCH_SYMBOLS, PERF_SAMPLE_BRANCH_STACK, "-b"},
    {"brstackoff", SHOW_BRANCH_OFFSETS, PERF_SAMPLE_BRANCH_STACK, "-b"},
    {"phys_addr", SHOW_PHYSICAL_ADDRESS, PERF_SAMPLE_PHYS_ADDR, "--phys-data"},
    {"data_page_size", SHOW_DATA_PAGE_SIZE, PERF_SAMPLE_DATA_PAGE_SIZE, "--data-page-size"},
    {"code_page_size", SHOW_CODE_PAGE_SIZE, PERF_SAMPLE_CODE_PAGE_SIZE, "--code-page-size"},
};

/* perf has these too. */
static const char *const absent_fields[] = {"bpf-output",     "brcntr",     "brstackdisasm", "brstackinsn",
                                            "brstackinsnlen", "callindent", "cgroup",        "disasm",
                                            "flags",          "insn",       "insnlen",       "ipc",
                                            "machine_pid",    "metric",     "retire_lat",    "srccode",
                                            "synth",          "tod",        "vcpu",          NULL};

/* One argument of -F. */
typedef struct {
    int type;
    bool replaces;
    uint32_t added, removed;
} Change;

char *script_field_names(void)
{
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", fields[i].name);
    return g_string_free(names, FALSE);
}

static bool add_field(const char *name, uint32_t *bits, GError **error)
{
    g_auto(Suggestions) near = {.wanted = name};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (g_str_equal(name, fields[i].name)) {
            *bits |= fields[i].bit;
            return true;
        }
        suggestions_offer(&near, fields[i].name);
    }
    if (g_strv_contains(absent_fields, name))
        return fail_usage(error, "hotlens does not print the field '%s'; use `perf script` for it", name);
    g_autofree char *hint = suggestions_text(&near, "");
    return fail_usage(error, "there is no field '%s'%s", name,
                      *hint ? hint : "; `hotlens script --help` lists them");
}

static bool parse_type(const char *name, int *type, GError **error)
{
    static const char *const names[] = {[PERF_TYPE_HARDWARE] = "hw",
                                        [PERF_TYPE_SOFTWARE] = "sw",
                                        [PERF_TYPE_TRACEPOINT] = "trace",
                                        [PERF_TYPE_RAW] = "raw",
                                        [PERF_TYPE_BREAKPOINT] = "break"};
    for (*type = 0; *type < (int)G_N_ELEMENTS(names); ++*type)
        if (g_strcmp0(name, names[*type]) == 0)
            return true;
    return fail_usage(error, "there is no event type '%s'; choose from: hw, sw, trace, raw, break", name);
}

static bool parse_change(const char *list, Change *change, GError **error)
{
    g_autofree char *text = g_ascii_strdown(list, -1);
    char *colon = strchr(text, ':');
    *change = (Change){.type = ANY_TYPE};
    if (colon) {
        *colon = '\0';
        if (!parse_type(g_strstrip(text), &change->type, error))
            return false;
    }
    g_auto(GStrv) words = g_strsplit(colon ? colon + 1 : text, ",", 0);
    bool adjusts = false;
    for (char **word = words; *word; word++) {
        const char *name = g_strstrip(*word);
        const bool is_signed = *name == '+' || *name == '-';
        if (*name && !add_field(name + is_signed, *name == '-' ? &change->removed : &change->added, error))
            return false;
        adjusts |= is_signed;
        change->replaces |= *name && !is_signed;
    }
    if (adjusts && change->replaces)
        return fail_usage(error, "-F %s mixes a list with changes; give every field a + or -, or none", list);
    change->replaces = !adjusts;
    return colon || adjusts || change->added || fail_usage(error, "-F needs a field, as in -F comm,time,ip");
}

/* A counter that its leader's samples read has those samples' fields. */
static const Event *sampled_event(const EventList *list, uint32_t index)
{
    const Event *event = event_at(list, index), *leader = event_at(list, event->leader);
    return leader->sample_type & PERF_SAMPLE_READ ? leader : event;
}

static uint32_t default_fields(const Event *event, bool has_stack)
{
    if (event->type == PERF_TYPE_TRACEPOINT)
        return SHOW_ALWAYS | SHOW_TRACE | (has_stack ? SHOW_CODE : 0);
    return SHOW_ALWAYS | SHOW_PERIOD | SHOW_CODE | (event->type == PERF_TYPE_RAW ? SHOW_MEMORY : 0);
}

static uint32_t fit_fields(uint32_t shown, const Event *event, const Event *sampled, bool has_stack)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (fields[i].needs && !(fields[i].needs & sampled->sample_type))
            shown &= ~fields[i].bit;
    if (event->type != PERF_TYPE_TRACEPOINT || event != sampled)
        shown &= ~SHOW_TRACE;
    if (shown & SHOW_OBJECT_OFFSET)
        shown |= SHOW_OBJECT;
    if (shown & SHOW_IP && has_stack)
        shown |= SHOW_STACK;
    if (shown & SHOW_STACK && (sampled->sample_type & PERF_SAMPLE_STACK_USER ||
                               sampled->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
        shown |= SHOW_CALL_ADDRESSES;
    return shown;
}

static bool check_recorded(const Recording *recording, uint32_t named, GError **error)
{
    const uint64_t recorded = event_list_fields(&recording->header.events);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (named & fields[i].bit & ~SHOW_IN_PROFILE && !script_reads_records(recording))
            return fail(error, "the field '%s' needs a single file of `perf record`, and %s is none",
                        fields[i].name, recording->name);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (named & fields[i].bit && fields[i].record_option && !(recorded & fields[i].needs))
            return fail(error, "%s has no data for the field '%s'; record with `perf record %s`",
                        recording->name, fields[i].name, fields[i].record_option);
    return true;
}

uint32_t *script_fields_choose(const Recording *recording, const GPtrArray *lists, bool with_stacks,
                               GError **error)
{
    const EventList *events = &recording->header.events;
    const size_t count = lists ? lists->len : 0;
    g_autofree Change *changes = g_new(Change, count);
    for (size_t i = 0; i < count; i++)
        if (!parse_change(lists->pdata[i], &changes[i], error))
            return NULL;
    g_autofree uint32_t *chosen = g_new(uint32_t, events->events->len);
    uint32_t named = 0;
    for (uint32_t index = 0; index < events->events->len; index++) {
        const Event *event = event_at(events, index), *sampled = sampled_event(events, index);
        const bool has_stack =
            with_stacks && (sampled->sample_type & STACK_FIELDS || sampled->is_off_cpu_time);
        uint32_t shown = default_fields(event, has_stack), added = 0;
        for (size_t i = 0; i < count; i++) {
            if (changes[i].type != ANY_TYPE && (uint32_t)changes[i].type != event->type)
                continue;
            shown = ((changes[i].replaces ? 0 : shown) | changes[i].added) & ~changes[i].removed;
            added |= changes[i].added;
        }
        named |= added & shown;
        chosen[index] = fit_fields(shown, event, sampled, has_stack);
        if (!script_reads_records(recording))
            chosen[index] &= SHOW_IN_PROFILE;
    }
    return check_recorded(recording, named, error) ? g_steal_pointer(&chosen) : NULL;
}

/* A target for each parser. An input's first byte chooses among the stage's commands or slots, and the rest
 * is what is parsed. Most targets run a whole command, since a parser's result can be as harmful as its
 * input. */
#include "targets.h"

#include "binary/jit_dump.h"
#include "binary/jit_map.h"
#include "cli/config_syntax.h"
#include "cli/web_session.h"
#include "stage.h"
#include "unwind/unwind.h"

#include <signal.h>

enum { TEXT_START = 0x800, TEXT_SIZE = 0x180 }; /* of the stage's program */

static void fuzz_file(unsigned choice, Bytes input)
{
    stage_write("input", input);
    stage_run(choice, NULL);
}

static void fuzz_binary(unsigned choice, Bytes input)
{
    stage_write("root/program", input);
    stage_run(choice, NULL);
}

static void fuzz_feature(unsigned choice, Bytes input)
{
    enum { SLOTS = 32 };
    stage_write_within("input", choice % SLOTS, input);
    stage_run(choice / SLOTS, NULL);
}

static void fuzz_tracing_data(unsigned choice, Bytes input)
{
    stage_write_within("input", 0, input);
    stage_run(choice, NULL);
}

/* The container states a format's length, which few mutations would keep true. */
static void fuzz_trace_format(unsigned choice, Bytes input)
{
    g_autoptr(GString) data = stage_read("container");
    g_string_append_len(data, (const char *)&(uint64_t){input.size}, sizeof(uint64_t));
    g_string_append_len(data, (const char *)input.data, input.size);
    g_string_append_len(data, (char[16]){0}, 16);
    fuzz_tracing_data(choice, (Bytes){(const uint8_t *)data->str, data->len});
}

static void check_lookups(const SymbolTable *table)
{
    for (size_t i = 0; i < table->count; i++) {
        const Symbol *symbol = &table->symbols[i], *found = symbol_table_find(table, symbol->start);
        g_assert(g_utf8_strlen(symbol->name, -1) >= 0);
        g_assert(!found || found->start <= symbol->start);
    }
}

/* The small parsers are many times faster alone, so most choices run no command after them. */
static void run_seldom(unsigned choice)
{
    enum { WITH_COMMAND = 8 };
    if (choice < WITH_COMMAND)
        stage_run(choice, NULL);
}

static void fuzz_jit_map(unsigned choice, Bytes input)
{
    const char *path = "root/tmp/perf-100.map";
    stage_write(path, input);
    g_auto(SymbolTable) table = {0};
    if (jit_map_read(&table, path, NULL))
        check_lookups(&table);
    run_seldom(choice);
}

static void fuzz_jit_dump(unsigned choice, Bytes input)
{
    const char *path = "root/tmp/jit-100.dump";
    stage_write(path, input);
    JitDump *dump = jit_dump_open(path, NULL);
    if (dump) {
        g_auto(SymbolTable) table = {0};
        jit_dump_symbols(dump, &table);
        check_lookups(&table);
        for (size_t i = 0; i < table.count; i++) {
            const Symbol *symbol = &table.symbols[i];
            const Bytes code = jit_dump_bytes(dump, symbol->start, symbol->size);
            g_free(g_memdup2(code.data, code.size));
            const char *file;
            if (jit_dump_line(dump, symbol->start + symbol->size / 2, &file, &(uint32_t){0}))
                g_free(g_strdup(file));
        }
        jit_dump_free(dump);
    }
    run_seldom(choice);
}

/* The registers and the stack's words all point into the stack, so that rules get far. */
static void fuzz_frame_rules(unsigned choice, Bytes input)
{
    enum { STACK = 0x7000, WORDS = 64, REGISTERS = 24, STEP = 7 };
    uint64_t words[WORDS];
    for (size_t i = 0; i < WORDS; i++)
        words[i] = STACK + sizeof *words * i;
    const StackDump dump = {(1 << REGISTERS) - 1,
                            {(const uint8_t *)words, REGISTERS * sizeof *words},
                            .stack = {(const uint8_t *)words, sizeof words}};

    stage_write_within("root/program", 0, input);
    g_autoptr(BinaryStore) store = binary_store_new(&(BinarySearch){.symfs = "root"});
    Binary *binary = binary_store_get(store, &(BinaryIdentity){.kind = BINARY_ELF, .path = "/program"});
    g_assert(binary_arch(binary));
    g_autoptr(FrameRules) rules = frame_rules_open(binary);
    for (uint64_t address = TEXT_START + choice % STEP; address < TEXT_START + TEXT_SIZE; address += STEP) {
        const FrameRule rule = frame_rules_at(rules, address);
        Unwinder unwinder;
        for (StackEnd end = unwinder_start(&unwinder, binary_arch(binary), &dump); end == STACK_CONTINUES;)
            end = unwinder_step(&unwinder, &rule);
    }
}

/* $PERF_CONFIG names the file. The stage's commands start no program that a setting could name. */
static void fuzz_config(unsigned choice, Bytes input)
{
    stage_write("config", input);
    g_auto(Config) config = {0};
    if (config_load(&config, NULL))
        run_seldom(choice);
}

static char **lines_of(Bytes input)
{
    g_autofree char *text = g_strndup((const char *)input.data, input.size);
    return g_strsplit(text, "\n", -1);
}

/* A word of the command line on each line. Only the stage's `options` pass: others name files and programs.
 */
static void fuzz_query(unsigned choice, Bytes input)
{
    g_autoptr(GString) text = stage_read("options");
    g_auto(GStrv) allowed = g_strsplit(text->str, "\n", -1), words = lines_of(input);
    for (char **word = words; *word; word++) {
        g_autofree char *option = g_strndup(*word, strcspn(*word, "="));
        if (!g_strv_contains((const char *const *)allowed, option) || strstr(*word, "file://"))
            return;
    }
    stage_run(choice, words);
}

/* One of the page's requests on each line, to one session. No server is started. */
static void fuzz_requests(unsigned choice, Bytes input)
{
    g_auto(Input) opened = {
        .path = choice % 2 ? "waits.data" : "whole.data", .search.symfs = "root", .jobs = 1};
    g_auto(Session) session = {0};
    if (!web_session_open(&session, &opened, &(QueryOptions){.graphs = DEFAULT_GRAPH_OPTIONS},
                          &(ListingSettings){0}, NULL))
        g_error("cannot open %s", opened.path);
    if (choice & 2) {
        session.before = &session.explorer;
        session.diff_question.options = &session.options;
    }
    g_auto(GStrv) targets = lines_of(input);
    for (char **target = targets; *target; target++) {
        g_autoptr(GString) json = g_string_new(NULL);
        g_autoptr(GError) error = NULL;
        if (session_answer(&session, *target, json, &error))
            g_assert(g_utf8_validate(json->str, json->len, NULL));
        else
            g_printerr("refused: %s\n", error->message);
    }
}

static const struct {
    const char *name;
    void (*run)(unsigned choice, Bytes input);
} targets[] = {
    {"records", fuzz_file},
    {"features", fuzz_feature},
    {"tracing_data", fuzz_tracing_data},
    {"trace_formats", fuzz_trace_format},
    {"jit_dump", fuzz_jit_dump},
    {"jit_map", fuzz_jit_map},
    {"frame_rules", fuzz_frame_rules},
    {"binaries", fuzz_binary},
    {"config", fuzz_config},
    {"tables", fuzz_file},
    {"queries", fuzz_query},
    {"requests", fuzz_requests},
};

/* GLib ends a fatal message with a trap, at which libFuzzer would not keep the input. */
static void abort_at_trap(int number)
{
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sigaction(SIGTRAP, &(struct sigaction){.sa_handler = abort_at_trap}, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        if (g_strcmp0(g_getenv("HOTLENS_FUZZ_TARGET"), targets[i].name) != 0)
            continue;
        if (size)
            targets[i].run(data[0], (Bytes){data + 1, size - 1});
        return 0;
    }
    g_error("HOTLENS_FUZZ_TARGET names no target");
}

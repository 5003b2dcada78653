/* Every row that readelf prints for the C library, hand-written assembly and all, against our rules. */
#include "../unit.h"
#include "binary/binary.h"
#include "binary/frame_rules.h"

#include <dlfcn.h>
#include <unistd.h>

static const char *const slot_names[] = {"ra", "rbp", "rbx", "r12", "r13", "r14", "r15"};

static char *output_of(const char **command)
{
    char *output = NULL;
    int status = -1;
    g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, &status, NULL);
    assert_int_equal(status, 0);
    return output;
}

static char **words_of(char *line)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    char *rest;
    for (char *word = strtok_r(line, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        if (word[0] != '(') /* a register's name after its number */
            g_strv_builder_add(builder, word);
    return g_strv_builder_end(builder);
}

static const char *cell(char **titles, char **row, const char *title)
{
    for (size_t i = 0; titles && titles[i] && row[i]; i++)
        if (g_str_equal(titles[i], title))
            return row[i];
    return "u";
}

static void check_small_rule(const FrameRule *rule, char **titles, char **row)
{
    char text[32];
    g_snprintf(text, sizeof text, "%s%+d", rule->kind == RULE_FROM_STACK_POINTER ? "rsp" : "rbp",
               rule->cfa_offset);
    assert_string_equal(text, cell(titles, row, "CFA"));
    for (size_t slot = 0; slot < G_N_ELEMENTS(slot_names); slot++) {
        const char *expected = cell(titles, row, slot_names[slot]);
        g_snprintf(text, sizeof text, "c%+d", rule->slots[slot] * 8);
        assert_string_equal(rule->slots[slot] ? text : "u", g_str_equal(expected, "s") ? "u" : expected);
    }
}

static FrameRuleKind check_row(FrameRules *rules, char **titles, char **row)
{
    const FrameRule rule = frame_rules_at(rules, g_ascii_strtoull(row[0], NULL, 16));
    assert_int_equal(rule.kind == RULE_OUTERMOST, g_str_equal(cell(titles, row, "ra"), "u"));
    assert_int_not_equal(rule.kind, RULE_UNKNOWN);
    if (rule.kind == RULE_FROM_STACK_POINTER || rule.kind == RULE_FROM_FRAME_POINTER)
        check_small_rule(&rule, titles, row);
    return rule.kind;
}

static void check_table(FrameRules *rules, char *table, size_t *kinds)
{
    g_auto(GStrv) titles = NULL;
    uint64_t function_end = 0;
    char *rest;
    for (char *line = strtok_r(table, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        g_auto(GStrv) words = words_of(line);
        if (g_strv_length(words) < 3)
            continue;
        if (g_str_equal(words[0], "LOC")) {
            g_strfreev(titles);
            titles = g_steal_pointer(&words);
        } else if (strlen(words[0]) != 16) {
            const char *range = strstr(words[g_strv_length(words) - 1], "..");
            function_end = range ? g_ascii_strtoull(range + 2, NULL, 16) : 0;
        } else if (g_ascii_strtoull(words[0], NULL, 16) < function_end) {
            kinds[check_row(rules, titles, words)]++;
        }
    }
}

static void the_c_library_has_the_rules_that_readelf_prints(void **state G_GNUC_UNUSED)
{
    Dl_info libc;
    assert_true(dladdr(dlsym(RTLD_NEXT, "gnu_get_libc_version"), &libc));
    g_autoptr(BinaryStore) store = binary_store_new(&(BinarySearch){0});
    Binary *binary = binary_store_get(store, &(BinaryIdentity){.kind = BINARY_ELF, .path = libc.dli_fname});
    assert_non_null(binary_arch(binary));
    if (binary_arch(binary) != arch_by_name("x86_64"))
        skip();

    const char *command[] = {"readelf", "--debug-dump=frames-interp,no-follow-links", libc.dli_fname, NULL};
    g_autofree char *table = output_of(command);
    g_autoptr(FrameRules) rules = frame_rules_open(binary);
    size_t kinds[RULE_SIGNAL + 1] = {0};
    check_table(rules, table, kinds);
    for (int kind = RULE_OUTERMOST; kind <= RULE_SIGNAL; kind++)
        assert_true(kinds[kind] > 0);
    assert_true(50 * kinds[RULE_GENERAL] < kinds[RULE_FROM_STACK_POINTER] + kinds[RULE_FROM_FRAME_POINTER]);
    assert_int_equal(frame_rules_at(rules, 0).kind, RULE_UNKNOWN);
}

static void every_reader_finds_the_rules_of_a_compressed_debug_frame(void **state G_GNUC_UNUSED)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    const char *script = "seq -f 'void f%g(void) {}' 99 | cc -xc - -g -gz -fno-asynchronous-unwind-tables "
                         "-fno-unwind-tables -shared -nostdlib -Wl,-Ttext=0x10000 -o \"$0\"";
    g_free(output_of((const char *[]){"sh", "-c", script, path, NULL}));
    g_autoptr(BinaryStore) store = binary_store_new(&(BinarySearch){0});
    Binary *binary = binary_store_get(store, &(BinaryIdentity){.kind = BINARY_ELF, .path = path});
    for (int reader = 0; reader < 2; reader++) {
        g_autoptr(FrameRules) rules = frame_rules_open(binary);
        assert_int_equal(frame_rules_at(rules, 0x10000).kind, RULE_FROM_STACK_POINTER);
    }
    unlink(path);
}

static void a_missing_binary_has_no_rules(void **state G_GNUC_UNUSED)
{
    g_autoptr(BinaryStore) store = binary_store_new(&(BinarySearch){0});
    g_autoptr(FrameRules) rules =
        frame_rules_open(binary_store_get(store, &(BinaryIdentity){.kind = BINARY_ELF, .path = "/no/file"}));
    assert_int_equal(frame_rules_at(rules, 0x1000).kind, RULE_UNKNOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_c_library_has_the_rules_that_readelf_prints),
        cmocka_unit_test(every_reader_finds_the_rules_of_a_compressed_debug_frame),
        cmocka_unit_test(a_missing_binary_has_no_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

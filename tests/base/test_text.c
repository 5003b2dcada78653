#include "../unit.h"
#include "base/json.h"
#include "base/suggest.h"
#include "base/text.h"

#include <math.h>

static void assert_printed(const char *text, const char *expected)
{
    g_autoptr(GString) printed = g_string_new(NULL);
    text_append_printable(printed, text);
    assert_string_equal(printed->str, expected);
}

TEST(what_could_drive_a_terminal_is_escaped)
{
    assert_printed("caf\u00e9 \u65e5", "caf\u00e9 \u65e5");
    assert_printed("\033[2J\n\177", "\\x1b[2J\\x0a\\x7f");
    assert_printed("\xc2\x9b", "\\xc2\\x9b");
    assert_printed("\xe2\x80\xa8", "\\xe2\\x80\\xa8");
    assert_printed("cut \xe6\x97", "cut \\xe6\\x97");
}

TEST(width_counts_terminal_cells)
{
    assert_int_equal(text_width("main", 4), 4);
    assert_int_equal(text_width("\u65e5\u672c", 6), 4);
    assert_int_equal(text_width("e\u0301", 3), 1);
}

TEST(numbers_read_as_printf_writes_them)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint64_t part = 0; part <= 40000; part++) {
        const uint64_t number = part * part * part * part * part;
        text_append_percent(g_string_truncate(text, 0), part, 40000);
        text_append_decimal(text, number);
        text_append_hex(text, number, 4);
        g_autofree char *expected = g_strdup_printf("%.2f%" G_GUINT64_FORMAT "%04" G_GINT64_MODIFIER "x",
                                                    100.0 * (double)part / 40000, number, number);
        assert_string_equal(text->str, expected);
    }
}

TEST(json_is_valid_whatever_the_values)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Json json = {.text = text};
    json_begin_object(&json, NULL);
    json_string(&json, "name", "\"\\\n\xff");
    json_begin_array(&json, "values");
    json_double(&json, NULL, NAN);
    json_signed(&json, NULL, -1);
    json_address(&json, NULL, 0x1139);
    json_end_array(&json);
    json_bool(&json, "done", true);
    json_end_object(&json);
    assert_string_equal(text->str, "{\"name\": \"\\\"\\\\\\u000a\ufffd\", "
                                   "\"values\": [null, -1, \"0x1139\"], \"done\": true}");
}

static void assert_suggested(const char *wanted, const char *expected)
{
    const char *const names[] = {"symbol_size", "dso", "symbol", "pid", "tid", "symbol", "main.work", "fork"};
    g_auto(Suggestions) near = {.wanted = wanted};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        suggestions_offer(&near, names[i]);
    g_autofree char *text = suggestions_text(&near, "");
    assert_string_equal(text, expected);
}

TEST(only_near_names_are_suggested_and_the_nearest_first)
{
    assert_suggested("sybmol", "; did you mean symbol?");
    assert_suggested("DSO", "; did you mean dso?");
    assert_suggested("gid", "; did you mean pid or tid?");
    assert_suggested("symbo", "; did you mean symbol or symbol_size?");
    assert_suggested("work", "; did you mean main.work or fork?");
    assert_suggested("weather", "");
}

TEST(padded_and_rounded_numbers_read_as_printf_writes_them)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint64_t i = 0, power = 1; i < 4000; i++, power = i % 20 ? power * 10 : 1) {
        const double number = ((double)i - 2000) / 40;
        text_append_fixed(g_string_truncate(text, 0), number, 0);
        text_append_fixed(text, number, 1);
        text_append_padded(text, power, 9, '0');
        text_append_padded(text, power - 1, 12, ' ');
        g_autofree char *expected = g_strdup_printf("%.0f%.1f%09" G_GUINT64_FORMAT "%12" G_GUINT64_FORMAT,
                                                    number, number, power, power - 1);
        assert_string_equal(text->str, expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_could_drive_a_terminal_is_escaped),
        cmocka_unit_test(width_counts_terminal_cells),
        cmocka_unit_test(numbers_read_as_printf_writes_them),
        cmocka_unit_test(json_is_valid_whatever_the_values),
        cmocka_unit_test(only_near_names_are_suggested_and_the_nearest_first),
        cmocka_unit_test(padded_and_rounded_numbers_read_as_printf_writes_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

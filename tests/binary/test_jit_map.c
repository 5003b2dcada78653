#include "../unit.h"
#include "binary/jit_map.h"
#include "binary/symbol_lines.h"

#include <unistd.h>

static SymbolTable read_map(const char *text)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    SymbolTable table = {0};
    assert_true(jit_map_read(&table, path, NULL));
    unlink(path);
    return table;
}

static const char *name_at(const SymbolTable *table, uint64_t address)
{
    const Symbol *symbol = symbol_table_find(table, address);
    return symbol ? symbol->name : "none";
}

static void every_spelling_of_a_line_is_read(void **state G_GNUC_UNUSED)
{
    g_auto(SymbolTable) table = read_map("0x1A0 0X10 void run(int, int) [café] \r\n"
                                         "\r\n"
                                         "not an entry\n"
                                         "400 10\n"
                                         "  2b0\t10  add\n"
                                         "ffffffffffffff00 1000 no newline");
    assert_int_equal(table.count, 3);
    assert_string_equal(name_at(&table, 0x1af), "void run(int, int) [café]");
    assert_string_equal(name_at(&table, 0x1b0), "none");
    assert_string_equal(name_at(&table, 0x2b0), "add");
    assert_string_equal(name_at(&table, 0xffffffffffffff80), "no newline");
}

static void a_name_longer_than_the_buffer_stays_whole(void **state G_GNUC_UNUSED)
{
    g_autofree char *name = g_strnfill(300000, 'x');
    g_autofree char *text = g_strdup_printf("10 10 before\n20 10 %s\n30 10 after\n", name);
    g_auto(SymbolTable) table = read_map(text);
    assert_string_equal(name_at(&table, 0x20), name);
    assert_string_equal(name_at(&table, 0x30), "after");
}

static void each_byte_belongs_to_the_last_entry_over_it(void **state G_GNUC_UNUSED)
{
    enum { ENTRIES = 300, SPACE = 4000, LONGEST = 90 };
    int owners[SPACE + LONGEST] = {0};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int entry = 1; entry <= ENTRIES; entry++) {
        const int start = g_rand_int_range(random, 0, SPACE), size = g_rand_int_range(random, 1, LONGEST);
        g_string_append_printf(text, "%x %x %d\n", start, size, entry);
        for (int at = start; at < start + size; at++)
            owners[at] = entry;
    }
    g_auto(SymbolTable) table = read_map(text->str);
    for (size_t at = 0; at < G_N_ELEMENTS(owners); at++)
        assert_int_equal(g_ascii_strtoll(name_at(&table, at), NULL, 10), owners[at]);
}

TEST(any_byte_in_any_place_of_a_number_is_a_digit_only_if_glib_says_so)
{
    for (size_t place = 2; place < 15; place++) {
        for (unsigned byte = ' ' + 1; byte <= UINT8_MAX; byte++) {
            char text[] = "f1E2d3C4b5A69780 name";
            text[place] = (char)byte;
            Cursor line = cursor_over((Bytes){(const uint8_t *)text, strlen(text)}, false);
            uint64_t number;
            assert_int_equal(line_take_hex(&line, &number), g_ascii_isxdigit(byte));
            assert_true(!g_ascii_isxdigit(byte) || number == g_ascii_strtoull(text, NULL, 16));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_a_line_is_read),
        cmocka_unit_test(a_name_longer_than_the_buffer_stays_whole),
        cmocka_unit_test(each_byte_belongs_to_the_last_entry_over_it),
        cmocka_unit_test(any_byte_in_any_place_of_a_number_is_a_digit_only_if_glib_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

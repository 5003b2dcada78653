#include "../unit.h"
#include "binary/symbol_table.h"

static const char *name_at(const SymbolTable *table, uint64_t address)
{
    const Symbol *symbol = symbol_table_find(table, address);
    return symbol ? symbol->name : "none";
}

static void assert_wins(const char *winner, unsigned winner_traits, const char *loser, unsigned loser_traits)
{
    for (int winner_first = 0; winner_first < 2; winner_first++) {
        g_auto(SymbolTable) table = {0};
        for (int turn = 0; turn < 2; turn++) {
            const bool is_winner = turn != winner_first;
            symbol_table_add(&table, (Symbol){100, 10, is_winner ? winner : loser},
                             is_winner ? winner_traits : loser_traits);
        }
        symbol_table_finish(&table, ALIASES_BEST);
        assert_int_equal(table.count, 1);
        assert_string_equal(name_at(&table, 100), winner);
    }
}

static void each_alias_rule_outweighs_the_later_ones(void **state G_GNUC_UNUSED)
{
    assert_wins("__a", SYMBOL_WEAK, "unsized", SYMBOL_UNSIZED);
    assert_wins("__a", SYMBOL_LOCAL, "weak", SYMBOL_WEAK);
    assert_wins("__a", 0, "local", SYMBOL_LOCAL);
    assert_wins("_a", 0, "__underscores", 0);
    assert_wins("a@VERSION", 0, "short", 0);
}

static void equal_aliases_keep_their_order_through_the_sort(void **state G_GNUC_UNUSED)
{
    for (AliasRule rule = ALIASES_BEST; rule <= ALIASES_LAST; rule++) {
        g_auto(SymbolTable) table = {0};
        symbol_table_add(&table, (Symbol){500, 10, "one"}, 0);
        for (uint64_t start = 400; start; start--)
            symbol_table_add(&table, (Symbol){start, 1, "other"}, 0);
        symbol_table_add(&table, (Symbol){500, 10, "two"}, 0);
        symbol_table_finish(&table, rule);
        assert_string_equal(name_at(&table, 505), rule == ALIASES_BEST ? "one" : "two");
    }
}

static void only_an_unsized_symbol_reaches_to_the_next(void **state G_GNUC_UNUSED)
{
    g_auto(SymbolTable) table = {0};
    symbol_table_add(&table, (Symbol){300, 50, "last"}, SYMBOL_UNSIZED);
    symbol_table_add(&table, (Symbol){200, 10, "sized"}, 0);
    symbol_table_add(&table, (Symbol){100, 250, "unsized"}, SYMBOL_UNSIZED);
    symbol_table_finish(&table, ALIASES_BEST);
    assert_string_equal(name_at(&table, 99), "none");
    assert_string_equal(name_at(&table, 199), "unsized");
    assert_string_equal(name_at(&table, 209), "sized");
    assert_string_equal(name_at(&table, 210), "none");
    assert_string_equal(name_at(&table, 349), "last");
    assert_string_equal(name_at(&table, 350), "none");
}

static void a_function_resumes_after_those_nested_in_it(void **state G_GNUC_UNUSED)
{
    g_auto(SymbolTable) table = {0};
    symbol_table_add(&table, (Symbol){100, 100, "outer"}, 0);
    symbol_table_add(&table, (Symbol){110, 40, "middle"}, 0);
    symbol_table_add(&table, (Symbol){120, 10, "inner"}, 0);
    symbol_table_add(&table, (Symbol){160, 900, "label"}, SYMBOL_UNSIZED | SYMBOL_UNTYPED);
    symbol_table_finish(&table, ALIASES_BEST);
    assert_string_equal(name_at(&table, 129), "inner");
    assert_string_equal(name_at(&table, 130), "middle");
    assert_string_equal(name_at(&table, 150), "outer");
    assert_string_equal(name_at(&table, 170), "outer");
    assert_string_equal(name_at(&table, 200), "none");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_alias_rule_outweighs_the_later_ones),
        cmocka_unit_test(equal_aliases_keep_their_order_through_the_sort),
        cmocka_unit_test(only_an_unsized_symbol_reaches_to_the_next),
        cmocka_unit_test(a_function_resumes_after_those_nested_in_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

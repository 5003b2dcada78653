#include "../unit.h"
#include "base/byte_set.h"
#include "base/interner.h"
#include "base/kept_texts.h"
#include "base/memory.h"
#include "base/sort.h"

TEST(ids_and_payloads_survive_growth)
{
    enum { COUNT = 200000 };
    g_auto(Interner) interner = interner_new(2, sizeof(uint64_t));
    for (uint64_t round = 0; round < 2; round++) {
        for (uint64_t i = 0; i < COUNT; i++) {
            const uint64_t key[] = {i % 2, i / 2 << 40};
            assert_int_equal(intern(&interner, key, 2), i);
            uint64_t *record = interner_record(&interner, i);
            assert_int_equal(record[2], round * i);
            record[2] = i;
        }
    }
    assert_int_equal(interner.count, COUNT);
}

TEST(grown_memory_keeps_its_contents_and_is_zero_beyond_them)
{
    uint8_t *memory = NULL;
    size_t size = 0;
    for (size_t larger = 100; larger < 20 << 20; size = larger, larger *= 3) {
        memory = table_memory_grow(memory, size, larger);
        assert_true(size == 0 || (memory[0] == 7 && memory[size - 1] == 7));
        assert_int_equal(memory[size] | memory[larger - 1], 0);
        memset(memory, 7, larger);
    }
    table_memory_free(memory, size);
}

static void check_sorting(GRand *random, size_t count, uint64_t mask)
{
    g_autofree uint64_t *keys = g_new(uint64_t, count);
    g_autofree SortItem *items = g_new(SortItem, count);
    for (size_t i = 0; i < count; i++) {
        keys[i] = pack_pair(g_rand_int(random), g_rand_int(random)) & mask;
        items[i] = (SortItem){keys[i], i};
    }
    sort_by_key(items, count);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(items[i].key, keys[items[i].value]);
        if (i)
            assert_true(items[i - 1].key < items[i].key ||
                        (items[i - 1].key == items[i].key && items[i - 1].value < items[i].value));
    }
}

TEST(sorting_is_ascending_and_stable_whichever_bits_vary)
{
    const size_t counts[] = {0, 1, 2, 48, 49, 1000, 70000};
    const uint64_t masks[] = {0, 3, 0x1ff0, 0x8000000000000001, 0xe000000000000000, UINT64_MAX};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(masks); j++)
            check_sorting(random, counts[i], masks[j]);
}

TEST(records_move_whole_and_keep_their_order_where_keys_are_equal)
{
    typedef struct {
        uint64_t origin, key;
    } Pair;
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
    for (uint64_t i = 0; i < 1000; i++)
        g_array_append_vals(pairs, &(Pair){i, i * 37 % 100}, 1);
    sort_records(pairs, offsetof(Pair, key));
    /* 73 is the inverse of 37. */
    for (uint64_t i = 0; i < 1000; i++) {
        assert_int_equal(g_array_index(pairs, Pair, i).key, i / 10);
        assert_int_equal(g_array_index(pairs, Pair, i).origin, i / 10 * 73 % 100 + i % 10 * 100);
    }
}

TEST(equal_bytes_are_one_pointer_and_others_stay_apart_under_one_hash)
{
    ByteSet *set = byte_set_new();
    const char *first = byte_set_add(set, "abc", 3, 1), *second = byte_set_add(set, "abd", 3, 1);
    g_autofree char *long_text = g_strnfill(100000, 'x');
    assert_string_equal(byte_set_add_text(set, long_text), long_text);
    assert_ptr_equal(byte_set_add(set, "abd", 3, 1), second);
    assert_string_equal(first, "abc");
    assert_string_equal(second, "abd");
    byte_set_free(set);
}

TEST(a_kept_text_is_right_or_forgotten_and_memory_stays_bounded)
{
    KeptTexts kept = kept_texts_new();
    g_autoptr(GString) text = g_string_new(NULL), again = g_string_new(NULL);
    unsigned remembered = 0;
    for (uint64_t i = 0; i < 200000; i++) {
        const KeptKey key = {{i}};
        assert_false(kept_texts_append(&kept, text, &key));
        g_string_printf(text, "-%" G_GUINT64_FORMAT, i);
        kept_texts_add(&kept, text, 1, &key);
        if (kept_texts_append(&kept, g_string_truncate(again, 0), &key)) {
            assert_string_equal(again->str, text->str + 1);
            remembered++;
        } else {
            kept_texts_add(&kept, text, 1, &key);
        }
    }
    assert_in_range(remembered, 199990, 200000);
    assert_in_range(kept.known.count, 1, 100000);
    kept_texts_clear(&kept);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_and_payloads_survive_growth),
        cmocka_unit_test(grown_memory_keeps_its_contents_and_is_zero_beyond_them),
        cmocka_unit_test(sorting_is_ascending_and_stable_whichever_bits_vary),
        cmocka_unit_test(records_move_whole_and_keep_their_order_where_keys_are_equal),
        cmocka_unit_test(equal_bytes_are_one_pointer_and_others_stay_apart_under_one_hash),
        cmocka_unit_test(a_kept_text_is_right_or_forgotten_and_memory_stays_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

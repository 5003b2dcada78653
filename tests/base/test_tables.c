#include "../unit.h"
#include "base/interner.h"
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_and_payloads_survive_growth),
        cmocka_unit_test(grown_memory_keeps_its_contents_and_is_zero_beyond_them),
        cmocka_unit_test(sorting_is_ascending_and_stable_whichever_bits_vary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

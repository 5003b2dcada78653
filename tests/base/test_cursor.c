#include "../unit.h"
#include "base/cursor.h"

static const uint8_t counting[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
static const Bytes all = {counting, sizeof counting};

TEST(unaligned_numbers_are_read_in_the_writers_byte_order)
{
    Cursor big = cursor_over(all, __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
    assert_int_equal(cursor_u8(&big), 1);
    assert_int_equal(cursor_u16(&big), 0x0203);
    assert_int_equal(cursor_u32(&big), 0x04050607);
    assert_int_equal(cursor_u64(&big), 0x08090a0b0c0d0e0f);
    assert_false(big.overrun);
    Cursor little = cursor_over(all, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    assert_int_equal(cursor_u32(&little), 0x04030201);
}

TEST(after_a_read_past_the_end_everything_is_zero)
{
    Cursor cursor = cursor_over(all, false);
    cursor_u64(&cursor);
    assert_int_equal(cursor_u64(&cursor), 0);
    assert_int_equal(cursor_u8(&cursor), 0);
    assert_true(cursor.overrun);
}

TEST(sizes_that_wrap_around_are_overruns)
{
    Cursor cursor = cursor_over(all, false);
    assert_int_equal(cursor_array(&cursor, (UINT64_C(1) << 61) + 1, 8).size, 0);
    assert_true(cursor.overrun);
    assert_true(cursor_within(all, UINT64_MAX, 2, false).overrun);
    assert_true(cursor_within(all, 2, UINT64_MAX, false).overrun);
    assert_false(cursor_within(all, 13, 2, false).overrun);
}

TEST(a_string_needs_its_terminator)
{
    Cursor cursor = cursor_over((Bytes){(const uint8_t *)"one\0two", 7}, false);
    assert_string_equal(cursor_string(&cursor), "one");
    assert_false(cursor.overrun);
    assert_string_equal(cursor_string(&cursor), "");
    assert_true(cursor.overrun);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unaligned_numbers_are_read_in_the_writers_byte_order),
        cmocka_unit_test(after_a_read_past_the_end_everything_is_zero),
        cmocka_unit_test(sizes_that_wrap_around_are_overruns),
        cmocka_unit_test(a_string_needs_its_terminator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

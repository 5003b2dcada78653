#include "../unit.h"
#include "base/mapped_file.h"
#include "base/output.h"

#include <unistd.h>

static void assert_holds(const char *path, const char *expected)
{
    g_autoptr(MappedFile) file = mapped_file_open(path, NULL);
    assert_non_null(file);
    assert_int_equal(file->bytes.size, strlen(expected));
    assert_memory_equal(file->bytes.data, expected, file->bytes.size);
}

TEST(a_file_is_replaced_only_when_its_output_is_finished)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "result", NULL);
    assert_true(g_file_set_contents(path, "old", -1, NULL));

    Output *abandoned = output_open(path, NULL);
    output_write(abandoned, "half", 4);
    output_free(abandoned);
    assert_holds(path, "old");

    g_autoptr(Output) output = output_open(path, NULL);
    g_string_append(output->text, "new");
    assert_true(output_finish(output, NULL));
    assert_holds(path, "new");

    unlink(path);
    assert_int_equal(rmdir(folder), 0); /* no temporary file is left */
}

TEST(a_fifo_is_refused_rather_than_waited_for)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "fifo", NULL);
    assert_int_equal(mkfifo(path, 0600), 0);
    assert_null(mapped_file_open(path, NULL));
    unlink(path);
    rmdir(folder);
}

TEST(a_missing_file_can_be_told_from_other_failures)
{
    g_autoptr(GError) error = NULL;
    assert_null(mapped_file_open("no/such/file", &error));
    assert_true(g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_is_replaced_only_when_its_output_is_finished),
        cmocka_unit_test(a_fifo_is_refused_rather_than_waited_for),
        cmocka_unit_test(a_missing_file_can_be_told_from_other_failures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "../unit.h"
#include "binary/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

static void only_equal_identities_share_a_binary(void **state G_GNUC_UNUSED)
{
    g_autoptr(BinaryStore) store = binary_store_new(&(BinarySearch){0});
    char path[] = "/missing";
    Binary *first = binary_store_get(store, &(BinaryIdentity){.path = path});
    path[1] = 'k';
    assert_ptr_equal(binary_store_get(store, &(BinaryIdentity){.path = "/missing"}), first);
    const BinaryIdentity rebuilt = {.path = "/missing", .build_id = build_id_from("12345678", 8)};
    assert_ptr_not_equal(binary_store_get(store, &rebuilt), first);
    assert_null(binary_warning(first));
}

/* A copy of this very program. */
static char *file_with_compressed_dwarf(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    char *command[] = {"objcopy", "--compress-debug-sections=zlib", self, path, NULL};
    int status = -1;
    g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status, NULL);
    assert_int_equal(status, 0);
    return path;
}

static void one_handle_inflating_sections_leaves_them_readable_to_the_next(void **state G_GNUC_UNUSED)
{
    g_autoptr(BinaryStore) store = binary_store_new(&(BinarySearch){0});
    g_autofree char *path = file_with_compressed_dwarf();
    Binary *self = binary_store_get(store, &(BinaryIdentity){.path = path});
    for (int turn = 0; turn < 2; turn++) {
        Dwarf *dwarf = debug_info_open(binary_debug_info(self), DEBUG_UNIT_SECTIONS);
        Dwarf_CU *unit;
        Dwarf_Die root;
        assert_non_null(dwarf);
        assert_int_equal(dwarf_get_units(dwarf, NULL, &unit, NULL, NULL, &root, NULL), 0);
        assert_int_equal(dwarf_tag(&root), DW_TAG_compile_unit);
        debug_info_close(dwarf);
    }
    unlink(path);
}

static bool vdso_has_clock(const BinaryIdentity *identity)
{
    g_autoptr(BinaryStore) store = binary_store_new(&(BinarySearch){0});
    size_t count;
    const Symbol *symbols = binary_symbols(binary_store_get(store, identity), &count);
    for (size_t i = 0; i < count; i++)
        if (strstr(symbols[i].name, "clock_gettime"))
            return true;
    return false;
}

static void our_own_vdso_stands_in_only_for_the_same_kernel(void **state G_GNUC_UNUSED)
{
    if (!getauxval(AT_SYSINFO_EHDR))
        skip();
    struct utsname system;
    uname(&system);
    BinaryIdentity vdso = {.kind = BINARY_VDSO, .path = "[vdso]", .kernel_release = "0.1-other"};
    assert_false(vdso_has_clock(&vdso));
    vdso.kernel_release = system.release;
    assert_true(vdso_has_clock(&vdso));
    vdso.build_id = build_id_from("12345678", 8);
    assert_false(vdso_has_clock(&vdso));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_equal_identities_share_a_binary),
        cmocka_unit_test(one_handle_inflating_sections_leaves_them_readable_to_the_next),
        cmocka_unit_test(our_own_vdso_stands_in_only_for_the_same_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

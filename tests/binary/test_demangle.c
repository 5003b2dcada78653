#include "../unit.h"
#include "binary/demangle.h"

static void assert_shown(const char *name, NameStyle style, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    demangle_append(text, name, style);
    assert_string_equal(text->str, expected);
}

static void cpp_has_parameters_only_on_request(void **state G_GNUC_UNUSED)
{
    assert_shown("_ZNK4shop4Cart5totalEi", NAMES_DEMANGLED, "shop::Cart::total");
    assert_shown("_ZNK4shop4Cart5totalEi", NAMES_WITH_PARAMETERS, "shop::Cart::total(int) const");
    assert_shown("_ZNK4shop4Cart5totalEi", NAMES_RAW, "_ZNK4shop4Cart5totalEi");
    assert_shown("_Z3maxIiET_S0_S0_", NAMES_DEMANGLED, "max<int>");
    assert_shown("_Z4worki.isra.0.cold", NAMES_DEMANGLED, "work");
}

static void stub_and_version_suffixes_are_kept(void **state G_GNUC_UNUSED)
{
    assert_shown("_Znwm@plt", NAMES_DEMANGLED, "operator new@plt");
    assert_shown("_Z4worki@@SHOP_2", NAMES_WITH_PARAMETERS, "work(int)@@SHOP_2");
}

static void rust_has_no_hash_in_either_scheme(void **state G_GNUC_UNUSED)
{
    assert_shown("_ZN4shop13Cart$LT$T$GT$5total17h0123456789abcdefE", NAMES_DEMANGLED,
                 "shop::Cart<T>::total");
    assert_shown("_ZN4shop5total17h0123456789abcdefE.llvm.123", NAMES_DEMANGLED, "shop::total");
    assert_shown("_RNvCs1234_4shop5total", NAMES_DEMANGLED, "shop::total");
    assert_shown("_RNvCs1234_4shop5total.llvm.123", NAMES_DEMANGLED, "shop::total");
}

static void d_is_demangled(void **state G_GNUC_UNUSED)
{
    assert_shown("_D4shop5totalFiZi", NAMES_DEMANGLED, "shop.total(int)");
}

static void other_names_are_unchanged(void **state G_GNUC_UNUSED)
{
    const char *const names[] = {"",         "_",    "i",       "main", "_Z",
                                 "_DYNAMIC", "_Run", "_ZN4cut", "_@",   "JS:*f a.js:1"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_shown(names[i], NAMES_DEMANGLED, names[i]);
}

static void templates_collapse_and_operators_stay(void **state G_GNUC_UNUSED)
{
    const char *const pairs[][2] = {
        {"_ZNSt6vectorIiSaIiEE9push_backERKi", "std::vector<…>::push_back"},
        {"_Z3maxIiET_S0_S0_@plt", "max<…>@plt"},
        {"Box<int>::operator<", "Box<…>::operator<"},
        {"std::operator<< <std::char_traits<char> >", "std::operator<< <…>"},
        {"operator< <int>", "operator< <…>"},
        {"operator>><int>", "operator>><…>"},
        {"Box<int>::operator<=><char>", "Box<…>::operator<=><…>"},
        {"Box<int>::operator->", "Box<…>::operator->"},
        {"f()::{lambda(int)#1}::operator()<int>", "f()::{lambda(int)#1}::operator()<…>"},
        {"Box<int>::operator Other<char>", "Box<…>::operator Other<…>"},
        {"cooperator<int>::run", "cooperator<…>::run"},
        {"call<&Box::operator>, &Box::operator< >::run", "call<…>::run"},
        {"pick<((1)>(2)), (3)<(4), void (*)(Box<int>)>::run", "pick<…>::run"},
        {"name[abi:cxx11]<int>", "name[abi:cxx11]<…>"},
        {"std::less<>::run", "std::less<>::run"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        assert_shown(pairs[i][0], NAMES_COLLAPSED, pairs[i][1]);
    assert_shown("_Z4work3BoxIiE", NAMES_WITH_PARAMETERS | NAMES_COLLAPSED, "work(Box<…>)");
}

static void rust_keeps_the_type_and_trait_of_a_method(void **state G_GNUC_UNUSED)
{
    assert_shown("_ZN34_$LT$Vec$LT$T$GT$$u20$as$u20$D$GT$4drop17h0123456789abcdefE", NAMES_COLLAPSED,
                 "<Vec<…> as D>::drop");
    assert_shown("_RINvCs1234_4shop5totalFlElE", NAMES_COLLAPSED, "shop::total::<…>");
    assert_shown("_ZN4shop28_$LT$impl$u20$B$LT$T$GT$$GT$3put17h0123456789abcdefE", NAMES_COLLAPSED,
                 "shop::<impl B<…>>::put");
}

static void brackets_of_other_kinds_do_not_collapse(void **state G_GNUC_UNUSED)
{
    const char *const names[] = {
        "", "<", "py::<module>:a.py", "JS:*<anonymous> a.js:1", "Cart.<init>", "a<b>::cut<c"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_shown(names[i], NAMES_COLLAPSED, names[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cpp_has_parameters_only_on_request),
        cmocka_unit_test(stub_and_version_suffixes_are_kept),
        cmocka_unit_test(rust_has_no_hash_in_either_scheme),
        cmocka_unit_test(d_is_demangled),
        cmocka_unit_test(other_names_are_unchanged),
        cmocka_unit_test(templates_collapse_and_operators_stay),
        cmocka_unit_test(rust_keeps_the_type_and_trait_of_a_method),
        cmocka_unit_test(brackets_of_other_kinds_do_not_collapse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

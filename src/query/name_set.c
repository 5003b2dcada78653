#include "query/name_set.h"

/* An accent can be part of its letter or follow it. Returns NULL where the name is fine as it is. */
static char *composed(const char *name)
{
    return g_str_is_ascii(name) || !g_utf8_validate(name, -1, NULL)
               ? NULL
               : g_utf8_normalize(name, -1, G_NORMALIZE_NFC);
}

NameSet name_set_new(char **names)
{
    const NameSet set = {names, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    for (char **name = names; *name; name++) {
        char *form = composed(*name);
        g_hash_table_insert(set.is_met, form ? form : g_strdup(*name), g_new0(bool, 1));
    }
    return set;
}

void name_set_clear(NameSet *set)
{
    g_clear_pointer(&set->is_met, g_hash_table_unref);
}

static bool *find(const NameSet *set, const char *name)
{
    g_autofree char *form = composed(name);
    return g_hash_table_lookup(set->is_met, form ? form : name);
}

bool name_set_meet(NameSet *set, const char *name)
{
    bool *is_met = find(set, name);
    if (is_met)
        *is_met = true;
    return is_met;
}

const char *name_set_first_unmet(const NameSet *set)
{
    char **name = set->names;
    while (*name && *find(set, *name))
        name++;
    return *name;
}

char *name_set_complaint(const NameSet *set, const char *label, const char *noun, const Suggestions *near)
{
    size_t unmet = 0;
    for (char **name = set->names; *name; name++)
        unmet += !*find(set, *name);
    g_autofree char *others =
        unmet > 1 ? g_strdup_printf(" (nor %zu more of the list)", unmet - 1) : g_strdup("");
    g_autofree char *hint = suggestions_text(near, "");
    return g_strdup_printf("%s: no sampled %s is named '%s'%s%s", label, noun, name_set_first_unmet(set),
                           others, *hint ? hint : WHERE_NAMES_ARE);
}

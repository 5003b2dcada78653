#include "annotate/type_choice.h"

#include "base/error.h"
#include "base/suggest.h"
#include "binary/variables.h"

static const char *without_tag(const char *name)
{
    static const char *const tags[] = {"struct ", "union ", "class ", "enum "};
    for (size_t i = 0; i < G_N_ELEMENTS(tags); i++)
        if (g_str_has_prefix(name, tags[i]))
            return name + strlen(tags[i]);
    return name;
}

/* Namespaces and template arguments may be left out. */
static bool name_fits(const char *name, const char *wanted)
{
    const size_t length = strlen(wanted);
    for (const char *start = name; start;) {
        if (g_str_has_prefix(start, wanted) &&
            (!start[length] || (start[length] == '<' && g_str_has_suffix(start, ">"))))
            return true;
        const char *colons = strstr(start, "::");
        start = colons && colons < start + strcspn(start, "<") ? colons + 2 : NULL;
    }
    return false;
}

static void offer_spellings(Suggestions *near, const char *name)
{
    g_autofree char *bare = g_strndup(name, strcspn(name, "<"));
    const char *colons = strstr(near->wanted, "::") ? NULL : g_strrstr(bare, "::");
    suggestions_offer(near, strchr(near->wanted, '<') ? name : colons ? colons + 2 : bare);
}

/* `aliases` keeps, for each Binary, the types that the typedef stands for. */
static bool has_alias(const SampledType *sampled, const char *name, GHashTable *aliases)
{
    Binary *binary = sampled->object->binary;
    if (binary && !g_hash_table_contains(aliases, binary))
        g_hash_table_insert(aliases, binary, variables_types_aliased(binary, name));
    const GPtrArray *types = g_hash_table_lookup(aliases, binary);
    for (guint i = 0; types && i < types->len; i++)
        if (data_type_equal(types->pdata[i], sampled->type))
            return true;
    return false;
}

bool types_keep_named(TypeProfile *profile, const char *name, GError **error)
{
    GArray *types = profile->types;
    g_autofree char *wanted = g_strstrip(g_strdup(name));
    g_auto(Suggestions) near = {.wanted = without_tag(wanted)};
    bool is_known = false;
    for (guint i = types->len; i-- > 0;) {
        const char *known = without_tag(g_array_index(types, SampledType, i).type->name);
        offer_spellings(&near, known);
        is_known |= name_fits(known, near.wanted);
    }
    g_autoptr(GHashTable) aliases =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    const char *colons = g_strrstr(wanted, "::");
    for (guint i = types->len; i-- > 0;) {
        const SampledType *sampled = &g_array_index(types, SampledType, i);
        if (!(is_known ? name_fits(without_tag(sampled->type->name), near.wanted)
                       : has_alias(sampled, colons ? colons + 2 : wanted, aliases)))
            g_array_remove_index_fast(types, i);
    }
    if (types->len)
        return true;
    g_autofree char *hint = suggestions_text(&near, "");
    if (*hint)
        return fail(error, "no sample touched a type named '%s'%s", wanted, hint);
    return fail(error, "no sample touched a type named '%s'; %s", wanted,
                profile->warnings->len ? (char *)profile->warnings->pdata[0]
                                       : "--data-type alone lists the types");
}

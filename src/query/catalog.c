#include "query/catalog.h"

#include "base/suggest.h"

struct Catalog {
    uint64_t recorded_fields;
    GArray *entries; /* a name that is cut short means the first that it fits */
};

static const Key *const families[] = {sample_keys, code_keys};

static const char *name_of(CatalogEntry entry)
{
    return entry.key ? entry.key->name : entry.field->name;
}

Catalog *catalog_new(const Recording *recording, const KeyOptions *options, GError **error)
{
    Catalog *catalog = g_new(Catalog, 1);
    *catalog = (Catalog){event_list_fields(&recording->header.events),
                         g_array_new(FALSE, FALSE, sizeof(CatalogEntry))};
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        for (const Key *key = families[i]; key->name; key++)
            g_array_append_vals(catalog->entries, &(CatalogEntry){.key = key}, 1);
    for (const Field *field = all_fields; field->name; field++)
        g_array_append_vals(catalog->entries, &(CatalogEntry){.field = field}, 1);
    return catalog;
}

void catalog_free(Catalog *catalog)
{
    if (!catalog)
        return;
    g_array_unref(catalog->entries);
    g_free(catalog);
}

static const CatalogEntry *find_entry(const Catalog *catalog, const char *name)
{
    const CatalogEntry *found = NULL;
    for (size_t i = 0; i < catalog->entries->len; i++) {
        const CatalogEntry *entry = &g_array_index(catalog->entries, CatalogEntry, i);
        if (g_ascii_strcasecmp(name_of(*entry), name) == 0)
            return entry;
        if (!found && g_ascii_strncasecmp(name_of(*entry), name, strlen(name)) == 0)
            found = entry;
    }
    return found;
}

static bool explain_unknown(const Catalog *catalog, const char *name, GError **error)
{
    g_auto(Suggestions) near = {.wanted = name};
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < catalog->entries->len; i++) {
        const char *known = name_of(g_array_index(catalog->entries, CatalogEntry, i));
        suggestions_offer(&near, known);
        g_string_append_printf(names, "%s%s", i ? ", " : "; the keys are ", known);
    }
    g_autofree char *hint = suggestions_text(&near, "");
    return fail_usage(error, "there is no sort key '%s'%s", name, *hint ? hint : names->str);
}

bool catalog_find(Catalog *catalog, const char *name, GArray *entries, GError **error)
{
    const CatalogEntry *entry = find_entry(catalog, name);
    if (!entry)
        return explain_unknown(catalog, name, error);
    const Requirement requirement = entry->key ? entry->key->requirement : entry->field->requirement;
    if (requirement.fields && !(requirement.fields & catalog->recorded_fields))
        return fail(error, "this recording has no data for the key %s; record with `perf record %s`",
                    name_of(*entry), requirement.record_option);
    g_array_append_vals(entries, entry, 1);
    return true;
}

#include "query/catalog.h"

#include "base/suggest.h"
#include "perfdata/features.h"
#include "query/time_key.h"
#include "query/trace_keys.h"

#define BRANCH_KEYS "comm,dso_from,symbol_from,symbol_to,cycles"
#define MEMORY_KEYS                                                                                          \
    "local_weight,mem,symbol,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,local_ins_lat"

struct Catalog {
    uint64_t recorded_fields;
    GArray *entries; /* a name that is cut short means the first that it fits */
    TraceKeys *trace;
    TimeKey time;
    Counting counting;
    const char *arch;
    uint32_t event_count;
};

static const char *const keys_of_perf_alone[] = {"cgroup_id",
                                                 "parallelism",
                                                 "latency",
                                                 "latency_children",
                                                 "simd",
                                                 "ipc_null",
                                                 "ipc_lbr",
                                                 "op",
                                                 "cache",
                                                 "memory",
                                                 "dtlb",
                                                 "callchain_branch_predicted",
                                                 "callchain_branch_abort",
                                                 "callchain_branch_cycles",
                                                 NULL};

static const char *name_of(CatalogEntry entry)
{
    return entry.key ? entry.key->name : entry.field->name;
}

static void add_key(Catalog *catalog, const Key *key)
{
    g_array_append_vals(catalog->entries, &(CatalogEntry){.key = key}, 1);
}

static void add_family(Catalog *catalog, const Key *family)
{
    for (const Key *key = family; key->name; key++)
        add_key(catalog, key);
}

static void add_fields(Catalog *catalog, const Field *fields)
{
    for (const Field *field = fields; field->name; field++)
        g_array_append_vals(catalog->entries, &(CatalogEntry){.field = field}, 1);
}

/* In this order, names that are cut short mean what they do in perf. */
static void add_entries(Catalog *catalog, const Key *trace_output)
{
    add_family(catalog, code_keys);
    add_family(catalog, sample_keys);
    add_family(catalog, weight_keys);
    add_key(catalog, trace_output);
    add_key(catalog, &catalog->time.key);
    add_family(catalog, id_keys);
    add_family(catalog, parent_keys);
    add_fields(catalog, all_fields);
    if (catalog->counting == COUNT_BRANCHES)
        add_family(catalog, branch_keys);
    add_family(catalog, memory_keys);
    if (catalog->counting != COUNT_BRANCHES)
        add_family(catalog, branch_keys);
    add_family(catalog, type_keys);
    add_family(catalog, origin_keys);
    add_key(catalog, ipc_key);
    add_key(catalog, coverage_key);
    if (catalog->counting == COUNT_BLOCKS) {
        add_key(catalog, block_key);
        add_fields(catalog, block_fields);
    }
}

Catalog *catalog_new(const Recording *recording, const KeyOptions *options, Counting counting, GError **error)
{
    TimeKey time;
    if (!time_key_init(&time, options, error))
        return NULL;
    Catalog *catalog = g_new(Catalog, 1);
    *catalog = (Catalog){event_list_fields(&recording->header.events),
                         g_array_new(FALSE, FALSE, sizeof(CatalogEntry)),
                         .trace = trace_keys_new(recording, options),
                         .time = time,
                         .counting = counting,
                         .arch = feature_string(&recording->header, FEATURE_ARCH),
                         .event_count = recording->header.events.events->len};
    add_entries(catalog, trace_keys_output(catalog->trace));
    return catalog;
}

void catalog_free(Catalog *catalog)
{
    if (!catalog)
        return;
    g_array_unref(catalog->entries);
    trace_keys_free(catalog->trace);
    g_free(catalog);
}

GPtrArray *catalog_fixed_names(void)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(CatalogEntry));
    const Key trace_output = {.name = "trace"};
    Catalog catalog = {.entries = entries, .counting = COUNT_BLOCKS};
    time_key_init(&catalog.time, &(KeyOptions){0}, NULL);
    add_entries(&catalog, &trace_output);
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < entries->len; i++)
        g_ptr_array_add(names, (char *)name_of(g_array_index(entries, CatalogEntry, i)));
    return names;
}

const char *catalog_default_keys(const Catalog *catalog)
{
    if (catalog->counting == COUNT_BRANCHES)
        return BRANCH_KEYS;
    if (catalog->counting == COUNT_BLOCKS)
        return "block,dso";
    if (catalog->counting == COUNT_WEIGHTS)
        return g_str_equal(catalog->arch, "x86_64")     ? MEMORY_KEYS ",local_retire_lat"
               : g_str_has_prefix(catalog->arch, "ppc") ? MEMORY_KEYS ",local_p_stage_cyc"
                                                        : MEMORY_KEYS;
    return trace_keys_cover_all(catalog->trace) ? trace_keys_output(catalog->trace)->name : DEFAULT_KEYS;
}

void catalog_assume_fields(Catalog *catalog, uint64_t fields)
{
    catalog->recorded_fields |= fields;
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
    if (g_strv_contains(keys_of_perf_alone, name))
        return fail_usage(error, "hotlens does not have perf's sort key '%s'", name);
    g_auto(Suggestions) near = {.wanted = name};
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < catalog->entries->len; i++) {
        const char *known = name_of(g_array_index(catalog->entries, CatalogEntry, i));
        suggestions_offer(&near, known);
        g_string_append_printf(names, "%s%s", i ? ", " : "; the keys are ", known);
    }
    trace_keys_offer_fields(catalog->trace, &near);
    g_autofree char *hint = suggestions_text(&near, "");
    return fail_usage(error, "there is no sort key '%s'%s", name, *hint ? hint : names->str);
}

static bool find_trace_fields(Catalog *catalog, const char *name, GArray *entries, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    if (!trace_keys_find(catalog->trace, name, keys, error))
        return false;
    for (size_t i = 0; i < keys->len; i++)
        g_array_append_vals(entries, &(CatalogEntry){.key = g_ptr_array_index(keys, i)}, 1);
    return true;
}

bool catalog_find(Catalog *catalog, const char *name, GArray *entries, GError **error)
{
    const CatalogEntry *entry = find_entry(catalog, name);
    /* A tracepoint's field gives way to a key of the same name, but not to one that is cut short. */
    if ((!entry || strlen(name) < strlen(name_of(*entry))) && trace_keys_claim(catalog->trace, name))
        return find_trace_fields(catalog, name, entries, error);
    if (!entry)
        return explain_unknown(catalog, name, error);
    if (entry->key == trace_keys_output(catalog->trace) &&
        !trace_keys_check(catalog->trace, entry->key->name, error))
        return false;
    const Requirement requirement = entry->key ? entry->key->requirement : entry->field->requirement;
    if (requirement.fields && !(requirement.fields & catalog->recorded_fields))
        return fail(error, "this recording has no data for the key %s; record with `perf record %s`",
                    name_of(*entry), requirement.record_option);
    if (requirement.fields == PERF_SAMPLE_BRANCH_STACK && catalog->counting != COUNT_BRANCHES &&
        entry->key != ipc_key && entry->key != coverage_key)
        return fail_usage(error, "the key %s is for branch records; report them with -b", name_of(*entry));
    g_array_append_vals(entries, entry, 1);
    return true;
}

/* Returns NULL unless the name stands for just one key. */
static const Key *key_named(Catalog *catalog, const char *name)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(CatalogEntry));
    return catalog_find(catalog, name, found, NULL) && found->len == 1
               ? g_array_index(found, CatalogEntry, 0).key
               : NULL;
}

GArray *catalog_offers(Catalog *catalog, uint32_t event)
{
    GArray *offers = g_array_new(FALSE, FALSE, sizeof(CatalogEntry));
    for (size_t i = 0; i < catalog->entries->len; i++)
        catalog_find(catalog, name_of(g_array_index(catalog->entries, CatalogEntry, i)), offers, NULL);
    const size_t first_field = offers->len;
    g_autofree char *all_of_event = g_strdup_printf("%%%u.*", event + 1);
    catalog_find(catalog, all_of_event, offers, NULL);
    /* The plain name is the better one, since it holds for other events too. */
    for (size_t i = first_field; i < offers->len; i++) {
        CatalogEntry *offer = &g_array_index(offers, CatalogEntry, i);
        const Key *plain = key_named(catalog, offer->key->name);
        offer->key = plain && plain->applies_to ? plain : offer->key;
    }
    return offers;
}

char *catalog_spell(Catalog *catalog, CatalogEntry entry)
{
    const Key *key = entry.key;
    for (uint32_t number = 0; key && key->applies_to && number <= catalog->event_count; number++) {
        if (number && !key->applies_to(key, number - 1))
            continue;
        g_autofree char *name = number ? g_strdup_printf("%%%u.%s", number, key->name) : g_strdup(key->name);
        g_autofree char *raw = g_strconcat(name, "/raw", NULL);
        if (key_named(catalog, name) == key)
            return g_steal_pointer(&name);
        if (key_named(catalog, raw) == key)
            return g_steal_pointer(&raw);
    }
    return g_strdup(name_of(entry));
}

#include "query/renames.h"

#include "binary/demangle.h"

/* A side's files: for each name, the set of its functions that samples have. */
static GHashTable *files_of(const Profile *profile)
{
    GHashTable *files =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_hash_table_unref);
    const SharedObject *last = NULL;
    for (uint32_t i = 0; i < profile->location_count; i++) {
        const SharedObject *object = profile->locations[i].object;
        if (object != last && object->is_mapped && !object->is_jit && !object->is_data &&
            *object->name != '[' && !g_hash_table_contains(files, object->name))
            g_hash_table_insert(files, (char *)object->name,
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL));
        last = object;
    }
    return files;
}

static void add_functions(GHashTable *files, const Profile *profile)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < profile->location_count; i++) {
        const Location *location = &profile->locations[i];
        if (!location->symbol || !g_hash_table_add(seen, (void *)location->symbol))
            continue;
        GHashTable *functions = g_hash_table_lookup(files, location->object->name);
        if (!functions || g_str_has_suffix(location->symbol->name, "@plt"))
            continue;
        GString *name = g_string_new(NULL);
        demangle_append(name, location->symbol->name, NAMES_OF_ORIGINALS);
        g_hash_table_add(functions, g_string_free(name, FALSE));
    }
}

static gboolean take_from_other(void *name, void *functions, void *other)
{
    return g_hash_table_remove(other, name);
}

static bool is_library(const char *name)
{
    return g_str_has_suffix(name, ".so") || strstr(name, ".so.");
}

/* The part of the smaller set that the other has too. Every program has a main, which says nothing. */
static double likeness(GHashTable *before, GHashTable *after)
{
    GHashTableIter at;
    double shared = 0;
    g_hash_table_iter_init(&at, before);
    for (void *name; g_hash_table_iter_next(&at, &name, NULL);)
        shared +=
            g_hash_table_contains(after, name) && !g_str_equal(name, "main") && !g_str_equal(name, "_start");
    return shared ? shared / MIN(g_hash_table_size(before), g_hash_table_size(after)) : 0;
}

/* Returns the file in `others` that is most like `name`, or NULL if none is like it or two are equally so. */
static const char *most_alike(const char *name, GHashTable *own, GHashTable *others)
{
    GHashTable *functions = g_hash_table_lookup(own, name);
    const char *best = NULL;
    double most = 0.25;
    GHashTableIter at;
    g_hash_table_iter_init(&at, others);
    for (void *other, *its_functions; g_hash_table_iter_next(&at, &other, &its_functions);) {
        /* A program may hold a whole library, and is still not that library. */
        const double score = is_library(name) == is_library(other) ? likeness(functions, its_functions) : 0;
        if (score >= most)
            best = score > most ? other : NULL;
        most = MAX(most, score);
    }
    return best;
}

static const char *only_program(GHashTable *files)
{
    const char *found = NULL;
    size_t count = 0;
    GHashTableIter at;
    g_hash_table_iter_init(&at, files);
    for (void *name; g_hash_table_iter_next(&at, &name, NULL);)
        if (!is_library(name)) {
            found = name;
            count++;
        }
    return count == 1 ? found : NULL;
}

/* As prog-old and prog2 do, or old-prog and new-prog. */
static bool share_a_word(const char *earlier, const char *later)
{
    g_auto(GStrv) own = g_strsplit_set(earlier, "-_.0123456789", -1);
    g_auto(GStrv) others = g_strsplit_set(later, "-_.0123456789", -1);
    for (char **word = own; *word; word++)
        if (**word && g_strv_contains((const char *const *)others, *word))
            return true;
    return false;
}

static bool has_only_main(GHashTable *functions)
{
    return g_hash_table_contains(functions, "main") &&
           g_hash_table_size(functions) == 1U + g_hash_table_contains(functions, "_start");
}

/* For a side's only program, whose functions may say nothing: it is stripped, or all are inlined. */
static bool look_related(const char *const programs[SIDES], GHashTable *before, GHashTable *after)
{
    GHashTable *earlier = programs[BEFORE] ? g_hash_table_lookup(before, programs[BEFORE]) : NULL,
               *later = programs[AFTER] ? g_hash_table_lookup(after, programs[AFTER]) : NULL;
    return earlier && later &&
           (share_a_word(programs[BEFORE], programs[AFTER]) ||
            (has_only_main(earlier) && has_only_main(later)));
}

GHashTable *renames_find(const Profile *const profiles[SIDES])
{
    GHashTable *renames = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) before = files_of(profiles[BEFORE]);
    g_autoptr(GHashTable) after = files_of(profiles[AFTER]);
    const char *programs[SIDES] = {only_program(before), only_program(after)};
    g_hash_table_foreach_remove(before, take_from_other, after);
    if (!g_hash_table_size(before) || !g_hash_table_size(after))
        return renames;
    add_functions(before, profiles[BEFORE]);
    add_functions(after, profiles[AFTER]);
    if (look_related(programs, before, after)) {
        g_hash_table_insert(renames, (char *)programs[BEFORE], (char *)programs[AFTER]);
        g_hash_table_remove(before, programs[BEFORE]);
        g_hash_table_remove(after, programs[AFTER]);
    }
    GHashTableIter at;
    g_hash_table_iter_init(&at, before);
    for (void *name; g_hash_table_iter_next(&at, &name, NULL);) {
        const char *later = most_alike(name, before, after);
        if (later && most_alike(later, after, before) == name)
            g_hash_table_insert(renames, name, (char *)later);
    }
    return renames;
}

static void add_command(void *earlier, void *later, void *commands)
{
    enum { COMM_LENGTH = 15 }; /* to which the kernel cuts a program's name */
    g_hash_table_insert(commands, g_strndup(earlier, COMM_LENGTH), g_strndup(later, COMM_LENGTH));
}

GHashTable *renames_of_commands(GHashTable *renames)
{
    GHashTable *commands = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_foreach(renames, add_command, commands);
    return commands;
}

static const char *name_on(GHashTable *renames, Side side, const char *name)
{
    GHashTableIter at;
    g_hash_table_iter_init(&at, renames);
    for (void *pair[SIDES]; g_hash_table_iter_next(&at, &pair[BEFORE], &pair[AFTER]);)
        if (g_str_equal(name, pair[!side]))
            return pair[side];
    return name;
}

static bool translate_list(GHashTable *renames, Side side, char ***names, FilterParts *parts)
{
    char **own = g_new0(char *, g_strv_length(*names) + 1);
    for (size_t i = 0; (*names)[i]; i++)
        own[i] = g_strdup(name_on(renames, side, (*names)[i]));
    const bool is_same = g_strv_equal((const char *const *)own, (const char *const *)*names);
    g_ptr_array_add(parts->lists, (void *)own);
    *names = own;
    return !is_same;
}

bool renames_translate(GHashTable *renames, Side side, Filter *filter, FilterParts *parts)
{
    *parts = (FilterParts){g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                           g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev)};
    g_autoptr(GHashTable) commands = renames_of_commands(renames);
    bool has_changed = filter->comms && translate_list(commands, side, &filter->comms, parts);
    GArray *rules = g_array_new(FALSE, FALSE, sizeof(FilterRule));
    g_ptr_array_add(parts->arrays, rules);
    for (size_t i = 0; i < filter_rule_count(filter); i++) {
        FilterRule rule = *filter_rule_at(filter, i);
        if (rule.test.kind == TEST_OBJECT_NAMES)
            has_changed |= translate_list(renames, side, &rule.test.texts, parts);
        g_array_append_val(rules, rule);
    }
    filter->rules = rules;
    return has_changed;
}

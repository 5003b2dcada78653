#include "cli/config.h"

#include "base/error.h"
#include "base/switch.h"
#include "cli/config_syntax.h"
#include "text/messages.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define SYSTEM_FILE "/etc/perfconfig"

static void entry_clear(void *pointer)
{
    ConfigEntry *entry = pointer;
    g_free(entry->key);
    g_free(entry->value);
    g_free(entry->place);
}

static void warn_of_skipping(const char *reason)
{
    g_autofree char *message = g_strconcat(reason, ", so its settings are not used", NULL);
    print_message(message);
}

/* perf carries on without a file that it cannot read. */
static bool load_file(Config *config, const char *path, bool is_expected, GError **error)
{
    enum { LARGEST_FILE = 256 << 10 };
    g_autofree char *text = g_malloc(LARGEST_FILE + 1);
    FILE *file = fopen(path, "re");
    const size_t size = file ? fread(text, 1, LARGEST_FILE + 1, file) : 0;
    const int failure = file && !ferror(file) ? 0 : errno;
    if (file)
        (void)fclose(file);
    if (size > LARGEST_FILE)
        return fail_usage(error, "%s is larger than %d KiB, which is the limit for settings", path,
                          LARGEST_FILE >> 10);
    text[size] = 0;
    if (!failure)
        return config_parse(config->entries, path, text, size, error);
    if (is_expected || g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autofree char *reason = g_strdup_printf("cannot read %s: %s", path, g_strerror(failure));
        warn_of_skipping(reason);
    }
    return true;
}

/* The file can name a pager, and sudo may keep HOME. */
static bool load_home_file(Config *config, GError **error)
{
    g_autofree char *path = g_build_filename(g_get_home_dir(), ".perfconfig", NULL);
    struct stat status;
    if (stat(path, &status) != 0 || status.st_uid == 0 || status.st_uid == geteuid())
        return load_file(config, path, false, error);
    g_autofree char *reason = g_strconcat(path, " belongs to another user", NULL);
    warn_of_skipping(reason);
    return true;
}

static bool environment_says(const char *variable)
{
    const char *text = g_getenv(variable);
    bool is_true = false;
    return text && (!setting_flag(text, &is_true, NULL) || is_true);
}

bool config_load(Config *config, GError **error)
{
    config->entries = g_array_new(FALSE, FALSE, sizeof(ConfigEntry));
    g_array_set_clear_func(config->entries, entry_clear);
    const char *only = g_getenv("PERF_CONFIG");
    if (only)
        return !*only || load_file(config, only, true, error);
    return (environment_says("PERF_CONFIG_NOSYSTEM") || load_file(config, SYSTEM_FILE, false, error)) &&
           (environment_says("PERF_CONFIG_NOGLOBAL") || load_home_file(config, error));
}

void config_clear(Config *config)
{
    g_clear_pointer(&config->entries, g_array_unref);
}

const ConfigEntry *config_find(const Config *config, const char *key)
{
    for (size_t i = config->entries->len; i-- > 0;)
        if (g_str_equal(g_array_index(config->entries, ConfigEntry, i).key, key))
            return &g_array_index(config->entries, ConfigEntry, i);
    return NULL;
}

bool config_blame(const ConfigEntry *entry, GError **error)
{
    g_prefix_error(error, "%s: %s: ", entry->place, entry->key);
    return false;
}

static bool apply_entry(const ConfigEntry *entry, SettingReader *read, void *value, GError **error)
{
    if (!entry->value && read != setting_flag && read != setting_switch && read != setting_veto)
        return fail_usage(error, "it needs = and a value");
    return read(entry->value ? entry->value : "true", value, error);
}

bool config_apply(const Config *config, const SettingTable *tables, GError **error)
{
    for (const SettingTable *table = tables; table && table->rows; table++) {
        for (const Setting *row = table->rows; row->key; row++) {
            const ConfigEntry *entry = config_find(config, row->key);
            if (entry && !apply_entry(entry, row->read, (char *)table->settings + row->offset, error))
                return config_blame(entry, error);
        }
    }
    return true;
}

bool setting_flag(const char *text, void *value, GError **error)
{
    g_autofree char *word = g_ascii_strdown(text, -1);
    gint64 number = 0;
    if (g_strv_contains((const char *[]){"true", "yes", "on", NULL}, word))
        number = 1;
    else if (!g_strv_contains((const char *[]){"false", "no", "off", "", NULL}, word) &&
             !g_ascii_string_to_signed(word, 10, G_MININT64, G_MAXINT64, &number, NULL))
        return fail_usage(error, "'%s' is neither true nor false", text);
    *(bool *)value = number;
    return true;
}

static bool read_switch(const char *text, Switch *value, Switch if_true, GError **error)
{
    bool is_true;
    if (!setting_flag(text, &is_true, error))
        return false;
    *value = is_true ? if_true : SWITCH_OFF;
    return true;
}

bool setting_switch(const char *text, void *value, GError **error)
{
    return read_switch(text, value, SWITCH_ON, error);
}

bool setting_veto(const char *text, void *value, GError **error)
{
    return read_switch(text, value, SWITCH_UNSET, error);
}

bool setting_text(const char *text, void *value, GError **error)
{
    *(const char **)value = text;
    return true;
}

bool setting_count(const char *text, void *value, GError **error)
{
    guint64 count;
    if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT, &count, NULL))
        return fail_usage(error, "'%s' is not a whole number from 0 up", text);
    *(unsigned *)value = count;
    return true;
}

bool setting_percent(const char *text, void *value, GError **error)
{
    char *end;
    const double percent = g_ascii_strtod(text, &end);
    if (end == text || (*end && !g_str_equal(end, "%")) || !(percent >= 0 && percent <= 100))
        return fail_usage(error, "'%s' is not a percentage from 0 to 100, such as 0.5", text);
    *(double *)value = percent;
    return true;
}

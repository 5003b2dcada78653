/* perf's configuration files: /etc/perfconfig and ~/.perfconfig, or the one that PERF_CONFIG names.
 *
 * A command says what it takes from them in tables of settings, which are applied before its command line is.
 * Keys that no table has are ignored, since the files serve all of perf. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *key;   /* "section.name", in lower case and with - for _ */
    char *value; /* NULL for a name that stands alone */
    char *place; /* "FILE, line N" */
} ConfigEntry;

typedef struct {
    GArray *entries; /* of ConfigEntry, in the order of reading */
} Config;

/* Start with `g_auto(Config) config = {0}`. */
bool config_load(Config *config, GError **error);
void config_clear(Config *config);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Config, config_clear)

/* The entry that decides a key, which is its last one, or NULL. */
const ConfigEntry *config_find(const Config *config, const char *key);

/* Says in `error` which entry is at fault. Returns false. */
bool config_blame(const ConfigEntry *entry, GError **error);

/* Stores what `text` means in `value`. The text lives as long as the configuration. */
typedef bool SettingReader(const char *text, void *value, GError **error);

typedef struct {
    const char *key; /* spelt as in ConfigEntry; NULL ends a table */
    SettingReader *read;
    size_t offset; /* of the value within the table's settings */
} Setting;

typedef struct {
    const Setting *rows; /* NULL ends a list of tables */
    void *settings;
} SettingTable;

bool config_apply(const Config *config, const SettingTable *tables, GError **error);

SettingReader setting_flag;    /* bool */
SettingReader setting_switch;  /* Switch */
SettingReader setting_veto;    /* Switch; "true" only restores the default */
SettingReader setting_text;    /* const char * */
SettingReader setting_count;   /* unsigned */
SettingReader setting_percent; /* double */

/* Command lines as perf reads them: `--no-` forms, unique prefixes, clustered letters, optional arguments.
 *
 * A command's options are rows of tables, which also give its help. */
#pragma once

#include "cli/config.h"

#include <glib.h>
#include <stdbool.h>

typedef enum {
    OPTION_FLAG,          /* bool */
    OPTION_SWITCH,        /* Switch, for a flag whose default depends on the recording */
    OPTION_TEXT,          /* const char * */
    OPTION_OPTIONAL_TEXT, /* const char *; "" if given without an argument, "none" if negated */
    OPTION_ATTACHED_TEXT, /* const char *, given only after "="; "" if given without, NULL if negated */
    OPTION_TEXT_LIST,     /* GPtrArray * of const char *, made on first use; the option may repeat */
    OPTION_OPTIONAL_LIST, /* such a list, of what OPTION_OPTIONAL_TEXT would store */
    OPTION_COUNT,         /* unsigned */
    OPTION_NUMBER,        /* double, not negative */
    OPTION_IGNORED,       /* no value; accepted for perf's sake, with its argument if it has one */
    OPTION_ABSENT,        /* no value; refused by name, with its help as the advice */
} OptionKind;

typedef struct {
    const char *name; /* NULL ends a table */
    char letter;      /* 0 for none */
    OptionKind kind;
    size_t offset;        /* of the value within the table's settings */
    const char *argument; /* its name in the help */
    const char *help;
} Option;

static inline bool option_is_listed(const Option *option)
{
    return option->kind != OPTION_IGNORED && option->kind != OPTION_ABSENT;
}

static inline bool option_may_lack_argument(const Option *option)
{
    return option->kind == OPTION_OPTIONAL_TEXT || option->kind == OPTION_OPTIONAL_LIST;
}

typedef struct {
    const Option *options; /* NULL ends a list of tables */
    void *settings;
} OptionTable;

typedef struct {
    const char *usage;   /* the command's name first: "annotate [OPTIONS] SYMBOL" */
    const char *summary; /* one sentence */
    const OptionTable *tables;
    const SettingTable *settings; /* what it takes from the configuration, or NULL */
    unsigned max_operands;
    bool ends_in_command; /* so the first operand ends the options */
} CommandSyntax;

typedef enum { PARSED, PARSED_HELP, PARSE_FAILED } ParseResult;

/* `arguments` ends with NULL. Those that are no options are added to `operands`, which may be NULL if there
 * can be none. -h, --help and --version are answered here, and the command has nothing more to do. */
ParseResult options_parse(const CommandSyntax *syntax, char **arguments, GPtrArray *operands, GError **error);

/* Returns the index of `value` in `choices`, which ends with NULL, or -1 and an error that lists them. */
int options_choose(const char *option, const char *value, const char *const *choices, GError **error);

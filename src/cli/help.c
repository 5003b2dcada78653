#include "cli/help.h"

#include "annotate/columns.h"
#include "query/catalog.h"

#include <stdio.h>
#include <string.h>

enum { HELP_COLUMN = 32, LIST_WIDTH = 100 };

static void print_option(const Option *option)
{
    g_autoptr(GString) line = g_string_new("      ");
    if (option->letter)
        g_string_printf(line, "  -%c, ", option->letter);
    g_string_append_printf(line, "--%s%s", option->kind == OPTION_SWITCH ? "[no-]" : "", option->name);
    if (option->kind == OPTION_ATTACHED_TEXT)
        g_string_append_printf(line, "[=%s]", option->argument);
    else if (option->argument)
        g_string_append_printf(line, option_may_lack_argument(option) ? " [%s]" : " %s", option->argument);
    printf("%-*s  %s\n", HELP_COLUMN, line->str, option->help);
}

static GPtrArray *column_names(void)
{
    GPtrArray *names = g_ptr_array_new();
    for (const ListingColumn *column = listing_columns; column->name; column++)
        g_ptr_array_add(names, (char *)column->name);
    return names;
}

/* Arguments with more values than an option's line has room for. */
static const struct {
    const char *argument;
    GPtrArray *(*names)(void);
} vocabularies[] = {{"KEYS", catalog_fixed_names}, {"COLUMNS", column_names}};

static bool takes_argument(const CommandSyntax *syntax, const char *argument)
{
    for (const OptionTable *table = syntax->tables; table->options; table++)
        for (const Option *option = table->options; option->name; option++)
            if (option_is_listed(option) && g_strcmp0(option->argument, argument) == 0)
                return true;
    return false;
}

static void print_names(const char *argument, const GPtrArray *names)
{
    printf("\n%s:", argument);
    size_t used = LIST_WIDTH;
    for (size_t i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (used + strlen(name) >= LIST_WIDTH) {
            printf("\n ");
            used = 1;
        }
        (void)putchar(' ');
        (void)fputs(name, stdout);
        used += 1 + strlen(name);
    }
    printf("\n");
}

void help_print(const CommandSyntax *syntax)
{
    printf("usage: hotlens %s\n\n%s\n", syntax->usage, syntax->summary);
    for (const OptionTable *table = syntax->tables; table->options; table++) {
        const char *gap = "\n";
        for (const Option *option = table->options; option->name; option++) {
            if (!option_is_listed(option))
                continue;
            printf("%s", gap);
            gap = "";
            print_option(option);
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(vocabularies); i++) {
        if (!takes_argument(syntax, vocabularies[i].argument))
            continue;
        g_autoptr(GPtrArray) names = vocabularies[i].names();
        print_names(vocabularies[i].argument, names);
    }
}

void help_print_version(void)
{
    printf("hotlens " HOTLENS_VERSION "\n");
}

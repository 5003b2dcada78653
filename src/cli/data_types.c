#include "cli/data_types.h"

#include "annotate/field_uses.h"
#include "text/messages.h"

enum { FORMAT_CSV = 2 };

static void (*const writers[])(const TypeProfile *, const TypeStyle *, Output *) = {
    data_types_write_text, data_types_write_json, [FORMAT_CSV] = data_types_write_csv};

const Option data_type_options[] = {
    {"data-type", 0, OPTION_ATTACHED_TEXT, offsetof(TypeSettings, query.type), "TYPE",
     "show what each field of each data type costs, or of one type"},
    {"field", 0, OPTION_TEXT, offsetof(TypeSettings, style.field), "NAME",
     "with --data-type=TYPE, list the instructions and lines that touch this field"},
    {"type-stat", 0, OPTION_FLAG, offsetof(TypeSettings, style.statistics), NULL,
     "show how many samples have a data type, and why the others have none"},
    {0},
};

bool data_types_are_wanted(const TypeSettings *settings)
{
    return settings->query.type || settings->style.field || settings->style.statistics;
}

/* Without the stacks, unless a filter reads them. */
static bool select_samples(Input *input, Filter filter, GError **error)
{
    if (!input_open(input, error))
        return false;
    LoadNeeds needs = {0};
    filter.is_relative = true;
    if (!filter_add_needs(&filter, input->recording, &needs, error))
        return false;
    type_profile_add_needs(input->recording, &needs);
    return input_load(input, &needs, error) &&
           input_select(input, (FrameOptions){.inlines = filter_needs_inlines(&filter)}, &filter, error);
}

bool run_data_types(Input *input, const TypeSettings *settings, Filter filter, int format, GError **error)
{
    TypeStyle style = settings->style;
    TypeQuery query = settings->query;
    query.type = query.type && *query.type ? query.type : NULL;
    if (style.field && !query.type)
        return fail_usage(error, "--field needs the type that has it: --data-type=TYPE");
    if (format == FORMAT_CSV && (style.field || style.statistics))
        return fail_usage(error, "CSV has only the fields; --field and --type-stat need text or json");
    if (!select_samples(input, filter, error))
        return false;
    query.names = style.names = input_name_style(input);
    query.jobs = style.jobs = input->jobs;
    style.folds &= !style.field;
    style.colour = terminal_has_colour(&input->terminal);
    query.may_be_empty = style.statistics;
    query.progress = input->progress;
    g_autoptr(TypeProfile) types = type_profile_new(input->selection, &query, error);
    progress_bar_stop(&input->bar);
    if (!types) {
        print_messages(input->profile->warnings); /* they may be why */
        return false;
    }
    if (style.field && !fields_check_name(types, style.field, error))
        return false;
    input_warn(input);
    print_messages(types->warnings);
    g_autoptr(Output) output = terminal_open(&input->terminal, NULL, error);
    if (!output)
        return false;
    writers[format](types, &style, output);
    return terminal_finish(&input->terminal, output, error);
}

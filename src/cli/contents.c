#include "cli/contents.h"

#include "perfdata/statistics.h"
#include "text/contents.h"

#define AT(member) offsetof(Contents, member)

const Option contents_options[] = {
    {"header", 0, OPTION_FLAG, AT(header), NULL, "start with the recording's header"},
    {"header-only", 0, OPTION_FLAG, AT(header_only), NULL, "show only the header"},
    {"show-info", 'I', OPTION_FLAG, AT(is_extended), NULL, "add topology and caches to the header"},
    {"stats", 0, OPTION_FLAG, AT(statistics), NULL, "only count the records of each kind"},
    {"skip-empty", 0, OPTION_FLAG, AT(skips_empty), NULL,
     "leave out events and kinds of record that never occur (default)"},
    {"tasks", 0, OPTION_FLAG, AT(tasks), NULL, "only list the threads, as a tree"},
    {"mmaps", 0, OPTION_FLAG, AT(mappings), NULL, "the same, with the code that each had mapped"},
    {0},
};

const Setting contents_settings[] = {
    {"report.skip-empty", setting_flag, AT(skips_empty)},
    {0},
};

bool contents_stand_alone(const Contents *contents)
{
    return contents->header_only || contents->statistics || contents->tasks || contents->mappings;
}

RecordingDepth contents_depth(const Contents *contents)
{
    if (contents->header_only)
        return DEPTH_HEADER;
    return contents->header || contents_stand_alone(contents) ? DEPTH_RECORDS : DEPTH_SAMPLES;
}

static void write_tasks(Output *output, const Input *input, bool with_mappings)
{
    g_autoptr(BinaryStore) binaries = binary_store_new(&input->search);
    Machine *machine = machine_new(input->recording, binaries);
    g_autoptr(GArray) tasks = tasks_list(input->recording, machine);
    contents_write_tasks(output, tasks, with_mappings);
    machine_free(machine);
}

void contents_write(Output *output, const Contents *contents, const Input *input)
{
    if (contents->header || contents->header_only)
        contents_write_header(output, input->recording, contents->is_extended);
    if (contents->header_only)
        return;
    if (contents->tasks || contents->mappings)
        write_tasks(output, input, contents->mappings);
    if (contents->statistics) {
        g_autofree uint64_t *samples = count_samples(input->recording, input->jobs);
        contents_write_statistics(output, input->recording, samples, contents->skips_empty);
    }
}

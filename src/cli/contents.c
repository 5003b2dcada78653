#include "cli/contents.h"

#include "base/text.h"
#include "perfdata/combined.h"
#include "perfdata/statistics.h"
#include "process/tasks.h"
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

static void write_tasks(Output *output, const Input *input, const Recording *recording, bool with_mappings)
{
    g_autoptr(BinaryStore) binaries = binary_store_new(&input->search);
    Machine *machine = machine_new(recording, binaries);
    g_autoptr(GArray) tasks = tasks_list(recording, machine);
    contents_write_tasks(output, tasks, with_mappings);
    machine_free(machine);
}

static void write_part(Output *output, const Contents *contents, const Input *input, Recording *recording)
{
    if (contents->header || contents->header_only)
        contents_write_header(output, recording, contents->is_extended);
    if (contents->header_only)
        return;
    if (contents->tasks || contents->mappings)
        write_tasks(output, input, recording, contents->mappings);
    if (contents->statistics) {
        g_autofree uint64_t *samples = count_samples(recording, input->jobs);
        contents_write_statistics(output, recording, samples, contents->skips_empty);
    }
}

void contents_write(Output *output, const Contents *contents, const Input *input)
{
    for (size_t i = 0; i < recording_part_count(input->recording); i++) {
        Recording *part = recording_part(input->recording, i);
        if (input->recording->parts && (contents->header || contents_stand_alone(contents))) {
            text_append_printable(g_string_append(output->text, "# recording: "), part->name);
            g_string_append_c(output->text, '\n');
        }
        write_part(output, contents, input, part);
    }
}

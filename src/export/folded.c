#include "export/export.h"

#include "base/sort.h"
#include "base/text.h"
#include "query/chains.h"
#include "query/texts.h"

enum { COMM, FRAME };

/* A flame graph is read by name. An address would split every caller of it, so it gives way to its binary. */
static KeyValue name_of(const Key *key, const KeyScope *scope, const Frame *frame)
{
    const Location *location = frame->location;
    if (frame->inlined)
        return (KeyValue){frame->inlined, 0, false};
    return location->symbol ? (KeyValue){location->symbol->name, 0, false}
                            : (KeyValue){location->object->name, 0, true};
}

/* flamegraph.pl takes a line that ends in two numbers for a comparison of two profiles. */
static void join_final_number(char *name)
{
    size_t start = strlen(name);
    while (start && (g_ascii_isdigit(name[start - 1]) || name[start - 1] == '.'))
        start--;
    if (start && name[start - 1] == ' ' && g_ascii_isdigit(name[start]))
        name[start - 1] = '_';
}

static void format_name(GString *to, const Key *key, KeyValue value, NameStyle names)
{
    const size_t start = to->len;
    if (!value.detail)
        demangle_append(to, value.text, names);
    else
        g_string_append_printf(to, value.text[0] == '[' ? "%s" : "[%s]", value.text);
    join_final_number(to->str + start);
}

static const Key name_key = {"name", "Name", .of_frame = name_of, .format = format_name};

/* Different values can read the same, as overloads do. Lines are sorted and merged by what they say. */
typedef struct {
    GPtrArray *texts; /* in order */
    uint32_t *text_of_value;
} Vocabulary;

static int compare_texts(const void *a, const void *b, void *texts)
{
    return strcmp(((char **)texts)[*(const uint32_t *)a], ((char **)texts)[*(const uint32_t *)b]);
}

static Vocabulary vocabulary_new(const ValueSet *values, const TextOptions *options)
{
    const uint32_t count = values->values.count;
    g_auto(ValueTexts) texts = value_texts_new(values, NULL, options);
    g_auto(GStrv) all = g_new0(char *, count + 1);
    g_autofree uint32_t *order = g_new(uint32_t, count);
    for (uint32_t id = 0; id < count; id++) {
        all[id] = g_strndup(texts.of_value[id].text, texts.of_value[id].length);
        order[id] = id;
    }
    g_qsort_with_data(order, (int)count, sizeof *order, compare_texts, all);
    Vocabulary vocabulary = {g_ptr_array_new_with_free_func(g_free), g_new(uint32_t, count)};
    for (uint32_t i = 0; i < count; i++) {
        if (!i || compare_texts(&order[i - 1], &order[i], all))
            g_ptr_array_add(vocabulary.texts, g_strdup(all[order[i]]));
        vocabulary.text_of_value[order[i]] = vocabulary.texts->len - 1;
    }
    return vocabulary;
}

static void vocabulary_clear(Vocabulary *vocabulary)
{
    g_ptr_array_unref(vocabulary->texts);
    g_free(vocabulary->text_of_value);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Vocabulary, vocabulary_clear)

/* From here on a chain's context class is the index of its command's text, and a label's name of its own. */
static void translate(Chains *chains, const Grouping *grouping, const Vocabulary *comms,
                      const Vocabulary *names)
{
    for (Chain *chain = chains->chains; chain < chains->chains + chains->count; chain++)
        chain->context_class = comms->text_of_value[grouping_value(grouping, COMM, chain->context_class, 0)];
    for (Label *label = chains->labels; label < chains->labels + chains->label_count; label++)
        label->name = names->text_of_value[grouping_value(grouping, FRAME, 0, label->name)];
}

static int compare_chains(const void *left, const void *right, void *context)
{
    const Chain *a = left, *b = right;
    const Chains *chains = context;
    if (a->context_class != b->context_class)
        return a->context_class < b->context_class ? -1 : 1;
    const uint32_t depth = MIN(a->depth, b->depth);
    for (uint32_t level = 0; level < depth; level += CHAIN_PAGE) {
        const uint32_t *first = chains_frame(chains, a->first + level),
                       *second = chains_frame(chains, b->first + level);
        for (uint32_t i = 0; first != second && i < MIN(depth - level, CHAIN_PAGE); i++)
            if (first[i] != second[i] && chains->labels[first[i]].name != chains->labels[second[i]].name)
                return chains->labels[first[i]].name < chains->labels[second[i]].name ? -1 : 1;
    }
    return compare_numbers(a->depth, b->depth);
}

void export_folded(Output *output, const Selection *selection, const ExportOptions *options)
{
    g_autoptr(Grouping) grouping =
        grouping_new(selection, (KeyList){(const Key *[]){comm_key, &name_key}, 2});
    g_autoptr(Chains) chains = chains_new(grouping, grouping, options->event);
    const TextOptions spelling = {options->names, ";", ':', selection->frames->jobs};
    g_auto(Vocabulary) comms = vocabulary_new(&grouping->values[COMM], &spelling);
    g_auto(Vocabulary) names = vocabulary_new(&grouping->values[FRAME], &spelling);
    translate(chains, grouping, &comms, &names);
    g_qsort_with_data(chains->chains, (int)chains->count, sizeof(Chain), compare_chains, chains);

    uint64_t cost = 0;
    for (const Chain *chain = chains->chains, *end = chain + chains->count; chain < end; chain++) {
        cost += options->by_period ? chain->cost.period : chain->cost.samples;
        if (chain + 1 < end && compare_chains(chain, chain + 1, chains) == 0)
            continue;
        g_string_append(output->text, g_ptr_array_index(comms.texts, chain->context_class));
        for (uint32_t level = 0; level < chain->depth; level++) {
            g_string_append_c(output->text, ';');
            g_string_append(output->text,
                            g_ptr_array_index(names.texts, chain_label(chains, chain, level).name));
        }
        g_string_append_c(output->text, ' ');
        text_append_decimal(output->text, cost);
        g_string_append_c(output->text, '\n');
        output_drain(output);
        cost = 0;
    }
}

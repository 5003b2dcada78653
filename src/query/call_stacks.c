#include "query/call_stacks.h"

#include "base/parallel.h"
#include "query/frame_test.h"

enum { FUNCTION, OBJECT, LINE };

static KeyValue function_of(const Key *key, const KeyScope *scope, const Frame *frame)
{
    if (frame_function(frame) || location_is_unknown_caller(frame->location))
        return function_key.of_frame(&function_key, scope, frame);
    return (KeyValue){0};
}

static const Key named_function_key = {"function", .of_frame = function_of};

bool call_stacks_exist(const Answer *answer, uint32_t event)
{
    const Counting counting = answer->query->needs.counting;
    return counting != COUNT_BRANCHES && counting != COUNT_BLOCKS &&
           answer->selection->profile.events[event].has_stacks;
}

QueryOptions call_stacks_options(const Answer *origin, bool with_sites)
{
    QueryOptions options = origin->options;
    options.sort = object_key->name;
    options.fields = NULL;
    options.hierarchy = false;
    options.branch_stack = SWITCH_OFF;
    options.filter.parent = origin->query->options.filter.parent;
    /* The direction says which end of a stack --max-stack keeps. */
    options.graphs = (GraphOptions){GRAPH_ABSOLUTE, with_sites ? GRAPH_BY_LINE : GRAPH_BY_FUNCTION,
                                    .callers_first = origin->query->callers_first ? SWITCH_ON : SWITCH_OFF};
    return options;
}

Answer *call_stacks_ask(Explorer *explorer, const Answer *origin, bool with_sites, GError **error)
{
    const QueryOptions options = call_stacks_options(origin, with_sites);
    return explorer_ask(explorer,
                        &(Question){.options = &options, .zooms = origin->zooms, .for_stacks = true}, error);
}

static Grouping *group_by(const Selection *selection, bool by_site)
{
    const Key *keys[] = {[FUNCTION] = &named_function_key, [OBJECT] = object_key, [LINE] = line_key};
    return grouping_new(selection, (KeyList){keys, (by_site ? LINE : OBJECT) + 1});
}

static void group_frames(void *context, size_t by_site, unsigned worker)
{
    CallStacks *stacks = context;
    *(by_site ? &stacks->sites : &stacks->functions) = group_by(stacks->answer->selection, by_site);
}

static void link_frames(CallStacks *stacks)
{
    const FrameSet *frames = stacks->functions->frames;
    stacks->examples = g_new0(const Frame *, stacks->functions->frame_classes.count);
    stacks->function_of_site = g_new0(uint32_t, stacks->sites ? stacks->sites->frame_classes.count : 1);
    for (uint32_t i = 0; i < frames->count; i++) {
        const uint32_t function = stacks->functions->class_of_frame[i];
        const Frame **example = &stacks->examples[function];
        if (!*example || frames->frames[i].location->address < (*example)->location->address)
            *example = &frames->frames[i];
        if (stacks->sites)
            stacks->function_of_site[stacks->sites->class_of_frame[i]] = function;
    }
}

CallStacks *call_stacks_of_rows(Answer *answer, uint32_t event, uint32_t *chain_of_row)
{
    const bool with_sites = answer->query->options.graphs.key == GRAPH_BY_LINE;
    CallStacks *stacks = g_new(CallStacks, 1);
    *stacks = (CallStacks){answer_share(answer), event, .base = answer->selection->bases[event]};
    parallel_for(answer->selection->frames->jobs, 1 + with_sites, group_frames, stacks);
    stacks->chains = chains_trace_rows(stacks->functions, with_sites ? stacks->sites : stacks->functions,
                                       event, chain_of_row);
    if (!with_sites)
        chains_spell_out(stacks->chains);
    link_frames(stacks);
    return stacks;
}

CallStacks *call_stacks_of(Answer *answer, uint32_t event)
{
    return call_stacks_of_rows(answer, event, NULL);
}

CallStacks *call_stacks_top_down(const Selection *selection, uint32_t event)
{
    CallStacks *stacks = g_new(CallStacks, 1);
    *stacks = (CallStacks){NULL, event, selection->bases[event], .functions = group_by(selection, false)};
    stacks->chains = chains_trace(stacks->functions, stacks->functions, event);
    link_frames(stacks);
    return stacks;
}

CallStacks *call_stacks_new(Explorer *explorer, const Answer *origin, uint32_t event, bool with_sites,
                            GError **error)
{
    g_autoptr(Answer) answer = call_stacks_ask(explorer, origin, with_sites, error);
    return answer ? call_stacks_of(answer, event) : NULL;
}

void call_stacks_free(CallStacks *stacks)
{
    chains_free(stacks->chains);
    grouping_free(stacks->functions);
    grouping_free(stacks->sites);
    g_clear_pointer(&stacks->answer, answer_free);
    g_free(stacks->examples);
    g_free(stacks->function_of_site);
    g_free(stacks);
}

static KeyValue part_of(const Grouping *grouping, uint32_t frame_class, size_t part)
{
    return value_set_get(&grouping->values[part], grouping_value(grouping, part, 0, frame_class));
}

uint32_t call_stacks_find(const CallStacks *stacks, const Frame *frame)
{
    const KeyValue wanted = function_of(NULL, NULL, frame);
    uint32_t found = NO_CLASS;
    for (uint32_t i = 0; i < stacks->functions->frame_classes.count; i++) {
        const KeyValue value = part_of(stacks->functions, i, FUNCTION);
        if (value_compare(value, wanted) != 0 ||
            !g_str_equal(call_stacks_object(stacks, i), frame->location->object->name))
            continue;
        /* Two binaries may share a name. Generated code has its names anew after each load. */
        if (found == NO_CLASS || value.text == wanted.text)
            found = i;
    }
    return found;
}

void call_stacks_append_function(GString *to, const CallStacks *stacks, uint32_t function, NameStyle names)
{
    const KeyValue value = part_of(stacks->functions, function, FUNCTION);
    const char *object = call_stacks_object(stacks, function);
    if (value.text)
        function_key.format(to, &function_key, value, names);
    else
        g_string_append_printf(to, *object == '[' ? "%s" : "[%s]", object);
}

void call_stacks_append_site(GString *to, const CallStacks *stacks, uint32_t site, NameStyle names)
{
    line_key->format(to, line_key, part_of(stacks->sites, site, LINE), names);
}

int call_stacks_compare(const Grouping *grouping, uint32_t left, uint32_t right)
{
    int order = 0;
    for (size_t part = 0; !order && part < grouping->key_count; part++)
        order = value_compare(part_of(grouping, left, part), part_of(grouping, right, part));
    return order;
}

StackSearch call_stacks_search(const CallStacks *stacks, const char *text, NameStyle names)
{
    const uint32_t count = stacks->functions->frame_classes.count;
    StackSearch search = {.matches = g_new0(bool, count)};
    g_autoptr(GString) name = g_string_new(NULL);
    for (uint32_t i = 0; i < count; i++) {
        call_stacks_append_function(g_string_truncate(name, 0), stacks, i, names);
        search.matches[i] = strcasestr(name->str, text);
    }
    const Chains *chains = stacks->chains;
    g_autofree bool *has_match = g_new0(bool, chains->path_count);
    for (uint32_t i = 0; i < chains->path_count; i++) {
        const Path path = chains->paths[i];
        has_match[i] = search.matches[call_stacks_function_of_label(stacks, path.label)] ||
                       (path.caller != NO_STACK && has_match[path.caller]);
    }
    for (uint32_t i = 0; i < chains->count; i++)
        if (has_match[chains->chains[i].path])
            cost_add(&search.cost, chains->chains[i].cost);
    return search;
}

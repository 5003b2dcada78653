/* print_variables BINARY JOBS QUESTIONS: answers each line of the file with a line of JSON. A line is a
 * letter and a hexadecimal number or a name: f for the function at an address, p for only the count of its
 * places, n for a function by name, g for the global at an address, and t for a thread-local at an offset. */
#include "base/parallel.h"
#include "binary/variables.h"
#include "printer.h"

#include <inttypes.h>
#include <stdio.h>

enum { DEPTH_SHOWN = 5, BYTES_SHOWN = 128 };

static void add_text(GString *out, const char *key, const char *text)
{
    g_string_append_printf(out, "\"%s\":\"", key);
    for (; text && *text; text++)
        g_string_append_c(out, g_ascii_isprint(*text) && !strchr("\"\\", *text) ? *text : '?');
    g_string_append(out, "\",");
}

/* For each of the first bytes, the path to it and the pointer that starts there. */
static void add_bytes(GString *out, const DataType *type)
{
    g_string_append(out, "\"bytes\":[");
    for (uint64_t offset = 0; offset < BYTES_SHOWN; offset++) {
        TypeStep steps[MAX_TYPE_DEPTH];
        g_autoptr(GString) path = g_string_new("");
        for (size_t i = 0, count = data_type_path(type, offset, steps); i < count; i++)
            if (!steps[i].member)
                g_string_append_printf(path, "[%" PRIu64 "]", steps[i].index);
            else if (steps[i].member->name)
                g_string_append_printf(path, ".%s", steps[i].member->name);
        const DataType *pointer = data_type_pointer_at(type, offset);
        g_string_append(out, offset ? ",{" : "{");
        add_text(out, "path", path->str);
        add_text(out, "pointer", pointer ? pointer->name : "");
        out->str[out->len - 1] = '}';
    }
    g_string_append(out, "],");
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static void add_type(GString *out, const char *key, const DataType *type, unsigned depth)
{
    if (!type || depth > DEPTH_SHOWN)
        return;
    g_string_append_printf(out, "\"%s\":{", key);
    add_text(out, "name", type->name);
    add_type(out, "target", data_type_target(type), depth + 1);
    add_type(out, "element", type->element, depth + 1);
    if (!depth)
        add_bytes(out, type);
    g_string_append(out, "\"members\":[");
    for (size_t i = 0; i < type->member_count; i++) {
        const DataMember *member = &type->members[i];
        g_string_append(out, i ? ",{" : "{");
        add_text(out, "name", member->name);
        add_type(out, "type", member->type, depth + 1);
        g_string_append_printf(
            out, "\"offset\":%" PRIu64 ",\"size\":%" PRIu64 ",\"bits\":[%u,%u],\"base\":%d}", member->offset,
            member->size, member->bit_offset, member->bit_size, member->is_base);
    }
    g_string_append_printf(out, "],\"size\":%" PRIu64 ",\"id\":%" PRIu64 ",\"incomplete\":%d},", type->size,
                           type->id, type->is_incomplete);
}

static void add_function(GString *out, const FunctionVariables *function)
{
    add_type(out, "type", function->type, DEPTH_SHOWN);
    g_string_append(out, "\"places\":[");
    for (size_t i = 0; i < function->place_count; i++) {
        const VariablePlace *place = &function->places[i];
        g_string_append(out, i ? ",{" : "{");
        add_text(out, "name", place->name);
        add_text(out, "type", place->type->name);
        g_string_append_printf(out,
                               "\"start\":%" PRIu64 ",\"end\":%" PRIu64 ",\"kind\":%d,\"base\":%u,"
                               "\"offset\":%" PRId64 ",\"piece\":[%u,%u],\"depth\":%u}",
                               place->start, place->end, place->kind, place->base, place->offset,
                               place->piece_offset, place->piece_size, place->depth);
    }
    g_string_append(out, "],");
}

typedef struct {
    Binary *binary;
    char **lines;
} Questions;

static void answer(void *context, size_t index, unsigned worker G_GNUC_UNUSED)
{
    const Questions *questions = context;
    Binary *binary = questions->binary;
    g_autofree char *line = questions->lines[index];
    const uint64_t number = g_ascii_strtoull(line + 1, NULL, 16);
    GString *out = g_string_new("{");
    GlobalVariable variable;
    if (*line == 'f' || *line == 'p') {
        g_autoptr(FunctionVariables) function = variables_of_function(binary, number);
        if (function && *line == 'f')
            add_function(out, function);
        g_string_append_printf(out, "\"count\":%zu,", function ? function->place_count : 0);
    } else if (*line == 'n') {
        add_type(out, "type", variables_function_type_by_name(binary, line + 1), 1);
    } else if ((*line == 'g' ? variables_global_at : variables_thread_local_at)(binary, number, &variable)) {
        add_text(out, "name", variable.name);
        add_type(out, "type", variable.type, 0);
    }
    add_text(out, "remedy", variables_remedy(binary));
    out->str[out->len - 1] = '}';
    questions->lines[index] = g_string_free(out, false);
}

static void print_answers(Binary *binary, unsigned jobs, char *text)
{
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", 0);
    variables_prepare(&binary, 1, jobs);
    parallel_for(jobs, g_strv_length(lines), answer, &(Questions){binary, lines});
    for (char **line = lines; *line; line++)
        puts(*line);
}

int main(int count, char **arguments)
{
    return printer_main(count, arguments, print_answers);
}

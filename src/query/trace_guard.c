#include "query/trace_guard.h"

#include "perfdata/tracing_data.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TRIAL_SECONDS = 10 };

struct tep_event *trace_parse(struct tep_handle *library, const GString *format)
{
    struct tep_event *event = NULL;
    const bool is_parsed = tep_parse_format(library, &event, format->str, format->len, "piece") == 0;
    return is_parsed && !(event->flags & TEP_EVENT_FL_FAILED) ? event : NULL;
}

bool trace_guard_parses(struct tep_handle *library, const GString *format)
{
    const pid_t child = fork();
    if (child == 0) {
        /* A signal becomes the exit status, so that there is no core dump and no message. */
        const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGALRM};
        for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
            sigaction(signals[i], &(struct sigaction){.sa_handler = _exit}, NULL);
        close(STDERR_FILENO);
        alarm(TRIAL_SECONDS);
        _exit(!trace_parse(library, format));
    }
    /* Where no trial can be made, the format is taken to be as the kernel wrote it. */
    int status = 0;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0;
}

static bool bind_field(const TraceGuard *guard, const char *name, struct tep_format_field **field)
{
    if (!*field && name)
        *field = tep_find_any_field(guard->event, name);
    return *field;
}

static bool is_dynamic(const struct tep_format_field *field)
{
    return field && field->flags & TEP_FIELD_IS_DYNAMIC;
}

/* The bytes that an array has in this payload; 0 for an expression that is no array. */
static size_t array_size(const TraceGuard *guard, const struct tep_print_arg *array)
{
    if (array->type != TEP_PRINT_FIELD && array->type != TEP_PRINT_DYNAMIC_ARRAY)
        return 0;
    const bool in_place = array->type == TEP_PRINT_FIELD;
    const struct tep_format_field *field = in_place ? array->field.field : array->dynarray.field;
    const TraceFieldKind kind = field->flags & TEP_FIELD_IS_RELATIVE ? TRACE_REL_LOC : TRACE_DATA_LOC;
    const TraceField place = {
        .kind = in_place ? TRACE_ARRAY : kind, .offset = field->offset, .size = field->size};
    return trace_field_bytes(&place, guard->payload, guard->swapped).size;
}

static bool allows_elements(const TraceGuard *guard, struct tep_print_arg *array, struct tep_print_arg *count,
                            uint64_t size)
{
    return trace_guard_allows(guard, array) && trace_guard_allows(guard, count) &&
           (array->type == TEP_PRINT_FIELD || array->type == TEP_PRINT_DYNAMIC_ARRAY) && size &&
           guard->evaluate(guard->context, count) <= array_size(guard, array) / size;
}

static bool allows_index(const TraceGuard *guard, const struct tep_print_arg *array,
                         struct tep_print_arg *index)
{
    while (array->type == TEP_PRINT_TYPE)
        array = array->typecast.item;
    const size_t size = array_size(guard, array);
    const size_t step = size && array->type == TEP_PRINT_FIELD ? array->field.field->elementsize : 1;
    return step && guard->evaluate(guard->context, index) < size / step;
}

/* The library takes a name whose value only the kernel knew for 0. */
static bool is_name(const struct tep_print_arg *operand)
{
    while (operand->type == TEP_PRINT_TYPE)
        operand = operand->typecast.item;
    return operand->type == TEP_PRINT_ATOM &&
           (g_ascii_isalpha(*operand->atom.atom) || *operand->atom.atom == '_');
}

static bool allows_operation(const TraceGuard *guard, const struct tep_print_arg_op *operation)
{
    const char *sign = operation->op;
    struct tep_print_arg *right = operation->right;
    if (!sign || !right || !trace_guard_allows(guard, operation->left) || is_name(operation->left))
        return false;
    if (*sign == '?')
        return !sign[1] && right->type == TEP_PRINT_OP &&
               trace_guard_allows(guard, guard->evaluate(guard->context, operation->left) ? right->op.left
                                                                                          : right->op.right);
    if (!trace_guard_allows(guard, right) || is_name(right))
        return false;
    if (*sign == '/' || *sign == '%')
        return guard->evaluate(guard->context, right) != 0;
    /* Any other operator would silently give 0. */
    return *sign == '[' ? allows_index(guard, operation->left, right) : strchr("!~|&<>=-+*", *sign) != NULL;
}

static bool allows_names(const struct tep_print_flag_sym *names)
{
    while (names && names->value && names->str)
        names = names->next;
    return !names;
}

/* The library takes a value that does not start with a digit for -1. That is wrong for other negative
 * numbers, which are spelt anew here, and for constants whose values only the kernel knew. */
static bool allows_symbols(const TraceGuard *guard, const struct tep_print_arg_symbol *symbol)
{
    if (!allows_names(symbol->symbols) || !trace_guard_allows(guard, symbol->field))
        return false;
    bool are_numbers = true;
    for (struct tep_print_flag_sym *name = symbol->symbols; name; name = name->next) {
        if (name->value[0] == '-' && g_ascii_isdigit(name->value[1])) {
            const uint64_t value = g_ascii_strtoll(name->value, NULL, 0);
            free(name->value);
            name->value = g_strdup_printf("%" G_GUINT64_FORMAT, value);
        }
        are_numbers &= g_ascii_isdigit(name->value[0]);
    }
    return are_numbers || guard->evaluate(guard->context, symbol->field) != UINT64_MAX;
}

bool trace_guard_allows(const TraceGuard *guard, struct tep_print_arg *expression)
{
    switch (expression ? expression->type : TEP_PRINT_FUNC) {
    case TEP_PRINT_NULL:
        return true;
    case TEP_PRINT_ATOM:
        return expression->atom.atom;
    case TEP_PRINT_FIELD:
        return bind_field(guard, expression->field.name, &expression->field.field);
    case TEP_PRINT_FLAGS:
        return allows_names(expression->flags.flags) && trace_guard_allows(guard, expression->flags.field);
    case TEP_PRINT_SYMBOL:
        return allows_symbols(guard, &expression->symbol);
    case TEP_PRINT_HEX:
    case TEP_PRINT_HEX_STR:
        return allows_elements(guard, expression->hex.field, expression->hex.size, 1);
    case TEP_PRINT_INT_ARRAY:
        return trace_guard_allows(guard, expression->int_array.el_size) &&
               allows_elements(guard, expression->int_array.field, expression->int_array.count,
                               guard->evaluate(guard->context, expression->int_array.el_size));
    case TEP_PRINT_TYPE:
        return expression->typecast.type && trace_guard_allows(guard, expression->typecast.item);
    case TEP_PRINT_STRING:
        return bind_field(guard, expression->string.string, &expression->string.field) &&
               is_dynamic(expression->string.field);
    case TEP_PRINT_BITMASK:
    case TEP_PRINT_CPUMASK:
        return bind_field(guard, expression->bitmask.bitmask, &expression->bitmask.field) &&
               is_dynamic(expression->bitmask.field);
    case TEP_PRINT_DYNAMIC_ARRAY:
    case TEP_PRINT_DYNAMIC_ARRAY_LEN:
        return is_dynamic(expression->dynarray.field);
    case TEP_PRINT_OP:
        return allows_operation(guard, &expression->op);
    default:
        return false;
    }
}

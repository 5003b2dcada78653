/* print_chains BINARY JOBS ADDRESSES: for each hexadecimal address in the file, prints a line of frames with
 * tabs between them, each as FUNCTION|FILE|LINE. Half are asked for beforehand, so both ways to an answer are
 * used. */
#include "binary/sources.h"
#include "printer.h"

#include <stdio.h>

static void print_chain(SourceChain chain)
{
    for (const SourceFrame *frame = chain.frames; chain.count--; frame++)
        printf("%s|%s|%u%s", frame->function ? frame->function : "", frame->file ? frame->file : "",
               frame->line, chain.count ? "\t" : "");
    putchar('\n');
}

static void print_answers(Binary *binary, unsigned jobs, char *text)
{
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(SourceRequest));
    for (char *at = text; g_ascii_isxdigit(*at); at += *at == '\n')
        g_array_append_vals(list,
                            &(SourceRequest){.binary = binary, .address = g_ascii_strtoull(at, &at, 16)}, 1);
    SourceRequest *requests = (void *)list->data;
    sources_find(requests, list->len / 2, jobs, &(Progress){0});
    sources_find(requests, list->len, jobs, &(Progress){0});
    for (size_t i = 0; i < list->len; i++)
        print_chain(requests[i].chain);
    if (sources_warning(binary))
        g_printerr("%s\n", sources_warning(binary));
}

int main(int count, char **arguments)
{
    return printer_main(count, arguments, print_answers);
}

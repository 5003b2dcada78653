/* print_chains BINARY JOBS ADDRESSES: for each hexadecimal address in the file, prints a line of frames with
 * tabs between them, each as FUNCTION|FILE|LINE. Half are asked for beforehand, so both ways to an answer are
 * used. */
#include "binary/sources.h"

#include <stdio.h>

static void print_chain(SourceChain chain)
{
    for (const SourceFrame *frame = chain.frames; chain.count--; frame++)
        printf("%s|%s|%u%s", frame->function ? frame->function : "", frame->file ? frame->file : "",
               frame->line, chain.count ? "\t" : "");
    putchar('\n');
}

int main(int count, char **arguments)
{
    g_autofree char *text = NULL;
    if (count != 4 || !g_file_get_contents(arguments[3], &text, NULL, NULL))
        return count != 1;
    g_autoptr(BinaryStore) store = binary_store_new(&(BinarySearch){0});
    Binary *binary = binary_store_get(store, &(BinaryIdentity){.kind = BINARY_ELF, .path = arguments[1]});
    const unsigned jobs = (unsigned)g_ascii_strtoull(arguments[2], NULL, 10);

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
    return 0;
}

/* The command line of the programs that print what a binary says: BINARY JOBS FILE. */
#pragma once

#include "binary/store.h"

/* Prints the answers to `questions`, which is the file's text and may be changed. */
typedef void Printer(Binary *binary, unsigned jobs, char *questions);

/* Without arguments there is nothing to do, which is no failure. */
static inline int printer_main(int count, char **arguments, Printer *print)
{
    g_autofree char *text = NULL;
    if (count != 4 || !g_file_get_contents(arguments[3], &text, NULL, NULL))
        return count != 1;
    g_autoptr(BinaryStore) store = binary_store_new(&(BinarySearch){0});
    print(binary_store_get(store, &(BinaryIdentity){.kind = BINARY_ELF, .path = arguments[1]}),
          (unsigned)g_ascii_strtoull(arguments[2], NULL, 10), text);
    return 0;
}

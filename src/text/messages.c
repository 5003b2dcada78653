#include "text/messages.h"

#include "base/text.h"

#include <stdio.h>

void print_message(const char *message)
{
    g_autoptr(GString) line = g_string_new("hotlens: ");
    text_append_printable(line, message);
    (void)fprintf(stderr, "%s\n", line->str);
}

void print_messages(const GPtrArray *messages)
{
    for (size_t i = 0; i < messages->len; i++)
        print_message(g_ptr_array_index(messages, i));
}

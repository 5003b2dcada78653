/* Errors and warnings, on standard error. */
#pragma once

#include <glib.h>

void print_message(const char *message);
void print_messages(const GPtrArray *messages);

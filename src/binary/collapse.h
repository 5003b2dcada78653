/* Long C++ and Rust names, without the arguments of their templates and generics. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Appends `name` with <…> for each outermost list of arguments; whole, if its brackets do not pair up. Only a
 * name that is known to be Rust can have `::<`, since interpreters write things like py::<module>. */
void collapse_append(GString *to, const char *name, bool is_rust);

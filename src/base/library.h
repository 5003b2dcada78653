/* Libraries that few commands need are loaded on demand, since linking them would slow every start. */
#pragma once

#include <dlfcn.h>

/* `flags` are dlopen's, besides RTLD_LAZY. On failure `reason`, which may be NULL, gets the loader's words.
 */
void *library_open(const char *name, int flags, const char **reason);

/* A function of a library from dlopen, with the type that its header gives it. */
#define LIBRARY_FUNCTION(library, function) ((__typeof__(&(function)))dlsym(library, #function))

/* Libraries that few commands need are loaded on demand, since linking them would slow every start. */
#pragma once

#include <dlfcn.h>

/* A function of a library from dlopen, with the type that its header gives it. */
#define LIBRARY_FUNCTION(library, function) ((__typeof__(&(function)))dlsym(library, #function))

/* Zeroed memory for large tables. In a run of a tenth of a second, page faults are a main cost, so large
 * blocks ask for huge pages. */
#pragma once

#include <stddef.h>

void *table_memory_new(size_t size);

/* Keeps the contents; the added part is zero. `memory` may be NULL if `old_size` is 0. */
void *table_memory_grow(void *memory, size_t old_size, size_t new_size);

void table_memory_free(void *memory, size_t size);

/* Returns freed heap memory to the system, where the C library would hold on to it. */
void memory_give_back(void);

/* The most address space that this process may have (`ulimit -v`), or SIZE_MAX. */
size_t memory_cap(void);

/* Sets what each thread reserves for its stack and its heap. Call it before there are threads. */
void memory_plan_threads(void);

/* As many of `jobs` as leave most of the address space to the work. */
unsigned memory_affordable_jobs(unsigned jobs);

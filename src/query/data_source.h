/* The words for the parts of a sample's `data_source`, which says how the processor served a memory access.
 * They are the ones that perf's users know. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef void DataSourceWords(GString *to, uint64_t source);

DataSourceWords data_source_level, data_source_snoop, data_source_tlb, data_source_lock, data_source_block;

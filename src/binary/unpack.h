/* Whole files that are kept compressed: kernel modules, and the MiniDebugInfo inside a binary. */
#pragma once

#include "base/cursor.h"

/* Whether the bytes start as those of xz, zstd or gzip do. */
bool is_packed(Bytes bytes);

/* The result is to be freed with g_free. Its `data` is NULL if the bytes are damaged, or past the limit. */
Bytes unpack(Bytes packed, bool *is_past_limit);

/* Where each of the recorded machine's CPUs sits. */
#pragma once

#include "perfdata/header.h"

#define NO_SOCKET UINT32_MAX

/* NO_SOCKET where the header does not say. It reads the header anew, so keep the answer for each CPU. */
uint32_t topology_socket_of(const Header *header, uint32_t cpu);

/* Of the first cache that the header lists. Few recordings list any; then it is what is usual for the
 * architecture. It is a power of two. */
uint32_t topology_cache_line_size(const Header *header);

/* Where each of the recorded machine's CPUs sits. */
#pragma once

#include "perfdata/header.h"

#define NO_SOCKET UINT32_MAX

/* NO_SOCKET where the header does not say. It reads the header anew, so keep the answer for each CPU. */
uint32_t topology_socket_of(const Header *header, uint32_t cpu);

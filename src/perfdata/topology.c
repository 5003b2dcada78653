#include "perfdata/topology.h"

#include "perfdata/features.h"

static void skip_strings(Cursor *cursor)
{
    for (uint32_t count = cursor_u32(cursor); count > 0 && !cursor->overrun; count--)
        cursor_take(cursor, cursor_u32(cursor));
}

/* Two lists of siblings come first. Since Linux 4.4, a core and a socket follow for each CPU. */
uint32_t topology_socket_of(const Header *header, uint32_t cpu)
{
    Cursor cursor = feature_open(header, FEATURE_TOPOLOGY);
    skip_strings(&cursor);
    skip_strings(&cursor);
    cursor_array(&cursor, cpu, 2 * sizeof(uint32_t));
    cursor_u32(&cursor); /* core */
    const uint32_t socket = cursor_u32(&cursor);
    return cursor.overrun || cpu >= feature_processors(header).available ? NO_SOCKET : socket;
}

uint32_t topology_cache_line_size(const Header *header)
{
    Cursor cursor = feature_open(header, FEATURE_CACHES);
    cursor_array(&cursor, 3, sizeof(uint32_t)); /* version, count, the first one's level */
    const uint32_t size = cursor_u32(&cursor);
    if (size && !(size & (size - 1)))
        return size;
    const char *arch = feature_string(header, FEATURE_ARCH);
    return g_str_has_prefix(arch, "s390") ? 256 : g_str_has_prefix(arch, "ppc64") ? 128 : 64;
}

/* The places in the code that a selection's stacks have, and their texts, for formats that number them.
 *
 * A profile's indexes depend on how it was loaded. Here every number follows from the contents alone: sites
 * are in the order of their objects and addresses, and texts in the order in which they were asked for. */
#pragma once

#include "base/interner.h"
#include "binary/demangle.h"
#include "export/text_table.h"
#include "query/selection.h"

typedef struct {
    const Location *location;
    uint32_t object;     /* an index into `objects` */
    const Frame *frames; /* outermost first */
    uint32_t frame_count;
} Site;

typedef struct {
    const Profile *profile;
    Site *sites;
    uint32_t count;
    uint32_t *site_of_location; /* for those that are in a stack */
    bool *is_node_used;
    GPtrArray *objects; /* of SharedObject */
    GArray *events;     /* the indexes of those with samples */

    NameStyle names;
    TextTable texts; /* printable and distinct; the first is "" */
    Interner known_texts;
} Sites;

Sites *sites_new(const Selection *selection, NameStyle names);
void sites_free(Sites *sites);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sites, sites_free)

/* These give an index into `texts`. NULL is "". */
uint32_t sites_text(Sites *sites, const char *text);
/* Faster, for a text that stays where it is. */
uint32_t sites_lasting_text(Sites *sites, const char *text);
/* Code without a name has that of its object, in brackets. */
uint32_t sites_function_name(Sites *sites, const Frame *frame);

static inline const char *sites_text_at(const Sites *sites, uint32_t text)
{
    return g_ptr_array_index(sites->texts.list, text);
}

static inline const ProfileEvent *sites_event(const Sites *sites, uint32_t slot)
{
    return &sites->profile->events[g_array_index(sites->events, uint32_t, slot)];
}

/* The place in `events` of a context's event, which must have samples. */
uint32_t sites_event_slot(const Sites *sites, uint32_t context);

bool sites_event_counts_time(const Sites *sites, uint32_t slot);

/* The recorded path, or else the name. */
const char *object_path(const SharedObject *object);
BuildIdHex object_build_id(const SharedObject *object);

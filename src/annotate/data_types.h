/* Which data is hot: the types that samples touched, and where within them. annotate/type_listing.h lays one
 * out by field. */
#pragma once

#include "binary/types.h"
#include "code/accesses.h"
#include "query/selection.h"

/* In samples. All zero for an event without data addresses or sources. */
typedef struct {
    uint64_t loads, stores;    /* an instruction that updates memory may count as both */
    uint64_t weighed, latency; /* how many have a latency, and the sum of those */
    uint64_t shared;           /* stores to a cache line that several threads write */
} MemoryFigures;

static inline void memory_figures_add(MemoryFigures *sum, const MemoryFigures *more)
{
    sum->loads += more->loads;
    sum->stores += more->stores;
    sum->weighed += more->weighed;
    sum->latency += more->latency;
    sum->shared += more->shared;
}

/* A cache line, at its run-time address. */
typedef struct {
    uint64_t address, pid; /* the kernel's lines have pid 0 */
    uint32_t writers;      /* threads */
} WrittenLine;

/* The samples of one event at one instruction and one offset. They are in no order. */
typedef struct {
    Access access;
    const Location *code;
    uint32_t event;
    WrittenLine shared_line; /* all zero unless these are stores to a line with several writers */
    Cost cost;
    MemoryFigures memory;
} TypeHit;

/* One type in the code of one binary, however many units describe it. */
typedef struct {
    const DataType *type;
    const SharedObject *object;
    Cost *costs;  /* for each event of the profile, as all arrays of costs here are */
    GArray *hits; /* of TypeHit */
} SampledType;

typedef struct {
    const char *type;     /* with or without "struct" and namespaces; NULL for all */
    const char *function; /* counts only the samples in functions of this name; may be NULL */
    NameStyle names;
    double percent_limit; /* without `type`, leaves out those with a lower share, except the hottest */
    bool skips_empty;     /* events without samples */
    bool may_be_empty;    /* for a view of `outcomes` */
    unsigned jobs;
    Progress progress;
} TypeQuery;

typedef struct {
    const Profile *profile;          /* the selection's */
    const Cost *bases;               /* what global percentages are of */
    GArray *events;                  /* of uint32_t: all that could have had samples */
    GArray *types;                   /* of SampledType, hottest first */
    Cost *outcomes[ACCESS_STATUSES]; /* of all samples, whichever type was asked for */
    uint32_t line_size;
    bool has_memory, has_latency, has_sharing; /* which of the MemoryFigures any hit has */
    GPtrArray *warnings;                       /* where types are unknown, and imprecise events */
} TypeProfile;

/* `needs` must already have those of the filters. */
void type_profile_add_needs(const Recording *recording, LoadNeeds *needs);

/* The selection must outlive the result. Fails if there is no type to show. */
TypeProfile *type_profile_new(const Selection *selection, const TypeQuery *query, GError **error);
void type_profile_free(TypeProfile *types);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TypeProfile, type_profile_free)

/* The SampledTypes that any of these events has samples of, hottest first. */
GPtrArray *types_by_heat(const TypeProfile *types, const uint32_t *events, uint32_t event_count);

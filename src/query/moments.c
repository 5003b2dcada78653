#include "query/moments.h"

#include "profile/time_order.h"
#include "query/selection_edit.h"

/* Those with a time in `span`, on the recording's clock. */
static Moments moments_within(Moments moments, NumberRange span)
{
    const size_t end = first_moment_after(moments.items, moments.count, span.last),
                 first = first_moment_from(moments.items, end, span.first);
    moments.items += first;
    moments.count = end - first;
    if (moments.whole_rows)
        moments.whole_rows += first;
    return moments;
}

Moments moments_of(const Answer *answer)
{
    const Profile *whole = answer->selection->whole->profile;
    const GArray *spans = answer->selection->spans;
    const bool cuts_waits = spans && profile_has_waits(whole);
    const Moments all = {whole->moments,
                         whole->moment_count,
                         whole->moment_rows,
                         selection_places(answer->selection),
                         spans && (spans->len > 1 || cuts_waits) ? spans : NULL,
                         cuts_waits ? whole : NULL};
    if (!spans)
        return all;
    return moments_within(all, (NumberRange){cuts_waits ? 0 : g_array_index(spans, NumberRange, 0).first,
                                             g_array_index(spans, NumberRange, spans->len - 1).last});
}

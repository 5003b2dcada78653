#include "query/markers.h"

#include "profile/time_order.h"
#include "query/moments.h"

static MarkerName name_of(const Profile *profile, uint32_t context, uint64_t time)
{
    return (MarkerName){time, profile_column(profile, context, COLUMN_EVENT),
                        profile_column(profile, context, COLUMN_TID),
                        profile_column(profile, context, COLUMN_CPU), 0};
}

/* Those that a filter drops count too, as they are in the recording. */
static size_t count_twins(const Answer *answer, Moments moments, size_t moment, const MarkerName *name)
{
    const Profile *whole = answer->selection->whole->profile;
    moments.places = NULL;
    size_t count = 0;
    for (size_t i = first_moment_from(moments.items, moment, name->time); i < moment; i++) {
        const MarkerName other = name_of(whole, whole->rows[moments_row(&moments, i)].context, name->time);
        count += other.event == name->event && other.tid == name->tid && other.cpu == name->cpu;
    }
    return count;
}

static bool fits(const Profile *profile, uint32_t context, const MarkerSearch *search)
{
    const uint32_t event = profile_column(profile, context, COLUMN_EVENT);
    return (search->track == ANY_TRACK || track_id_of(profile, context, search->kind) == search->track) &&
           (search->event == ANY_EVENT || event == search->event) && event_has_markers(profile, event);
}

static size_t moment_since_start(const Profile *profile, const Moments *moments, uint64_t time)
{
    return time > profile->last_time - profile->first_time
               ? moments->count
               : first_moment_from(moments->items, moments->count, profile->first_time + time);
}

bool marker_find(const Answer *answer, const MarkerSearch *search, Marker *marker)
{
    const Profile *profile = &answer->selection->profile;
    const Moments moments = moments_of(answer);
    size_t first = moment_since_start(profile, &moments, search->from),
           end = moment_since_start(profile, &moments, search->to);
    if (search->is_backward)
        end = MIN(end, search->past);
    else if (search->past != NO_MOMENT)
        first = MAX(first, search->past + 1);
    for (size_t step = 0; first + step < end; step++) {
        const size_t moment = search->is_backward ? end - 1 - step : first + step;
        const uint32_t row = moments_row(&moments, moment);
        if (row == NO_ROW || !fits(profile, profile->rows[row].context, search))
            continue;
        const uint32_t context = profile->rows[row].context;
        *marker = (Marker){moment, name_of(profile, context, moments.items[moment].time),
                           profile_text(profile, context, COLUMN_COMM)};
        marker->name.twins = count_twins(answer, moments, moment, &marker->name);
        return true;
    }
    return false;
}

#include "query/event_choice.h"

#include "base/suggest.h"

typedef enum { FITS_NOT, FITS_PART, FITS_WITHOUT_SYSTEM, FITS_WHOLE } Fit;

static const char *without_system(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

static Fit fit_of(const char *name, const char *text)
{
    if (g_ascii_strcasecmp(name, text) == 0)
        return FITS_WHOLE;
    if (g_ascii_strcasecmp(without_system(name), text) == 0)
        return FITS_WITHOUT_SYSTEM;
    return strcasestr(name, text) ? FITS_PART : FITS_NOT;
}

static bool explain_unknown(const EventList *events, const char *text, GError **error)
{
    g_auto(Suggestions) near = {.wanted = text};
    for (uint32_t i = 0; i < events->events->len; i++) {
        const char *name = event_at(events, i)->name;
        suggestions_offer(&near, strchr(text, ':') ? name : without_system(name));
    }
    g_autofree char *hint = suggestions_text(&near, "");
    return fail_usage(error, "no event's name contains '%s'%s", text,
                      *hint ? hint : "; `hotlens info` lists them");
}

static bool choose_by_number(const EventList *events, const char *text, bool *chosen, GError **error)
{
    guint64 number;
    if (!g_ascii_string_to_unsigned(text + 1, 10, 1, events->events->len, &number, NULL))
        return fail_usage(error, "there is no event %s; they are %%1 to %%%u", text, events->events->len);
    for (uint32_t i = 0; i < events->events->len; i++)
        chosen[i] = i + 1 == number;
    return true;
}

bool event_choose(const EventList *events, const char *text, bool *chosen, GError **error)
{
    if (*text == '%')
        return choose_by_number(events, text, chosen, error);
    const char *name = "";
    Fit best = FITS_NOT;
    for (uint32_t i = 0; i < events->events->len; i++) {
        const Fit fit = fit_of(event_at(events, i)->name, text);
        name = fit > best ? event_at(events, i)->name : name;
        best = MAX(best, fit);
    }
    if (best == FITS_NOT)
        return explain_unknown(events, text, error);
    for (uint32_t i = 0; i < events->events->len; i++) {
        const char *other = event_at(events, i)->name;
        chosen[i] = g_str_equal(other, name);
        if (!chosen[i] && fit_of(other, text) == best)
            return fail_usage(error, "'%s' may mean %s or %s; give more of the event's name", text, name,
                              other);
    }
    return true;
}

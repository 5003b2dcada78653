/* A function or a source file on the screen. This file shows a listing; tui/annotate_keys.c moves about in
 * it. Following a call opens another view on top, so going back is closing that. */
#pragma once

#include "annotate/columns.h"
#include "annotate/navigation.h"
#include "tui/view.h"

/* What a view shows, in terms that outlast a profile. */
typedef struct {
    Binary *binary;
    const Symbol *symbol; /* NULL for a file */
    const char *file;
    const char *inlined;     /* the function to open on, if it is inlined there; may be NULL */
    const uint64_t *address; /* of the instruction to open on, or NULL */
} AnnotateTarget;

typedef enum { ADDRESSES_ALL, ADDRESSES_OF_TARGETS, ADDRESSES_OF_TARGETS_AND_CALLS } AddressLevel;

typedef struct {
    ShownColumn shown;
    bool was_hidden; /* when the view last looked, so a difference is the person's choice */
} AnnotateColumn;

typedef struct {
    View view;
    AnnotateTarget target;
    Answer *answer;
    Annotation *annotation;
    Listing *listing;
    GArray *columns;    /* of AnnotateColumn */
    GPtrArray *callers; /* the names on the way here */
    GArray *jumps;      /* of ListingPlace: where each jump was taken from */

    bool searches_backwards;

    /* These pass on to a callee's view. */
    ListingOptions options;
    ShownColumn sorted_by;
    AddressLevel addresses;
    bool with_types;
    GHashTable *column_choices;

    /* While the selection stays on `anchor_row`, it means `anchor`, which the row may only be near to. */
    ListingPlace anchor;
    size_t anchor_row;
} AnnotateView;

/* `answer` is to `annotate_question`, and the view keeps a share of it. `caller` may be NULL. */
bool annotate_view_open(Tui *tui, Answer *answer, AnnotateTarget target, const AnnotateView *caller,
                        GError **error);

/* Shows the same code with the costs of another answer, and keeps the place. On a failure nothing changes. */
bool annotate_view_show(AnnotateView *view, Answer *answer, GError **error);

/* Makes the rows and columns anew, after a change of options, and keeps the place. */
void annotate_view_arrange(AnnotateView *view);

ListingPlace annotate_view_place(const AnnotateView *view);

/* Selects the place, and unfolds it if need be. */
void annotate_view_go(AnnotateView *view, ListingPlace place);

/* Such as "% of local period". */
const char *unit_label(CostUnit unit);

/* What t, p or b makes of a unit. */
CostUnit unit_after_key(CostUnit unit, int key);

extern const Binding annotate_bindings[];
bool annotate_view_back(View *view);

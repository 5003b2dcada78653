/* The terminal UI is a stack of views. A view is a title, a sheet and some keys; it computes nothing.
 *
 * A key is bound to a small function. The same rows give the help and the footer. */
#pragma once

#include "annotate/listing.h"
#include "query/explorer.h"
#include "query/trust.h"
#include "tui/sheet.h"

typedef struct Tui Tui;
typedef struct View View;
typedef struct Feed Feed;

typedef struct {
    int keys[3];       /* 0 ends them */
    const char *label; /* the keys, as the help shows them; NULL ends a table */
    const char *help;
    const char *hint; /* a word or two for the footer; NULL to stay out of it */
    void (*run)(View *view, int key);
    bool (*is_offered)(const View *view, int key); /* may be NULL */
} Binding;

typedef struct {
    const char *file_stem; /* P writes to STEM.N */
    const Binding *bindings;
    void (*free)(View *view); /* what the view has besides its View */

    /* Each of these may be NULL. */
    void (*sort)(View *view, size_t column);
    bool (*back)(View *view);            /* undoes a step within the view; false to close it */
    void (*draw)(View *view, Area area); /* in place of the sheet */
    void (*click)(View *view, Press click);
    bool (*refresh)(View *view); /* asks its question again, of a newer recording; false if that failed */
    void (*prepare)(View *view); /* does, while no key comes, what a likely one would have to wait for */

    bool compares; /* the views that open over such a one show AFTER alone */
} ViewKind;

/* The first member of each kind of view. */
struct View {
    const ViewKind *kind;
    Tui *tui;
    GString *title, *trail; /* the first two lines, not yet safe for a terminal */
    size_t title_figures;   /* where those start in the title, or 0. What is before them gives way */
    Sheet sheet;
    uint64_t round; /* of the live recording that it last looked at */
    bool is_stale;  /* it found nothing there */
};

/* What the command line and the configuration say about the views. */
typedef struct {
    NameStyle names;
    Palette palette;
    Switch shows_titles;
    ListingOptions listing;
    DisassemblyOptions code;
    void (*write_info)(GString *to, const Trust *trust); /* printable lines */
    bool with_types;
    const char *columns, *sort; /* of a listing, by name; `sort` may be NULL */
} TuiOptions;

struct Tui {
    Screen *screen;
    Explorer *explorer;
    TuiOptions options;
    GPtrArray *views;
    char *notice; /* shown in place of the footer until the next key */
    bool notice_wraps;
    char *search;
    GPtrArray *warnings; /* of strings, or NULL; not owned */
    bool is_ending;
    Feed *feed; /* NULL unless the recording is live */

    pthread_t thread; /* the only one that may draw */
    int64_t next_progress;
    Progress outer_progress;
};

Tui *tui_open(Explorer *explorer, const TuiOptions *options, GError **error);

/* Handles keys until no view is left. */
void tui_run(Tui *tui);

void tui_close(Tui *tui);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tui, tui_close)

/* Makes a view of `size` bytes, the first of them a View, and puts it on top. */
void *view_open(Tui *tui, size_t size, const ViewKind *kind, CellWriter *write_cell);
void view_close(View *view);

/* Draws the top view, without waiting for a key. */
void tui_draw(Tui *tui);

void tui_notice(Tui *tui, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A notice that takes the lines that it needs, since a warning ends with the way out. */
void tui_warn(Tui *tui, const char *text);

/* Asks for a text if `asks`, and selects the next row that has it. */
void view_search(View *view, bool asks, bool backwards);

/* The keys that every view has, unless it binds them itself. */
extern const Binding common_bindings[];

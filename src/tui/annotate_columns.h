/* The columns of an annotation on the screen: which are shown, what is in their cells, and which one sorts.
 * What a person shows or hides outlasts a change of layout, and passes on to a callee's view. */
#pragma once

#include "tui/annotate_view.h"

CellWriter annotate_write_cell;

/* Makes the sheet's columns anew, for the view's listing. */
void annotate_make_columns(AnnotateView *view);

/* Remembers the columns that were shown or hidden since they were made. */
void annotate_note_column_choices(const AnnotateView *view);

void annotate_sort(View *view, size_t index);
bool annotate_sort_by_name(AnnotateView *view, const char *name, GError **error);

/* Columns by their names. */
bool annotate_view_shows(const AnnotateView *view, const char *name);
bool annotate_view_has_column(const AnnotateView *view, const char *name);
void annotate_view_set_column(AnnotateView *view, const char *name, bool shows);

/* Finds which of a profile's locations lie in an annotation's subjects, and gives the subjects their lines.
 */
#pragma once

#include "annotate/annotation.h"

/* For subjects that are functions. Returns an array of Site. */
GArray *sites_in_functions(Annotation *annotation, const AnnotationQuery *query);

/* Makes a subject of each sampled source file that `query->name` names: by its path, or by an end of it.
 * Returns an array of Site, or NULL if there is no such file. */
GArray *sites_in_files(Annotation *annotation, const AnnotationQuery *query, GError **error);

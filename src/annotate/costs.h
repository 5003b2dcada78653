/* Charging a profile's samples to instructions: one pass over its stacks and rows, for all functions at once.
 */
#pragma once

#include "annotate/annotation.h"

/* Fills in the names and costs of `annotation`'s functions, which already have their code. */
void annotation_add_costs(Annotation *annotation, NameStyle style);

/* Gives an annotation's instructions and functions what branch records say about them. */
#pragma once

#include "annotate/annotation.h"

void annotation_add_branches(Annotation *annotation);

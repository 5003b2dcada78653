/* Charges a profile's rows to subjects, and to their instructions, lines and callees. */
#pragma once

#include "annotate/annotation.h"

/* A location that lies in a subject. One location can lie in several source files. */
typedef struct {
    uint32_t location;
    uint32_t subject;
    SourceChain source;
} Site;

/* `sites` is an array of Site, by location. */
void annotation_add_costs(Annotation *annotation, const GArray *sites, NameStyle style);

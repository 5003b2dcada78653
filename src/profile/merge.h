/* Joins the loading threads' tables into one profile. */
#pragma once

#include "profile/fold.h"

/* Fills in the profile's locations (not yet named), nodes, contexts, rows and totals, and frees the folders.
 */
void merge_folders(Profile *profile, Folder **folders, size_t count, unsigned jobs);

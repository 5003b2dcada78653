/* Lines in the margin, from jumps to their targets. */
#pragma once

#include "annotate/listing.h"

/* Fills in the rows' lanes. Short jumps come first; one that is far, or finds no free lane, gets none. */
void listing_add_arrows(Listing *listing);

/* Appends the row's lanes, and a last cell that says whether it jumps or is jumped to. */
void listing_append_arrows(GString *to, const Listing *listing, const ListingRow *row);

/* Finding one's way in a listing: the same place in another layout, the hot rows, and where calls lead. */
#pragma once

#include "annotate/listing.h"

/* A row, in terms that hold in any listing of the same code, also one made from another profile. */
typedef struct {
    ListingRowKind kind;
    uint64_t address; /* NO_ADDRESS if it has none */
    uint64_t line;    /* as `listing_line_key` gives it; 0 if it has none */
    const Symbol *callee;
} ListingPlace;

#define NO_ADDRESS UINT64_MAX

ListingPlace listing_place(const Listing *listing, uint32_t index);
ListingPlace instruction_place(const AnnotatedInstruction *instruction);

/* Returns the index of the row nearest to the place, or NO_INDEX. If that is a fold and the place is within
 * it, `*folded` is the row that it hides; otherwise NULL. */
uint32_t listing_find(const Listing *listing, ListingPlace place, const ListingRow **folded);

/* The indices of the hot instructions, or of the hot lines where there are only lines, hottest first. */
GArray *listing_hot_rows(const Listing *listing);

/* The index of the hottest row; of those in a copy of `inlined`, if that is given and has any. */
uint32_t listing_hottest_row(const Listing *listing, const char *inlined);

/* A function that control goes to. */
typedef struct {
    const SharedObject *object;
    const Symbol *symbol;  /* NULL where there is none */
    const Cost *inclusive; /* NULL if no sample went there */
    const AnnotatedInstruction *from;
    bool is_certain; /* the code names it, as in a direct call */
} Destination;

/* Where a row's instruction, or all those of its line, lead out of the function, hottest first. With no row,
 * it is all instructions. */
GArray *listing_destinations(const Listing *listing, const ListingRow *row);

/* The costliest call of another function that has a name. False if none has samples. */
bool listing_hottest_call(const Listing *listing, Destination *hottest);

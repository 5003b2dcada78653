/* The last few things that were costly to build, by key.
 *
 * Nothing is freed during a turn. A value may borrow from all that its turn had used before it, so it goes
 * before any of those. */
#pragma once

#include <glib.h>

typedef struct Keeper Keeper;

Keeper *keeper_new(unsigned most);
void keeper_free(Keeper *keeper);

/* NULL if there is none. */
void *keeper_recall(Keeper *keeper, const char *key);
void keeper_add(Keeper *keeper, const char *key, void *value, GDestroyNotify free);

/* Frees what has been unused for longest, until no more than `most` values are left. */
void keeper_end_turn(Keeper *keeper);

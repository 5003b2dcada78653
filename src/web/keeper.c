#include "web/keeper.h"

typedef struct {
    char *key;
    void *value;
    GDestroyNotify free;
    GPtrArray *lenders; /* of Kept */
} Kept;

struct Keeper {
    unsigned most;
    GPtrArray *all;  /* of Kept, the most recently used last */
    GPtrArray *used; /* in this turn */
};

Keeper *keeper_new(unsigned most)
{
    Keeper *keeper = g_new(Keeper, 1);
    *keeper = (Keeper){most, g_ptr_array_new(), g_ptr_array_new()};
    return keeper;
}

static Kept *find_borrower(const Keeper *keeper, const Kept *lender)
{
    for (size_t i = 0; i < keeper->all->len; i++) {
        Kept *kept = keeper->all->pdata[i];
        if (g_ptr_array_find(kept->lenders, lender, NULL))
            return kept;
    }
    return NULL;
}

/* The oldest, or else one that borrows from it and lends to none. */
static void drop_one(Keeper *keeper)
{
    Kept *kept = keeper->all->pdata[0];
    for (Kept *borrower; (borrower = find_borrower(keeper, kept));)
        kept = borrower;
    g_ptr_array_remove(keeper->all, kept);
    kept->free(kept->value);
    g_ptr_array_unref(kept->lenders);
    g_free(kept->key);
    g_free(kept);
}

void keeper_free(Keeper *keeper)
{
    keeper->most = 0;
    keeper_end_turn(keeper);
    g_ptr_array_unref(keeper->all);
    g_ptr_array_unref(keeper->used);
    g_free(keeper);
}

void *keeper_recall(Keeper *keeper, const char *key)
{
    for (size_t i = 0; i < keeper->all->len; i++) {
        Kept *kept = keeper->all->pdata[i];
        if (g_str_equal(kept->key, key)) {
            g_ptr_array_add(keeper->all, g_ptr_array_steal_index(keeper->all, i));
            g_ptr_array_add(keeper->used, kept);
            return kept->value;
        }
    }
    return NULL;
}

void keeper_add(Keeper *keeper, const char *key, void *value, GDestroyNotify free)
{
    Kept *kept = g_new(Kept, 1);
    *kept = (Kept){g_strdup(key), value, free, g_ptr_array_copy(keeper->used, NULL, NULL)};
    g_ptr_array_add(keeper->all, kept);
    g_ptr_array_add(keeper->used, kept);
}

void keeper_end_turn(Keeper *keeper)
{
    g_ptr_array_set_size(keeper->used, 0);
    while (keeper->all->len > keeper->most)
        drop_one(keeper);
}

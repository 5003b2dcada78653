/* The binary of every stage. It never runs: it is there to have inlined calls, types and odd frames. */
struct order {
    int id;
    union {
        long price;
        double weight;
    };
    unsigned low : 3, high : 5;
    struct order *next, *path[4];
};

extern const struct order orders[8];
void outside(void *buffer);
long alpha(const struct order *order), beta(long count), start(struct order *order);

static inline long price_of(const struct order *order)
{
    return order->path[order->low]->price * order->high;
}

__attribute__((noinline)) long alpha(const struct order *order)
{
    long sum = 0;
    for (; order; order = order->next)
        sum += price_of(order);
    return sum;
}

/* A stack that is both realigned and of unknown size needs DWARF expressions. */
__attribute__((noinline)) long beta(long count)
{
    __attribute__((aligned(64))) char aligned[64];
    outside(aligned);
    outside(__builtin_alloca(count));
    return alpha(&orders[count]) + 1;
}

long start(struct order *order)
{
    order->id++;
    return alpha(order) + beta(order->id) + price_of(order);
}

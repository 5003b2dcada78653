/* Eight functions call each other 1,000 frames deep. The way forks every 64 frames, so there are 32,768
 * distinct stacks. A frame is 16 bytes, so that a stack dump holds them all. */
enum { DEPTH = 1000, FORK_EVERY = 64, KINDS = 8, SPINS = 40000 };

typedef void Step(unsigned long way);
extern Step *const steps[KINDS];

/* The low half of a way is the depth that is left, and the high half chooses the next function. */
static inline void go_on(unsigned long way)
{
    const unsigned choice = (unsigned)(way >> 32) * 1664525 + 1013904223;
    steps[choice >> 29]((unsigned long)choice << 32 | ((unsigned)way - 1));
}

__attribute__((noinline)) static void fork_way(unsigned long way)
{
    go_on(way);
    go_on(way ^ 0x5bd1e99500000000);
}

__attribute__((noinline)) static void spin(void)
{
    for (int i = 0; i < SPINS; i++)
        __asm__ volatile("");
}

#define STEP(name)                                                                                           \
    static void name(unsigned long way)                                                                      \
    {                                                                                                        \
        if (!(unsigned)way)                                                                                  \
            spin();                                                                                          \
        else if (way % FORK_EVERY)                                                                           \
            go_on(way);                                                                                      \
        else                                                                                                 \
            fork_way(way);                                                                                   \
        __asm__ volatile("# " #name);                                                                        \
    }

STEP(parse_block)
STEP(parse_call)
STEP(parse_field)
STEP(parse_index)
STEP(parse_list)
STEP(parse_product)
STEP(parse_sum)
STEP(parse_term)

Step *const steps[KINDS] = {parse_block, parse_call,    parse_field, parse_index,
                            parse_list,  parse_product, parse_sum,   parse_term};

int main(void)
{
    go_on(DEPTH + 1);
    return 0;
}

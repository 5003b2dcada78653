/* The program that `./dev demo` looks at. One line of `survey` calls one function three times, and only the
 * cost of each call instruction tells which of them matters.
 *
 * It needs no C library, so that its recording and its binary are all there is to read. */

#include <stdbool.h>

static bool is_prime(unsigned number)
{
    for (unsigned divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

static unsigned count_primes(unsigned limit)
{
    unsigned count = 0;
    for (unsigned number = 2; number < limit; number++)
        count += is_prime(number);
    return count;
}

static unsigned longest_collatz(unsigned limit)
{
    unsigned longest = 0;
    for (unsigned start = 1; start < limit; start++) {
        unsigned steps = 0;
        for (unsigned long value = start; value != 1; steps++)
            value = value % 2 ? 3 * value + 1 : value / 2;
        longest = steps > longest ? steps : longest;
    }
    return longest;
}

static unsigned survey(void)
{
    return count_primes(0x20000) + count_primes(0x200000) + count_primes(0x80000);
}

int main(void)
{
    return survey() + longest_collatz(0x20000) == 0;
}

/* The slow program of docs/tutorial.md: a spelling checker, on a text that it makes up. */

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { COMMON = 200, RARE = 4000, UNLISTED = 400, TEXT = 30000 };

typedef char Word[8];

static Word common[COMMON], rare[RARE], text[TEXT]; /* NOLINT(*-global-variables): listings name globals */

static bool listed(const char *word, Word *list, int count)
{
    for (int i = 0; i < count; i++)
        if (strcmp(word, list[i]) == 0)
            return true;
    return false;
}

static int count_mistakes(void)
{
    int mistakes = 0;
    for (int i = 0; i < TEXT; i++)
        if (!listed(text[i], rare, RARE) && !listed(text[i], common, COMMON))
            mistakes++;
    return mistakes;
}

static void spell(Word word, int number)
{
    for (int i = 0; i < 4; i++, number /= 26)
        word[i] = (char)('a' + number % 26);
}

/* Four words in five are common ones, as in prose. */
static void make_words(void)
{
    for (int i = 0; i < COMMON; i++)
        spell(common[i], i);
    for (int i = 0; i < RARE; i++)
        spell(rare[i], COMMON + i);
    for (int i = 0; i < TEXT; i++)
        spell(text[i], i % 5 ? i / 5 % COMMON : COMMON + i * 7 % (RARE + UNLISTED));
}

int main(void)
{
    make_words();
    printf("%d mistakes\n", count_mistakes());
    return 0;
}

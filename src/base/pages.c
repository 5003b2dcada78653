#include "base/pages.h"

#include "base/parallel.h"

enum { ITEMS_ON_PAGE = 256, PAGES_IN_HAND = 2 * MOST_PAGE_MAKERS };

/* A page is written by whoever finishes the last one before it, so a maker waits only when it is far ahead.
 */
typedef struct {
    Output *output;
    size_t item_count, in_hand;
    PageMaker *make;
    void *context;

    pthread_mutex_t lock;
    pthread_cond_t room;
    size_t written;
    bool is_writing, has_failed;
    GString *texts[PAGES_IN_HAND];
    bool is_made[PAGES_IN_HAND];
} Book;

/* Called with the lock, which it gives up while it writes. */
static void write_made_pages(Book *book)
{
    if (book->is_writing)
        return;
    book->is_writing = true;
    for (size_t slot; book->is_made[slot = book->written % book->in_hand];) {
        pthread_mutex_unlock(&book->lock);
        output_write(book->output, book->texts[slot]->str, book->texts[slot]->len);
        pthread_mutex_lock(&book->lock);
        book->has_failed = book->output->failure;
        book->is_made[slot] = false;
        book->written++;
        pthread_cond_broadcast(&book->room);
    }
    book->is_writing = false;
}

static void make_page(void *context, size_t page, unsigned worker)
{
    Book *book = context;
    const size_t slot = page % book->in_hand;
    pthread_mutex_lock(&book->lock);
    while (page >= book->written + book->in_hand)
        pthread_cond_wait(&book->room, &book->lock);
    const bool is_wanted = !book->has_failed;
    pthread_mutex_unlock(&book->lock);

    GString *text = book->texts[slot] ? g_string_truncate(book->texts[slot], 0) : g_string_new(NULL);
    if (is_wanted)
        book->make(book->context, text, page * ITEMS_ON_PAGE,
                   MIN((page + 1) * ITEMS_ON_PAGE, book->item_count), worker);

    pthread_mutex_lock(&book->lock);
    book->texts[slot] = text;
    book->is_made[slot] = true;
    write_made_pages(book);
    pthread_mutex_unlock(&book->lock);
}

void pages_write(Output *output, unsigned jobs, size_t item_count, PageMaker *make, void *context)
{
    jobs = CLAMP(jobs, 1, MOST_PAGE_MAKERS);
    Book book = {output,
                 item_count,
                 (size_t)2 * jobs - 1,
                 make,
                 context,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .room = PTHREAD_COND_INITIALIZER};
    parallel_for(jobs, (item_count + ITEMS_ON_PAGE - 1) / ITEMS_ON_PAGE, make_page, &book);
    for (size_t slot = 0; slot < PAGES_IN_HAND; slot++)
        if (book.texts[slot])
            g_string_free(book.texts[slot], TRUE);
}

#include "io/pipeline/queue.h"
#include "kernels/base/numbers.h"
#include "tests/support/check.h"

enum { SIDES = 3, EACH = 20000 };

static struct gc_queue queue;
static char items[SIDES][EACH];
static _Atomic int seen[SIDES][EACH];

static void *push_all(void *row)
{
    for (int i = 0; i < EACH; i++)
        CHECK(gc_queue_push(&queue, (char *)row + i));
    return NULL;
}

static void *pop_all(void *unused)
{
    long latest[SIDES] = {-1, -1, -1};
    for (char *item; (item = gc_queue_pop(&queue)) != NULL;) {
        long row = (item - (char *)items) / EACH, column = (item - (char *)items) % EACH;
        CHECK(column > latest[row] && queue.count <= queue.capacity);
        latest[row] = column;
        seen[row][column]++;
    }
    return unused;
}

static void each_item_arrives_once_and_in_order(void)
{
    static const size_t capacities[] = {1, 7, GC_QUEUE_MAX_CAPACITY};
    for (size_t round = 0; round < GC_COUNT(capacities); round++) {
        pthread_t pushers[SIDES], poppers[SIDES];
        gc_queue_init(&queue, capacities[round]);
        for (int i = 0; i < SIDES; i++) {
            CHECK(pthread_create(&pushers[i], NULL, push_all, items[i]) == 0);
            CHECK(pthread_create(&poppers[i], NULL, pop_all, NULL) == 0);
        }
        for (int i = 0; i < SIDES; i++)
            pthread_join(pushers[i], NULL);
        gc_queue_close(&queue);
        for (int i = 0; i < SIDES; i++)
            pthread_join(poppers[i], NULL);
        for (int i = 0; i < SIDES * EACH; i++)
            CHECK(seen[i / EACH][i % EACH] == (int)round + 1);
    }
}

/* With one lock for both, either half of this would hang. */
static void a_push_and_a_pop_do_not_wait_for_each_other(void)
{
    gc_queue_init(&queue, 4);
    CHECK(gc_queue_push(&queue, items[0]));

    pthread_mutex_lock(&queue.pop.lock);
    CHECK(gc_queue_push(&queue, items[1]));
    pthread_mutex_unlock(&queue.pop.lock);

    static struct gc_queue other; /* on the same locks, the reverse order would alarm TSan */
    gc_queue_init(&other, 4);
    CHECK(gc_queue_push(&other, items[0]));
    pthread_mutex_lock(&other.push.lock);
    CHECK(gc_queue_pop(&other) == items[0]);
    pthread_mutex_unlock(&other.push.lock);
}

static void *push_one(void *item)
{
    return gc_queue_push(&queue, item) ? item : NULL;
}

static void closing_frees_a_pusher_and_keeps_what_is_queued(void)
{
    pthread_t pusher;
    void *pushed;

    gc_queue_init(&queue, 1);
    CHECK(gc_queue_push(&queue, items[0]));
    CHECK(pthread_create(&pusher, NULL, push_one, items[1]) == 0);
    gc_queue_close(&queue);
    CHECK(pthread_join(pusher, &pushed) == 0 && !pushed);
    CHECK(gc_queue_pop(&queue) == items[0]);
    CHECK(!gc_queue_pop(&queue));
}

int main(void)
{
    RUN(each_item_arrives_once_and_in_order);
    RUN(a_push_and_a_pop_do_not_wait_for_each_other);
    RUN(closing_frees_a_pusher_and_keeps_what_is_queued);
    return check_end();
}

#include "io/pipeline/queue.h"

void gc_queue_init(struct gc_queue *queue, size_t capacity)
{
    *queue = (struct gc_queue){
        .push = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0},
        .pop = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0},
        .capacity = capacity,
    };
}

/* Taking the lock means that a thread which has just seen the old count is waiting by now. */
static void wake(struct gc_queue_end *end)
{
    pthread_mutex_lock(&end->lock);
    pthread_cond_broadcast(&end->wake);
    pthread_mutex_unlock(&end->lock);
}

bool gc_queue_push(struct gc_queue *queue, void *item)
{
    struct gc_queue_end *end = &queue->push;
    bool was_empty = false;

    pthread_mutex_lock(&end->lock);
    while (!queue->closed && queue->count == queue->capacity)
        pthread_cond_wait(&end->wake, &end->lock);
    bool open = !queue->closed;
    if (open) {
        queue->items[end->next++ % queue->capacity] = item;
        was_empty = atomic_fetch_add(&queue->count, 1) == 0;
    }
    pthread_mutex_unlock(&end->lock);

    if (was_empty)
        wake(&queue->pop);
    return open;
}

void *gc_queue_pop(struct gc_queue *queue)
{
    struct gc_queue_end *end = &queue->pop;
    void *item = NULL;
    bool was_full = false;

    pthread_mutex_lock(&end->lock);
    while (!queue->closed && queue->count == 0)
        pthread_cond_wait(&end->wake, &end->lock);
    if (queue->count > 0) {
        item = queue->items[end->next++ % queue->capacity];
        was_full = atomic_fetch_sub(&queue->count, 1) == queue->capacity;
    }
    pthread_mutex_unlock(&end->lock);

    if (was_full)
        wake(&queue->push);
    return item;
}

void gc_queue_close(struct gc_queue *queue)
{
    pthread_mutex_lock(&queue->push.lock); /* no push may land after a popper has seen the close */
    queue->closed = true;
    pthread_mutex_unlock(&queue->push.lock);
    wake(&queue->push);
    wake(&queue->pop);
}

#include "kernels/gpu/verdicts.h"

#include "kernels/base/numbers.h"

enum { LEAST_ROOM = 512 }; /* one page */

static gc_status grow(struct gc_gpu *gpu, struct gc_verdicts *verdicts, size_t room)
{
    size_t size = room * sizeof *verdicts->host;

    gc_verdicts_release(gpu, verdicts);
    verdicts->host = gc_pinned_alloc(&gpu->pinner, size);
    gc_status status =
        verdicts->host ? gpu->driver->allocate(gpu, &verdicts->device, size) : gc_fail_memory();
    if (status == GC_OK)
        verdicts->room = room;
    return status;
}

gc_status gc_verdicts_reset(struct gc_gpu *gpu, struct gc_verdicts *verdicts, size_t count)
{
    gc_status status =
        count > verdicts->room ? grow(gpu, verdicts, gc_round_up(count, LEAST_ROOM)) : GC_OK;
    verdicts->count = status == GC_OK ? count : 0;
    verdicts->ticket = atomic_fetch_add(&gpu->next_ticket, 2) | 1; /* never 0, which is failure */
    return status;
}

gc_status gc_verdicts_fetch(struct gc_gpu *gpu, void *queue, struct gc_verdicts *verdicts)
{
    return gpu->driver->download(gpu, queue, verdicts->host, verdicts->device, 0,
                                 verdicts->count * sizeof *verdicts->host);
}

size_t gc_verdicts_passed(const struct gc_verdicts *verdicts)
{
    size_t passed = 0;
    while (passed < verdicts->count && verdicts->host[passed] == verdicts->ticket)
        passed++;
    return passed;
}

bool gc_verdicts_complete(const struct gc_verdicts *verdicts)
{
    for (size_t i = 0; i < verdicts->count; i++)
        if (verdicts->host[i] != verdicts->ticket && verdicts->host[i] != ~verdicts->ticket)
            return false;
    return true;
}

void gc_verdicts_release(struct gc_gpu *gpu, struct gc_verdicts *verdicts)
{
    if (verdicts->device)
        gpu->driver->release(gpu, verdicts->device);
    gc_pinned_free(verdicts->host);
    *verdicts = (struct gc_verdicts){0};
}

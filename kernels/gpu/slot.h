/* A slot is a queue with the buffers for one slice of a job. Idle ones are kept for reuse. */
#ifndef GC_SLOT_H
#define GC_SLOT_H

#include "kernels/gpu/verdicts.h"

struct gc_slot {
    void *queue;
    void *in, *out;  /* on the device */
    uint8_t *bounce; /* pinned; NULL until it is needed */
    void *scratch;   /* on the device; NULL until it is needed */
    size_t size, bounce_size, scratch_size;
    struct gc_verdicts verdicts;
    struct gc_slot *next;
};

/* A slot whose device buffers hold at least `size` bytes each. */
GC_CHECKED gc_status gc_slot_take(struct gc_gpu *gpu, struct gc_slot **slot, size_t size);

/* Gives the slot a bounce buffer of at least `size` bytes. */
GC_CHECKED gc_status gc_slot_reserve_bounce(struct gc_gpu *gpu, struct gc_slot *slot, size_t size);

GC_CHECKED gc_status gc_slot_reserve_scratch(struct gc_gpu *gpu, struct gc_slot *slot, size_t size);

/* Waits for the slot's queue, even after an `earlier` failure, which it then returns unchanged. */
GC_CHECKED gc_status gc_slot_wait(struct gc_gpu *gpu, struct gc_slot *slot, gc_status earlier);

/* Nothing may be queued on it. NULL is harmless. */
void gc_slot_give_back(struct gc_gpu *gpu, struct gc_slot *slot);

/* Zeros device memory, waits for that, and frees it. NULL is harmless. */
void gc_slot_wipe(struct gc_gpu *gpu, struct gc_slot *slot, void *memory, size_t size);

#endif

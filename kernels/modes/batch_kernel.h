/*
 * What an operation's kernel is written with, beside the dialect and the macros from GC_THREAD to
 * GC_TABLE_MEMORY of kernels.h. Its file defines one kernel:
 *
 *     GC_BATCH_KERNEL
 *     {
 *         GC_EACH_ITEM(item, 1) {
 *             ... GC_INPUT(COLUMN, item) ...
 *             GC_FINISH(item, true);
 *         }
 *     }
 *
 * GC_VARIANT comes from its row. GC_THREADS is the row's group size, or on OpenCL a smaller power
 * of two. The macros below work only in the kernel's own body.
 *
 * An item may lie in a caller's device memory, so a kernel touches no byte outside it, and zeros
 * the outputs of one that it rejects. It also wipes the secrets that it puts in local memory.
 */
#ifndef GC_BATCH_KERNEL_H
#define GC_BATCH_KERNEL_H

#include "kernels/modes/batch_launch.h"

#define GC_BATCH_KERNEL                                                     \
    GC_KERNEL(BATCH)                                                        \
    (GC_GLOBAL unsigned char *gc_out, GC_GLOBAL const unsigned char *gc_in, \
     GC_GLOBAL unsigned char *gc_scratch, GC_GLOBAL gc_u64 *gc_verdicts,    \
     struct gc_batch_launch gc_batch)

#define GC_ITEMS gc_batch.count
#define GC_TASK gc_batch.task
#define GC_PARAMETER(index) gc_batch.parameters[index]

/*
 * Loops over this thread's items, each of which has `threads` neighbouring threads. With barriers
 * in the body, that must be GC_THREADS, or else some threads would leave the loop before the rest.
 */
#define GC_EACH_ITEM(item, threads)                                                      \
    for (gc_u32 item = (GC_GROUP * GC_THREADS + GC_THREAD) / (threads); item < GC_ITEMS; \
         item += GC_GROUPS * GC_THREADS / (threads))

/* The same for parts. Each is part index % GC_PARTS of item index / GC_PARTS. */
#define GC_PARTS gc_batch.parts
#define GC_EACH_PART(index, threads)                                     \
    for (gc_u32 index = (GC_GROUP * GC_THREADS + GC_THREAD) / (threads); \
         index < GC_ITEMS * GC_PARTS; index += GC_GROUPS * GC_THREADS / (threads))

/* An item's bytes, as pointers to global memory, and how many there are. */
#define GC_INPUT(column, item) (gc_in + gc_item_start(gc_in, gc_batch.columns[column], item))
#define GC_OUTPUT(column, item) (gc_out + gc_item_start(gc_in, gc_batch.columns[column], item))
#define GC_SIZE(column, item) gc_item_size(gc_in, gc_batch.columns[column], item)

/* Global memory, aligned to 16. Scratch starts with any content, and lasts from step to step. */
#define GC_CONSTANTS gc_in
#define GC_ITEM_SCRATCH(item) (gc_scratch + (gc_u64)(item)*gc_batch.scratch_per_item)
#define GC_PART_SCRATCH(index) \
    (gc_scratch + gc_batch.part_scratch + (gc_u64)(index)*gc_batch.scratch_per_part)
#define GC_GROUP_SCRATCH \
    (gc_scratch + gc_batch.group_scratch + (gc_u64)GC_GROUP * gc_batch.scratch_per_group)

/* Never 0, and new for each slice, so no stale memory holds it. */
#define GC_TICKET gc_batch.ticket

/* One thread calls this for each item. An item left without it means that the device has failed. */
#define GC_FINISH(item, passed) (gc_verdicts[item] = (passed) ? GC_TICKET : ~GC_TICKET)

GC_DEVICE gc_u64 gc_item_start(GC_GLOBAL const unsigned char *in, struct gc_column_place column,
                               gc_u32 item)
{
    if (column.listed)
        return ((GC_GLOBAL const struct gc_item_place *)(in + column.start))[item].start;
    return column.start + (gc_u64)item * column.stride;
}

GC_DEVICE gc_u32 gc_item_size(GC_GLOBAL const unsigned char *in, struct gc_column_place column,
                              gc_u32 item)
{
    if (column.listed)
        return (gc_u32)((GC_GLOBAL const struct gc_item_place *)(in + column.start))[item].size;
    return column.size;
}

#endif

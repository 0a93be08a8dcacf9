/* What the host tells the kernel of a batch. Places are byte offsets into the kernel's buffers. */
#ifndef GC_BATCH_LAUNCH_H
#define GC_BATCH_LAUNCH_H

#include "kernels/ciphers/dialect.h"

#define GC_MAX_COLUMNS 8
#define GC_MAX_PARAMETERS 4

struct gc_item_place {
    gc_u64 start, size;
};

struct gc_column_place {
    gc_u64 start; /* of item 0; or, if `listed`, of a gc_item_place for each item, in the input */
    gc_u32 stride, size;
    gc_u32 listed, unused;
};

struct gc_batch_launch {
    struct gc_column_place columns[GC_MAX_COLUMNS];
    gc_u64 ticket; /* see gpu/verdicts.h */
    gc_u64 part_scratch, group_scratch;
    gc_u32 scratch_per_item, scratch_per_part, scratch_per_group;
    gc_u32 parameters[GC_MAX_PARAMETERS];
    gc_u32 count, parts, task;
};

#endif

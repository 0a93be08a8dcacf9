/*
 * An operation is what a batch does to each item. To add one:
 *
 * 1. Write its kernel in the dialect. modes/batch_kernel.h says what that sees, and
 *    hash/digest_kernel.h is a model.
 * 2. Define gc_operation_NAME, a struct gc_operation, in a file of kernels/operations/. digest.c is
 *    a model. Its columns' numbers go in a header that the kernel and the callers share.
 * 3. Add its row to catalogue/operations.h.
 *
 * It then runs on every back end and under "auto", is self-tested on each device before use, and is
 * measured by `gpucrypt speed`. batch_test runs its sample on every back end.
 */
#ifndef GC_OPERATION_H
#define GC_OPERATION_H

#include "kernels/base/simd_level.h"
#include "kernels/catalogue/module.h"
#include "kernels/job/batch.h"

enum { GC_MAX_STEPS = 5, GC_WHOLE_GROUP = -1, GC_PER_PART = -2, GC_GROUP_PER_PART = -3 };
enum { GC_MAX_GPU_ITEM = 1 << 30 }; /* bytes in one column of one item */

struct gc_column_type {
    const char *name; /* for messages; NULL ends the columns */
    size_t size;      /* that every item must have; 0 for any */
    bool output;
    bool secret;      /* every copy of it, and the scratch memory, is wiped after each launch */
    bool private_key; /* secret, and kept from a GPU unless the batch has keys_on_gpu */

    /* What the kernel needs of items that are on the device. Others are always aligned to 16. */
    unsigned alignment;

    /*
     * For an output of which only the start is used: a later column, of one uint32_t to an item,
     * in which the operation says how much. 0 for none.
     */
    int length_column;
};

/* One launch. Its kernel loops over the items, since it may get fewer groups than they fill. */
struct gc_step {
    const struct gc_module *module; /* &gc_module_NAME, from a row of catalogue/operations.h */
    int threads_per_item;           /* a power of two, or a negative constant above; 0 means 1 */
    unsigned items_per_thread;      /* that a thread should get, if it shares work among them */
    unsigned task;                  /* for GC_TASK, if the kernel serves several steps */
};

struct gc_engine;
struct gc_sample;

struct gc_operation {
    const char *name;    /* as `gpucrypt speed` takes it */
    const void *context; /* for the functions below, if several operations share them */
    struct gc_column_type columns[GC_MAX_COLUMNS];

    /* Refuses an item's sizes, or the parameters, before anything runs. It reads no data. Or NULL.
     */
    gc_status (*check)(const struct gc_batch *batch, size_t item);

    /*
     * The CPU's version, which calls gc_slice_finish() for each item. A rejected item is no
     * failure. Under fips=yes it must leave all cryptography to libcrypto.
     */
    gc_status (*run)(const struct gc_slice *slice, enum gc_simd level);
    unsigned bundle; /* how many items `run` does side by side; 0 means 1 */

    /* The GPU's version. The steps run in order, and the last calls GC_FINISH() for each item. */
    struct gc_step steps[GC_MAX_STEPS];
    size_t scratch_per_item, scratch_per_group; /* multiples of 16 */

    /*
     * If threads can share an item: about how many bytes each should get. A launch cuts all its
     * items into as many parts as the longest needs, for the steps with GC_PER_PART. If the first
     * step has GC_GROUP_PER_PART instead, parts are of exactly this size, and cover column 0.
     */
    size_t part_size, scratch_per_part;

    size_t slice_size; /* the most bytes of columns in one launch; 0 means 16 MiB */
    struct gc_bytes (*constants)(void); /* public tables, for GC_CONSTANTS; or NULL */

    /*
     * In place of steps, a sample and a row: gives a GPU its part as a batch of another operation.
     * Unless that is `taken`, the CPU's version runs. Or NULL.
     */
    gc_status (*delegate)(struct gc_engine *engine, const struct gc_batch *batch, bool *taken);

    /* Roughly the seconds that an item takes on one core, judged by sizes and parameters alone. */
    double (*cost)(const struct gc_batch *batch, size_t item);
    unsigned unsorted_classes; /* half octaves of cost within which sorting would not pay */
    unsigned gpu_cores; /* how many cores a busy GPU is worth, copies included; 0 bars "auto" */
    unsigned gpu_items; /* how many items keep it busy; fewer take just as long */

    /* Makes the batch for the self-test and for `gpucrypt speed`: see sample.h. */
    gc_status (*sample)(struct gc_sample *sample);
    unsigned test_items, speed_items; /* in those two; the CPU may be timed on fewer */
    const char *unit;                 /* of the sample's `amount`, such as "B"; NULL for items */
    bool rejects;                     /* then the self-test's sample must hold a forgery */

    /* Judges an item that passed, if a GPU's output may differ from the CPU's. Else NULL. */
    bool (*is_right)(const struct gc_batch *batch, size_t item);

    /*
     * Has is_right() judge all that a GPU makes, not only samples. A wrong item means that the
     * device has failed. Columns must be in host memory.
     */
    bool distrusts_gpu;
};

#define GC_OPERATION(name, ...) extern const struct gc_operation gc_operation_##name;
#define GC_SHARING(name) GC_OPERATION(name, 0)
#define GC_STEP(name, ...)
#include "kernels/catalogue/operations.h"
#undef GC_OPERATION
#undef GC_SHARING
#undef GC_STEP

static inline int gc_operation_columns(const struct gc_operation *operation)
{
    int count = 0;
    while (count < GC_MAX_COLUMNS && operation->columns[count].name)
        count++;
    return count;
}

/* The part of an item's output that the operation has filled. Its length must be on the host. */
struct gc_bytes gc_batch_result(const struct gc_batch *batch, int column, size_t item);

#endif

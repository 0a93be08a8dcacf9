#include "kernels/job/sample.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/base/numbers.h"

static uint8_t *fill(struct gc_sample *sample, int column, size_t size)
{
    uint64_t *words = calloc(size / sizeof *words + 1, sizeof *words);

    sample->batch.columns[column].data = words;
    sample->out_of_memory |= !words;
    if (sample->out_of_memory)
        return NULL;
    if (!sample->batch.operation->columns[column].output) {
        for (size_t i = 0; i <= size / sizeof *words; i++) {
            sample->seed = sample->seed * 6364136223846793005u + 1442695040888963407u;
            words[i] = sample->seed ^ sample->seed >> 32;
        }
    }
    return (uint8_t *)words;
}

uint8_t *gc_sample_column(struct gc_sample *sample, int column, size_t size)
{
    sample->batch.columns[column] = (struct gc_column){.size = size};
    return fill(sample, column, size * sample->batch.count);
}

uint8_t *gc_sample_shared(struct gc_sample *sample, int column, size_t size)
{
    sample->batch.columns[column] = (struct gc_column){.size = size, .shared = true};
    return fill(sample, column, size);
}

uint8_t *gc_sample_ragged(struct gc_sample *sample, int column, size_t (*size_of)(size_t item))
{
    size_t count = sample->batch.count;
    uint64_t *offsets = calloc(count + 1, sizeof *offsets);

    sample->out_of_memory |= !offsets;
    if (!offsets)
        return NULL;
    for (size_t i = 0; i < count; i++)
        offsets[i + 1] = offsets[i] + size_of(i);
    sample->batch.columns[column] = (struct gc_column){.size = offsets[count], .offsets = offsets};
    return fill(sample, column, offsets[count]);
}

gc_status gc_sample_make(struct gc_sample *sample, const struct gc_operation *operation,
                         size_t count, bool for_speed)
{
    *sample = (struct gc_sample){
        .batch = {operation, count, calloc(count, sizeof(bool)), .keys_on_gpu = true},
        .for_speed = for_speed,
        .amount = (double)count,
    };
    gc_status status = sample->batch.passed ? operation->sample(sample) : gc_fail_memory();
    if (sample->out_of_memory)
        return gc_fail_memory();
    return status == GC_OK ? gc_batch_check(&sample->batch) : status;
}

static bool agree(const struct gc_batch *batch, const struct gc_batch *known, size_t item)
{
    const struct gc_operation *operation = batch->operation;

    if (batch->passed[item] != known->passed[item])
        return false;
    if (batch->passed[item] && operation->is_right)
        return operation->is_right(batch, item);
    for (int c = 0; batch->passed[item] && c < GC_MAX_COLUMNS; c++) {
        struct gc_bytes got = gc_batch_result(batch, c, item);
        struct gc_bytes wanted = gc_batch_result(known, c, item);
        if (operation->columns[c].output &&
            (got.size != wanted.size || memcmp(got.data, wanted.data, got.size) != 0))
            return false;
    }
    return true;
}

/* `known` is the sample's batch with outputs of its own. */
static gc_status compare(const struct gc_sample *sample, const struct gc_slice *known,
                         const struct gc_device *device, struct gc_device *cpu)
{
    const struct gc_operation *operation = sample->batch.operation;
    size_t passed = 0;

    gc_status status = cpu->backend->run_slice(cpu, known);
    for (size_t i = 0; status == GC_OK && i < known->count; i++) {
        passed += known->batch->passed[known->order[i]];
        if (!agree(&sample->batch, known->batch, known->order[i]))
            status = gc_fail(GC_ERR_DEVICE, "%s %s for %s", device->name,
                             sample->for_speed ? "gave a wrong result" : "failed its self-test",
                             operation->name);
    }
    bool wants_forgery = operation->rejects && !sample->for_speed;
    if (status == GC_OK && (passed == 0 || (passed < known->count) != wants_forgery))
        return gc_fail(GC_ERR_DEVICE, "%zu of %zu items pass in the sample for %s", passed,
                       known->count, operation->name);
    return status;
}

gc_status gc_sample_verify(const struct gc_sample *sample, const struct gc_device *device,
                           struct gc_device *cpu, size_t stride)
{
    struct gc_batch known = sample->batch;
    size_t count = gc_units(known.count, stride), *order = calloc(count, sizeof *order);
    void *outputs[GC_MAX_COLUMNS] = {0};

    known.passed = calloc(known.count, sizeof *known.passed);
    bool allocated = order && known.passed;
    for (int c = 0; c < GC_MAX_COLUMNS; c++) {
        struct gc_column *column = &known.columns[c];
        if (known.operation->columns[c].output) {
            column->data = outputs[c] = calloc(column->offsets ? 1 : known.count, column->size + 1);
            allocated &= outputs[c] != NULL;
        }
    }
    for (size_t i = 0; allocated && i < count; i++)
        order[i] = i * stride;

    gc_status status =
        allocated ? compare(sample, &(struct gc_slice){&known, order, 0, count}, device, cpu)
                  : gc_fail_memory();
    for (int c = 0; c < GC_MAX_COLUMNS; c++)
        free(outputs[c]);
    free(known.passed);
    free(order);
    return status;
}

void gc_sample_release(struct gc_sample *sample)
{
    for (int c = 0; c < GC_MAX_COLUMNS; c++) {
        free((void *)sample->batch.columns[c].data);
        free((void *)sample->batch.columns[c].offsets);
    }
    EVP_PKEY_free(sample->batch.key);
    free(sample->batch.passed);
    *sample = (struct gc_sample){0};
}

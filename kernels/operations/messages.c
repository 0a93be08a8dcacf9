#include "kernels/operations/messages.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "kernels/cpu/run.h"
#include "kernels/job/sample.h"
#include "kernels/operations/message_steps.h"

enum { SPEED_SIZE = 4096, TEST_ITEMS = 80, LONG_TEST_SIZE = 3 * GC_MESSAGE_PART_SIZE + 16 };

/* The context of an operation. */
struct method {
    const char *cipher;
    enum gc_direction direction;
    size_t unit;     /* of which every message is a multiple */
    double per_byte; /* seconds on one core */
};

static const struct method *method_of(const struct gc_batch *batch)
{
    return batch->operation->context;
}

static gc_status check(const struct gc_batch *batch, size_t item)
{
    size_t unit = method_of(batch)->unit;

    if (gc_batch_bytes(batch, GC_MESSAGE_INPUT, item).size % unit != 0)
        return gc_fail(GC_ERR_LENGTH, "item %zu is not a whole number of %zu-byte blocks", item,
                       unit);
    return gc_message_check_output(batch, item);
}

static gc_status run(const struct gc_slice *slice, enum gc_simd level)
{
    const struct method *method = method_of(slice->batch);
    const struct gc_cipher *cipher;

    gc_status status = gc_cipher_find(&cipher, method->cipher);
    for (size_t i = 0; status == GC_OK && i < slice->count; i++) {
        struct gc_bytes in = gc_slice_bytes(slice, GC_MESSAGE_INPUT, i);
        struct gc_job job = {.last = true,
                             .in = in.data,
                             .in_size = in.size,
                             .out = gc_slice_bytes(slice, GC_MESSAGE_OUTPUT, i).data};

        status = gc_key_create(&job.key, cipher, method->direction,
                               gc_slice_bytes(slice, GC_MESSAGE_KEY, i).data,
                               gc_slice_bytes(slice, GC_MESSAGE_IV, i).data);
        if (status == GC_OK)
            status = gc_cpu_run(&job, level);
        gc_key_destroy(job.key);
        gc_slice_finish(slice, i, status == GC_OK);
    }
    return status;
}

static double cost(const struct gc_batch *batch, size_t item)
{
    size_t size = gc_batch_bytes(batch, GC_MESSAGE_INPUT, item).size;
    return method_of(batch)->per_byte * (double)(size + GC_MESSAGE_PART_SIZE);
}

static size_t any_size(size_t item)
{
    return item == 1 ? LONG_TEST_SIZE : item;
}

static size_t whole_blocks(size_t item)
{
    return item == 1 ? LONG_TEST_SIZE : 16 * item;
}

static gc_status make_sample(struct gc_sample *sample)
{
    const struct gc_column_type *types = sample->batch.operation->columns;

    gc_sample_column(sample, GC_MESSAGE_KEY, types[GC_MESSAGE_KEY].size);
    gc_sample_column(sample, GC_MESSAGE_IV, types[GC_MESSAGE_IV].size);
    for (int c = GC_MESSAGE_INPUT; c <= GC_MESSAGE_OUTPUT; c++) {
        if (sample->for_speed)
            gc_sample_column(sample, c, SPEED_SIZE);
        else
            gc_sample_ragged(sample, c,
                             method_of(&sample->batch)->unit > 1 ? whole_blocks : any_size);
    }
    sample->amount *= SPEED_SIZE;
    return GC_OK;
}

/* Every other cipher's operation begins as a copy of this one. "auto" keeps them on the CPU. */
const struct gc_operation gc_operation_aes_messages = {
    .name = "aes-256-cbc-batch",
    .context = &(const struct method){"aes-256-cbc", GC_ENCRYPT, 16, 1e-9},
    .columns = {[GC_MESSAGE_KEY] = {"key", 32, .secret = true},
                [GC_MESSAGE_IV] = {"IV", .size = 16},
                [GC_MESSAGE_INPUT] = {"input", .secret = true},
                [GC_MESSAGE_OUTPUT] = {"output", .output = true, .secret = true}},
    .check = check,
    .run = run,
    .steps = {{&gc_module_aes_messages, .task = GC_TASK_EXPAND},
              {&gc_module_aes_messages, GC_PER_PART, .task = GC_TASK_CBC_ENCRYPT}},
    .scratch_per_item = GC_MESSAGE_SCRATCH(GC_AES_KEY_ROOM),
    .constants = gc_aes_tables,
    .cost = cost,
    .sample = make_sample,
    .test_items = TEST_ITEMS,
    .speed_items = 135168,
    .unit = "B",
};

static const struct family {
    const struct gc_module *module;
    struct gc_bytes (*tables)(void);
    size_t key_room;
    double per_byte;
} families[GC_PRIMITIVE_COUNT] = {
    [GC_PRIMITIVE_aes] = {&gc_module_aes_messages, gc_aes_tables, GC_AES_KEY_ROOM, 1e-9},
    [GC_PRIMITIVE_camellia] = {&gc_module_camellia_messages, gc_camellia_tables, 88, 6e-9},
    [GC_PRIMITIVE_des] = {&gc_module_des_messages, gc_des_tables, 100, 30e-9},
    [GC_PRIMITIVE_serpent] = {&gc_module_serpent_messages, NULL, 140, 10e-9},
    [GC_PRIMITIVE_chacha20] = {&gc_module_chacha20_messages, NULL, GC_CHACHA20_KEY_ROOM, 0.5e-9},
};

static enum gc_message_task task_of(enum gc_mode mode, bool encrypt)
{
    switch (mode) {
    case GC_MODE_ECB:
        return encrypt ? GC_TASK_ECB_ENCRYPT : GC_TASK_ECB_DECRYPT;
    case GC_MODE_CBC:
        return encrypt ? GC_TASK_CBC_ENCRYPT : GC_TASK_CBC_DECRYPT;
    case GC_MODE_CFB:
        return encrypt ? GC_TASK_CFB_ENCRYPT : GC_TASK_CFB_DECRYPT;
    case GC_MODE_OFB:
        return GC_TASK_OFB;
    default:
        return GC_TASK_COUNTER;
    }
}

/* The operations made so far. A device tests each one, and knows it again by its address. */
static struct made {
    struct gc_operation operation;
    struct method method;
    struct made *next;
} * _Atomic all_made;

static void make(struct made *made, const struct gc_cipher *cipher, enum gc_direction direction)
{
    const struct family *family = &families[cipher->primitive->id];
    struct gc_operation *operation = &made->operation;
    bool encrypt = direction == GC_ENCRYPT, pads = gc_cipher_pads(cipher);

    made->method =
        (struct method){cipher->name, direction, pads ? cipher->block_size : 1, family->per_byte};
    *operation = gc_operation_aes_messages;
    operation->name = cipher->name;
    operation->context = &made->method;
    operation->columns[GC_MESSAGE_KEY].size = cipher->key_size;
    operation->columns[GC_MESSAGE_IV].size = cipher->iv_size;
    operation->steps[0].module = operation->steps[1].module = family->module;
    operation->steps[0].task = pads && !encrypt ? GC_TASK_EXPAND_INVERSE : GC_TASK_EXPAND;
    operation->steps[1].task = task_of(cipher->mode, encrypt);
    operation->scratch_per_item = GC_MESSAGE_SCRATCH(family->key_room);
    operation->constants = family->tables;
    if (gc_kernel_for(cipher, direction) != GC_NO_KERNEL) /* the mode is parallel */
        operation->part_size = GC_MESSAGE_PART_SIZE;
}

gc_status gc_messages_operation(const struct gc_operation **operation,
                                const struct gc_cipher *cipher, enum gc_direction direction)
{
    if (!cipher->primitive || cipher->aead || !families[cipher->primitive->id].module)
        return gc_fail(GC_ERR_UNSUPPORTED, "%s has no kernel for many keys", cipher->name);

    struct made *made = all_made;
    while (made && (made->method.cipher != cipher->name || made->method.direction != direction))
        made = made->next;
    if (!made) { /* two threads may each add the same one, which does no harm */
        if (!(made = malloc(sizeof *made)))
            return gc_fail_memory();
        make(made, cipher, direction);
        made->next = all_made;
        while (!atomic_compare_exchange_weak(&all_made, &made->next, made))
            continue;
    }
    *operation = &made->operation;
    return GC_OK;
}

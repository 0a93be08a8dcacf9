#include "kernels/operations/message_steps.h"

#include <pthread.h>
#include <string.h>

#include "kernels/catalogue/primitive.h"
#include "kernels/messages/columns.h"

static struct both_ways {
    gc_u32 entries[2][4][256];
} aes, camellia, des;

/* These ciphers have the same tables under every key. */
static void copy_tables(struct both_ways *tables, const struct gc_primitive *primitive)
{
    static const uint8_t any_key[16];

    for (int inverse = 0; inverse < 2; inverse++) {
        struct gc_schedule schedule = {0};
        primitive->expand(&schedule, any_key, sizeof any_key, inverse);
        memcpy(tables->entries[inverse], schedule.tables, sizeof schedule.tables);
    }
}

static void make_tables(void)
{
    copy_tables(&aes, &gc_primitive_aes);
    copy_tables(&camellia, &gc_primitive_camellia);
    copy_tables(&des, &gc_primitive_des);
}

static struct gc_bytes when_made(struct both_ways *tables)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, make_tables);
    return (struct gc_bytes){(uint8_t *)tables, sizeof *tables};
}

struct gc_bytes gc_aes_tables(void)
{
    return when_made(&aes);
}

struct gc_bytes gc_camellia_tables(void)
{
    return when_made(&camellia);
}

struct gc_bytes gc_des_tables(void)
{
    return when_made(&des);
}

gc_status gc_message_check_output(const struct gc_batch *batch, size_t item)
{
    const struct gc_column_type *types = batch->operation->columns;
    size_t in = gc_column_size(&batch->columns[GC_MESSAGE_INPUT], item);
    size_t out = gc_column_size(&batch->columns[GC_MESSAGE_OUTPUT], item);

    if (in == out)
        return GC_OK;
    return gc_fail(GC_ERR_ARGUMENT, "the %s of item %zu has %zu bytes, but its %s has %zu",
                   types[GC_MESSAGE_OUTPUT].name, item, out, types[GC_MESSAGE_INPUT].name, in);
}

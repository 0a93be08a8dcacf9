/*
 * A file's preparation starts as random bytes. That makes its file key, nonce and ephemeral keys,
 * and the batches fill in the rest: their columns point into the preparations.
 */
#include "io/format/age/ahead.h"

#include <stdlib.h>
#include <string.h>

#include "io/format/age/scheme.h"
#include "kernels/engine/engine.h"
#include "kernels/pubkey/curve_columns.h"
#include "kernels/rsa/schemes.h"

enum { COLUMNS = 3 };

struct sealing {
    const struct gc_preparations *many;
    size_t curve_count;                 /* of the recipients */
    uint8_t (*points)[GC_AGE_KEY_SIZE]; /* the base point, then one for each of those */
    size_t *agreements;                 /* where each one's part lies in a preparation */

    /* The items of the batch that is being built. */
    size_t count;
    uint32_t *offsets[COLUMNS], *sizes[COLUMNS];
    bool *passed;
};

size_t gc_age_sealing_size(const struct gc_age_key *recipients)
{
    size_t size = 0;

    for (const struct gc_age_key *key = recipients; key; key = key->next)
        size += gc_age_part_size(key);
    return size > 0 ? GC_AGE_FRESH_SIZE + size : 0;
}

static void place(struct sealing *sealing, int column, size_t offset, size_t size)
{
    sealing->offsets[column][sealing->count] = (uint32_t)offset;
    sealing->sizes[column][sealing->count] = (uint32_t)size;
}

/* The empty batch that announces the others must have no offsets. */
static struct gc_column column_of(const struct sealing *sealing, int column, const void *data,
                                  size_t size)
{
    if (sealing->count == 0)
        return (struct gc_column){0};
    return (struct gc_column){data, size, sealing->offsets[column], sealing->sizes[column],
                              .narrow = true};
}

/* No item should be rejected: recipients of low order were refused when they were read. */
static gc_status run_batch(struct sealing *sealing, struct gc_batch *batch)
{
    batch->count = sealing->count;
    batch->passed = sealing->passed;
    sealing->count = 0;

    gc_status status = gc_engine_run_batch(sealing->many->engine, batch);
    return status == GC_ERR_AUTH ? gc_fail(GC_ERR_DEVICE, "the device failed: %s", gc_failure())
                                 : status;
}

static gc_status encrypt_file_keys(struct sealing *sealing, const struct gc_age_key *recipient,
                                   size_t part)
{
    const struct gc_preparations *many = sealing->many;
    struct gc_batch batch = gc_age_ssh_rsa_batch(&gc_operation_rsa_encrypt, recipient);
    size_t size = many->count * many->stride;

    for (size_t start = 0; start < size; start += many->stride, sealing->count++) {
        place(sealing, GC_RSA_MESSAGE, start, GC_AGE_FILE_KEY_SIZE);
        place(sealing, GC_RSA_NUMBER, start + part, gc_age_part_size(recipient));
    }
    batch.columns[GC_RSA_MESSAGE] = column_of(sealing, GC_RSA_MESSAGE, many->first, size);
    batch.columns[GC_RSA_NUMBER] = column_of(sealing, GC_RSA_NUMBER, many->first, size);
    batch.more = many->more;
    return run_batch(sealing, &batch);
}

/* Scalars commute, so a tweak is applied once to the point, in place of once to each secret. */
static gc_status note_point(struct sealing *sealing, const struct gc_age_key *recipient,
                            size_t part)
{
    uint8_t *point = sealing->points[1 + sealing->curve_count];

    sealing->agreements[sealing->curve_count++] = part;
    memcpy(point, recipient->point, GC_AGE_KEY_SIZE);
    return recipient->tweaked ? gc_age_multiply(point, recipient->tweak, point) : GC_OK;
}

static void add_product(struct sealing *sealing, size_t agreement, size_t point, size_t field)
{
    place(sealing, GC_X25519_SCALAR, agreement + offsetof(struct gc_age_agreement, ephemeral),
          GC_AGE_KEY_SIZE);
    place(sealing, GC_X25519_POINT, point * GC_AGE_KEY_SIZE, GC_AGE_KEY_SIZE);
    place(sealing, GC_X25519_PRODUCT, agreement + field, GC_AGE_KEY_SIZE);
    sealing->count++;
}

static gc_status agree(struct sealing *sealing)
{
    const struct gc_preparations *many = sealing->many;
    size_t size = many->count * many->stride;

    for (size_t start = 0; start < size; start += many->stride)
        for (size_t i = 0; i < sealing->curve_count; i++) {
            size_t agreement = start + sealing->agreements[i];
            add_product(sealing, agreement, 0, offsetof(struct gc_age_agreement, share));
            add_product(sealing, agreement, 1 + i, offsetof(struct gc_age_agreement, secret));
        }
    struct gc_batch batch = {
        &gc_operation_x25519,
        .columns = {[GC_X25519_SCALAR] = column_of(sealing, GC_X25519_SCALAR, many->first, size),
                    [GC_X25519_POINT] = column_of(sealing, GC_X25519_POINT, sealing->points,
                                                  (1 + sealing->curve_count) * GC_AGE_KEY_SIZE),
                    [GC_X25519_PRODUCT] = column_of(sealing, GC_X25519_PRODUCT, many->first, size)},
        .keys_on_gpu = true, /* each serves once, and is then wiped */
        .more = 2 * sealing->curve_count * many->more,
    };
    return run_batch(sealing, &batch);
}

static gc_status fill(struct sealing *sealing, const struct gc_age_key *recipients)
{
    const struct gc_preparations *many = sealing->many;
    size_t size = gc_age_sealing_size(recipients), part = GC_AGE_FRESH_SIZE;
    gc_status status = GC_OK;

    for (size_t i = 0; status == GC_OK && i < many->count; i++)
        status = gc_age_random(many->first + i * many->stride, size);
    memcpy(sealing->points[0], gc_age_base_point, GC_AGE_KEY_SIZE);
    for (const struct gc_age_key *key = recipients; key && status == GC_OK; key = key->next) {
        if (key->rsa)
            status = encrypt_file_keys(sealing, key, part);
        else if (gc_age_key_agrees(key))
            status = note_point(sealing, key, part);
        part += gc_age_part_size(key);
    }
    return status == GC_OK && sealing->curve_count > 0 ? agree(sealing) : status;
}

gc_status gc_age_prepare_sealing(const struct gc_preparations *many,
                                 const struct gc_age_key *recipients)
{
    size_t key_count = 1;

    for (const struct gc_age_key *key = recipients->next; key; key = key->next)
        key_count++;

    size_t most = 2 * key_count * many->count + 1;
    uint32_t *numbers = calloc(most, sizeof *numbers * 2 * COLUMNS);
    struct sealing sealing = {.many = many,
                              .points = calloc(1 + key_count, GC_AGE_KEY_SIZE),
                              .agreements = calloc(key_count, sizeof(size_t)),
                              .passed = calloc(most, sizeof(bool))};

    for (size_t c = 0; numbers && c < COLUMNS; c++) {
        sealing.offsets[c] = numbers + 2 * c * most;
        sealing.sizes[c] = sealing.offsets[c] + most;
    }
    gc_status status = numbers && sealing.points && sealing.agreements && sealing.passed
                           ? fill(&sealing, recipients)
                           : gc_fail_memory();
    free(sealing.passed);
    free(sealing.agreements);
    free(sealing.points);
    free(numbers);
    return status;
}

/*
 * An SSH stanza names its key, so it takes one attempt. An X25519 stanza does not: each round is a
 * batch that tries one identity on the next stanza of every file that is still closed. Whatever is
 * unusual ends a trial without a result, and the file is then opened, or refused, on its own.
 */
#include "io/format/age/ahead.h"

#include <stdlib.h>
#include <string.h>

#include "io/format/age/scheme.h"
#include "kernels/base/numbers.h"
#include "kernels/engine/engine.h"
#include "kernels/pubkey/curve_columns.h"
#include "kernels/rsa/schemes.h"
#include "pinned/secret.h"

enum { MOST_STANZAS = 12, MOST_RSA_SIZE = 512, FILES_PER_STEP = 64 };

struct curve_stanza {
    uint8_t share[GC_AGE_KEY_SIZE], body[GC_AGE_WRAPPED_SIZE];
};

struct gc_age_trial {
    const struct gc_age_key *identity; /* to try next; NULL once the trial is over */
    uint8_t count, next;               /* of the stanzas */
    bool opened;
    uint8_t file_key[GC_AGE_FILE_KEY_SIZE];
    union {
        struct curve_stanza stanzas[MOST_STANZAS];
        uint8_t rsa_body[MOST_RSA_SIZE];
    };
};

static bool is_batched(const struct gc_age_key *key)
{
    return gc_age_key_agrees(key) || (key->rsa && gc_age_ssh_rsa_size(key) <= MOST_RSA_SIZE);
}

static const struct gc_age_key *first_batched(const struct gc_age_key *keys)
{
    while (keys && !is_batched(keys))
        keys = keys->next;
    return keys;
}

static const struct gc_age_key *first_untagged(const struct gc_age_key *keys)
{
    while (keys && keys->scheme != &gc_age_x25519)
        keys = keys->next;
    return keys;
}

size_t gc_age_trial_size(const struct gc_age_keyring *identities)
{
    bool gains =
        first_batched(gc_age_keyring_keys(identities)) || gc_age_keyring_has_locked(identities);
    return gains ? sizeof(struct gc_age_trial) : 0;
}

const uint8_t *gc_age_trial_result(const struct gc_age_trial *trial)
{
    return trial && trial->opened ? trial->file_key : NULL;
}

/* Choosing the stanzas */

static bool copy_stanza(struct gc_age_trial *trial, const struct gc_age_stanza *stanza,
                        const struct gc_age_key *identity)
{
    struct curve_stanza *copy = &trial->stanzas[trial->count];

    if (identity->rsa ? stanza->body_size != gc_age_ssh_rsa_size(identity)
                      : gc_age_x25519_parse(copy->share, stanza) != GC_OK)
        return false;
    memcpy(identity->rsa ? trial->rsa_body : copy->body, stanza->body, stanza->body_size);
    return true;
}

/* Takes those that may be for this identity. They have passed gc_age_check(). */
static void take_stanzas(struct gc_age_trial *trial, const struct gc_age_header *header,
                         const struct gc_age_key *identity)
{
    size_t most = *identity->tag ? 1 : MOST_STANZAS;

    for (size_t i = 0; i < header->stanza_count && trial->count < most; i++) {
        const struct gc_age_stanza *stanza = &header->stanzas[i];

        if (strcmp(stanza->type, identity->scheme->type) != 0 ||
            (*identity->tag && strcmp(stanza->arguments[0], identity->tag) != 0))
            continue;
        if (!copy_stanza(trial, stanza, identity))
            return;
        trial->identity = identity;
        trial->count++;
    }
}

struct choice {
    struct gc_age_trial *trial;
    const struct gc_age_header *header;
};

/* Locked identities come next only if none of these could open the file. */
static gc_status choose(void *context, const struct gc_age_key *keys, bool *done)
{
    struct gc_age_trial *trial = ((struct choice *)context)->trial;
    const struct gc_age_header *header = ((struct choice *)context)->header;
    gc_status status = GC_OK;

    for (const struct gc_age_key *key = keys; key && status == GC_OK; key = key->next) {
        *done |= !is_batched(key);
        if (is_batched(key))
            status = gc_age_check(header, key->scheme);
    }
    if (status != GC_OK)
        return status;
    for (const struct gc_age_key *key = keys; key && !trial->identity; key = key->next)
        if (is_batched(key) && *key->tag)
            take_stanzas(trial, header, key);
    if (!trial->identity && first_untagged(keys))
        take_stanzas(trial, header, first_untagged(keys));
    *done |= trial->identity != NULL;
    return GC_OK;
}

void gc_age_trial_begin(struct gc_age_trial *trial, const struct gc_age_header *header,
                        struct gc_age_keyring *identities)
{
    if (gc_age_header_has_passphrase(header) ||
        gc_age_keyring_walk_for(identities, header, choose, &(struct choice){trial, header}) !=
            GC_OK)
        trial->identity = NULL;
}

/* Rounds */

struct round {
    const struct gc_preparations *many;
    bool keys_on_gpu;
    const struct gc_age_key *identity;
    size_t count;
    struct gc_age_trial **trials;
    bool *passed;
    uint8_t (*points)[GC_AGE_KEY_SIZE], (*secrets)[GC_AGE_KEY_SIZE];
    uint32_t *offsets, *sizes, *lengths; /* for RSA */
};

/* Takes the files whose trial has come to the same identity as the first that is not over. */
static bool gather(struct round *round)
{
    round->count = 0;
    for (size_t i = 0; i < round->many->count; i++) {
        struct gc_age_trial *trial = (void *)(round->many->first + i * round->many->stride);

        if (round->count == 0)
            round->identity = trial->identity;
        if (trial->identity && trial->identity == round->identity)
            round->trials[round->count++] = trial;
    }
    return round->count > 0;
}

/* `passed` tells which items were rejected. */
static gc_status run_batch(const struct round *round, struct gc_batch *batch)
{
    batch->count = round->count;
    batch->passed = round->passed;
    batch->keys_on_gpu = round->keys_on_gpu;
    batch->more = round->many->more;

    gc_status status = gc_engine_run_batch(round->many->engine, batch);
    return status == GC_ERR_AUTH ? GC_OK : status;
}

static gc_status try_rsa(struct round *round)
{
    const struct gc_preparations *many = round->many;
    struct gc_batch batch = gc_age_ssh_rsa_batch(&gc_operation_rsa_decrypt, round->identity);
    uint8_t(*file_keys)[GC_AGE_KEY_SIZE] = round->secrets;
    uint32_t size = (uint32_t)gc_age_ssh_rsa_size(round->identity);

    for (size_t i = 0; i < round->count; i++) {
        round->offsets[i] = (uint32_t)(round->trials[i]->rsa_body - many->first);
        round->sizes[i] = size;
    }
    batch.columns[GC_RSA_NUMBER] = (struct gc_column){many->first, many->count * many->stride,
                                                      round->offsets, round->sizes, .narrow = true};
    batch.columns[GC_RSA_MESSAGE] =
        (struct gc_column){.data = file_keys, .size = sizeof *file_keys};
    batch.columns[GC_RSA_LENGTH] =
        (struct gc_column){.data = round->lengths, .size = sizeof(uint32_t)};

    gc_status status = run_batch(round, &batch);
    for (size_t i = 0; status == GC_OK && i < round->count; i++) {
        struct gc_age_trial *trial = round->trials[i];

        trial->identity = NULL;
        trial->opened = round->passed[i] && round->lengths[i] == GC_AGE_FILE_KEY_SIZE;
        memcpy(trial->file_key, file_keys[i], GC_AGE_FILE_KEY_SIZE);
    }
    return status;
}

/* A point of low order leaves a product of zero, which is of low order too. */
static gc_status multiply(const struct round *round, const uint8_t *scalar)
{
    struct gc_batch batch = {
        &gc_operation_x25519,
        .columns = {[GC_X25519_SCALAR] = {scalar, GC_AGE_KEY_SIZE, .shared = true},
                    [GC_X25519_POINT] = {.data = round->points, .size = GC_AGE_KEY_SIZE},
                    [GC_X25519_PRODUCT] = {.data = round->secrets, .size = GC_AGE_KEY_SIZE}},
    };
    return run_batch(round, &batch);
}

static void advance(struct gc_age_trial *trial)
{
    if (++trial->next < trial->count)
        return;
    trial->next = 0;
    trial->identity = *trial->identity->tag ? NULL : first_untagged(trial->identity->next);
}

static gc_status unwrap_step(void *context, uint64_t step)
{
    const struct round *round = context;
    size_t end = gc_min((step + 1) * FILES_PER_STEP, round->count);

    for (size_t i = step * FILES_PER_STEP; i < end; i++) {
        struct gc_age_trial *trial = round->trials[i];
        const struct curve_stanza *stanza = &trial->stanzas[trial->next];

        gc_status status = round->passed[i]
                               ? gc_age_x25519_open(trial->file_key, stanza->body, stanza->share,
                                                    round->secrets[i], round->identity)
                               : GC_ERR_FORMAT;
        trial->opened = status == GC_OK;
        if (status == GC_ERR_NO_KEY)
            advance(trial);
        else
            trial->identity = NULL;
    }
    return GC_OK;
}

static gc_status try_curve(struct round *round)
{
    const struct gc_age_key *identity = round->identity;

    for (size_t i = 0; i < round->count; i++)
        memcpy(round->points[i], round->trials[i]->stanzas[round->trials[i]->next].share,
               GC_AGE_KEY_SIZE);
    gc_status status = identity->tweaked ? multiply(round, identity->tweak) : GC_OK;
    if (identity->tweaked && round->count > 0)
        memcpy(round->points, round->secrets, round->count * GC_AGE_KEY_SIZE);
    if (status == GC_OK)
        status = multiply(round, identity->scalar);
    if (status != GC_OK)
        return status;
    return gc_workers_spread(gc_engine_workers(round->many->engine),
                             gc_units(round->count, FILES_PER_STEP), unwrap_step, round);
}

static gc_status play(struct round *round)
{
    return round->identity->rsa ? try_rsa(round) : try_curve(round);
}

gc_status gc_age_try_many(const struct gc_preparations *many, const struct gc_age_params *params)
{
    struct round round = {many, params->keys_on_gpu,
                          .identity = first_batched(gc_age_keyring_keys(params->keyring))};

    if (many->count == 0)
        return round.identity ? play(&round) : GC_OK;
    round.trials = calloc(many->count, sizeof(struct gc_age_trial *));
    round.passed = calloc(many->count, sizeof *round.passed);
    round.points = calloc(many->count, sizeof *round.points);
    round.secrets = gc_secret_alloc(many->count * sizeof *round.secrets);
    round.offsets = calloc(3 * many->count, sizeof *round.offsets);

    gc_status status = GC_OK;
    if (round.trials && round.passed && round.points && round.secrets && round.offsets) {
        round.sizes = round.offsets + many->count;
        round.lengths = round.sizes + many->count;
    } else {
        status = gc_fail_memory();
    }
    while (status == GC_OK && gather(&round))
        status = play(&round);
    free(round.offsets);
    gc_secret_free(round.secrets);
    free(round.points);
    free(round.passed);
    free(round.trials);
    return status;
}

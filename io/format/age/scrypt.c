/* Passphrases. A stanza holds a salt, the cost, and the file key wrapped by scrypt's result. */
#include "io/format/age/scheme.h"

#include <inttypes.h>
#include <openssl/evp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "io/filter/base64/base64.h"
#include "pinned/secret.h"

#define LABEL GC_AGE_LABEL("scrypt")

enum { SALT_SIZE = 16, LABEL_SIZE = sizeof LABEL - 1, BLOCK_FACTOR = 8, PARALLELISM = 1 };

struct parameters {
    uint8_t salt[SALT_SIZE];
    unsigned long cost;
};

/* Limits the memory that all threads' scrypt calls use together. */
static pthread_mutex_t budget_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t budget_freed = PTHREAD_COND_INITIALIZER;
static uint64_t kib_in_use;

/* A child has none of the threads that held the lock or the memory. */
static void reset_budget(void)
{
    budget_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    budget_freed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    kib_in_use = 0;
}

__attribute__((constructor)) static void handle_fork(void)
{
    (void)pthread_atfork(NULL, NULL, reset_budget);
}

static void borrow_memory(uint64_t kib)
{
    pthread_mutex_lock(&budget_lock);
    while (kib_in_use > 0 && kib_in_use + kib > GC_AGE_SCRYPT_BUDGET_KIB)
        pthread_cond_wait(&budget_freed, &budget_lock);
    kib_in_use += kib;
    pthread_mutex_unlock(&budget_lock);
}

static void return_memory(uint64_t kib)
{
    pthread_mutex_lock(&budget_lock);
    kib_in_use -= kib;
    pthread_cond_broadcast(&budget_freed);
    pthread_mutex_unlock(&budget_lock);
}

static gc_status derive_key(uint8_t wrapping_key[GC_AGE_KEY_SIZE], const struct gc_age_key *key,
                            const struct parameters *parameters)
{
    uint64_t blocks = (uint64_t)1 << parameters->cost; /* of 1 KiB */
    uint8_t salt[LABEL_SIZE + SALT_SIZE] = LABEL;

    memcpy(salt + LABEL_SIZE, parameters->salt, SALT_SIZE);
    borrow_memory(blocks);
    bool ok = EVP_PBE_scrypt(key->passphrase, key->passphrase_size, salt, sizeof salt, blocks,
                             BLOCK_FACTOR, PARALLELISM, UINT64_MAX, wrapping_key, GC_AGE_KEY_SIZE);
    return_memory(blocks);
    return ok ? GC_OK
              : gc_fail_libcrypto("scrypt, which needs %" PRIu64 " MiB, failed", blocks >> 10);
}

static gc_status wrap(FILE *text, const uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                      const struct gc_age_key *recipient)
{
    struct parameters parameters = {.cost = GC_AGE_SCRYPT_COST};
    uint8_t wrapping_key[GC_AGE_KEY_SIZE], body[GC_AGE_WRAPPED_SIZE];
    char salt[GC_BASE64_TEXT_SIZE(SALT_SIZE)], cost[4];

    gc_status status = gc_age_random(parameters.salt, SALT_SIZE);
    if (status == GC_OK)
        status = derive_key(wrapping_key, recipient, &parameters);
    if (status == GC_OK)
        status = gc_age_wrap(body, file_key, wrapping_key);
    gc_wipe(wrapping_key, sizeof wrapping_key);
    if (status != GC_OK)
        return status;

    gc_base64_encode(salt, parameters.salt, SALT_SIZE, GC_BASE64_UNPADDED);
    snprintf(cost, sizeof cost, "%d", GC_AGE_SCRYPT_COST);
    const char *arguments[] = {salt, cost};
    gc_age_stanza_print(
        text, &(struct gc_age_stanza){gc_age_scrypt.type, arguments, 2, body, sizeof body});
    return GC_OK;
}

static gc_status parse(struct parameters *parameters, const struct gc_age_stanza *stanza)
{
    if (!gc_age_decode(parameters->salt, SALT_SIZE, stanza->arguments[0]))
        return gc_fail(GC_ERR_FORMAT, "its salt is not the canonical base64 of 16 bytes");

    const char *cost = stanza->arguments[1];
    if (*cost == '0' || cost[strspn(cost, "0123456789")] != '\0')
        return gc_fail(GC_ERR_FORMAT, "its cost is not a plain positive number");
    parameters->cost = strtoul(cost, NULL, 10); /* ULONG_MAX on overflow */
    if (parameters->cost > GC_AGE_MAX_SCRYPT_COST)
        return gc_fail(GC_ERR_FORMAT, "its cost of %.20s is above the limit of %d", cost,
                       GC_AGE_MAX_SCRYPT_COST);
    return GC_OK;
}

static gc_status check(const struct gc_age_stanza *stanza)
{
    struct parameters parameters;
    return parse(&parameters, stanza);
}

static gc_status unwrap(uint8_t file_key[GC_AGE_FILE_KEY_SIZE], const struct gc_age_stanza *stanza,
                        const struct gc_age_key *identity)
{
    struct parameters parameters;
    uint8_t wrapping_key[GC_AGE_KEY_SIZE];

    gc_status status = parse(&parameters, stanza);
    if (status == GC_OK)
        status = derive_key(wrapping_key, identity, &parameters);
    if (status == GC_OK)
        status = gc_age_unwrap(file_key, stanza->body, wrapping_key);
    gc_wipe(wrapping_key, sizeof wrapping_key);
    return status;
}

const struct gc_age_scheme gc_age_scrypt = {
    .type = "scrypt",
    .argument_count = 2,
    .body_size = GC_AGE_WRAPPED_SIZE,
    .check = check,
    .wrap = wrap,
    .unwrap = unwrap,
};

gc_status gc_age_key_from_passphrase(struct gc_age_key **key, const char *passphrase, size_t size)
{
    gc_status status = gc_age_key_create(key, &gc_age_scrypt, size);
    if (status != GC_OK)
        return status;
    if (size == 0)
        return gc_fail(GC_ERR_ARGUMENT, "the passphrase is empty");
    memcpy((*key)->passphrase, passphrase, size);
    return GC_OK;
}

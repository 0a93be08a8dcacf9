/* For the tests that link libgpucrypt alone, as a user's program does. */
#ifndef GC_TESTS_LIBRARY_H
#define GC_TESTS_LIBRARY_H

#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/gpucrypt.h"

#define gc_failure gpucrypt_last_error /* what check.h prints */
#include "tests/support/check.h"

#define SUCCEEDS(call) CHECK((call) == GPUCRYPT_OK)
#define REFUSED(call, status, text) \
    CHECK((call) == GPUCRYPT_ERR_##status && strstr(gpucrypt_last_error(), text))

struct cipher {
    const char *name;
    size_t key_size, iv_size, block_size;
    unsigned flags;
};

/* Either counter carries out of its low word within a few blocks. */
static const uint8_t test_secret[32] = "Thirty-two bytes, or fewer, key";
static const uint8_t test_iv[16] = {0xfd, 0xff, 0xff, 0xff, 4,    5,    6,    7,
                                    0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xfd};

static inline bool has_mode(const struct cipher *cipher, const char *mode)
{
    return strstr(cipher->name, mode) != NULL;
}

static inline bool feeds_back(const struct cipher *cipher)
{
    return has_mode(cipher, "cbc") || has_mode(cipher, "cfb");
}

/* The most of `size` that the mode can take. */
static inline size_t fitted(const struct cipher *cipher, size_t size)
{
    bool whole = has_mode(cipher, "ecb") || has_mode(cipher, "cbc");
    return whole ? gc_round_down(size, cipher->block_size) : size;
}

static inline gpucrypt_key *new_key(gpucrypt_engine *engine, const struct cipher *cipher,
                                    unsigned direction)
{
    gpucrypt_key *key;
    SUCCEEDS(gpucrypt_key_create(&key, engine, cipher->name, direction | cipher->flags, test_secret,
                                 cipher->key_size, test_iv, cipher->iv_size));
    return key;
}

#endif

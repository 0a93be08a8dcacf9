#include "kernels/rsa/padding.h"

#include <endian.h>
#include <string.h>

#include "kernels/base/numbers.h"
#include "pinned/secret.h"

enum { DIGEST_INFO_SIZE = 19, LEAST_PKCS1_PADDING = 11 };

static const struct {
    uint8_t size, last_arc; /* of its digests, and of a SHA-2's object identifier */
} hashes[GC_RSA_HASHES] = {
    [GC_RSA_SHA256] = {32, 1},
    [GC_RSA_SHA384] = {48, 2},
    [GC_RSA_SHA512] = {64, 3},
    [GC_RSA_SHA1] = {20, 0},
};

static bool digest(struct gc_padder *padder, uint8_t *out, struct gc_bytes text)
{
    return EVP_DigestInit_ex2(padder->context, NULL, NULL) &&
           EVP_DigestUpdate(padder->context, text.data, text.size) &&
           EVP_DigestFinal_ex(padder->context, out, NULL);
}

bool gc_padder_open(struct gc_padder *padder, size_t size, enum gc_rsa_hash hash,
                    struct gc_bytes label)
{
    EVP_MD *method = EVP_MD_fetch(NULL, gc_rsa_hash_names[hash], NULL);

    *padder = (struct gc_padder){size, hash, .context = EVP_MD_CTX_new()};
    bool ok = method && padder->context && EVP_DigestInit_ex2(padder->context, method, NULL) &&
              digest(padder, padder->label_digest, label);
    EVP_MD_free(method);
    return ok;
}

void gc_padder_close(struct gc_padder *padder)
{
    EVP_MD_CTX_free(padder->context);
    padder->context = NULL;
}

/* OAEP, section 7.1: a zero, a seed, and a block of the label's digest, zeros, 1 and the message */

size_t gc_oaep_overhead(enum gc_rsa_hash hash)
{
    return 2 * (size_t)hashes[hash].size + 2;
}

static struct gc_bytes seed_of(const struct gc_padder *padder, uint8_t *encoded)
{
    return (struct gc_bytes){encoded + 1, hashes[padder->hash].size};
}

static struct gc_bytes block_of(const struct gc_padder *padder, uint8_t *encoded)
{
    size_t before = 1 + hashes[padder->hash].size;
    return (struct gc_bytes){encoded + before, padder->size - before};
}

/* Adds MGF1 of `source` (appendix B.2.1) to `target`. */
static bool mask(struct gc_padder *padder, struct gc_bytes target, struct gc_bytes source)
{
    size_t step = hashes[padder->hash].size;
    uint8_t stream[EVP_MAX_MD_SIZE];
    bool ok = true;

    for (size_t at = 0; ok && at < target.size; at += step) {
        uint32_t counter = htobe32((uint32_t)(at / step));
        ok = EVP_DigestInit_ex2(padder->context, NULL, NULL) &&
             EVP_DigestUpdate(padder->context, source.data, source.size) &&
             EVP_DigestUpdate(padder->context, &counter, sizeof counter) &&
             EVP_DigestFinal_ex(padder->context, stream, NULL);
        for (size_t i = 0; ok && i < gc_min(step, target.size - at); i++)
            target.data[at + i] ^= stream[i];
    }
    gc_wipe(stream, sizeof stream);
    return ok;
}

bool gc_oaep_encode(struct gc_padder *padder, uint8_t *encoded, struct gc_bytes message,
                    const uint8_t *random)
{
    struct gc_bytes seed = seed_of(padder, encoded), block = block_of(padder, encoded);
    size_t start = padder->size - message.size;

    memset(encoded, 0, start);
    memcpy(block.data, padder->label_digest, seed.size);
    encoded[start - 1] = 1;
    memcpy(encoded + start, message.data, message.size);
    memcpy(seed.data, random, seed.size);
    return mask(padder, block, seed) && mask(padder, seed, block);
}

/* All ones if a < b, or else zero. Both are below 2^31. */
static uint32_t is_below(uint32_t a, uint32_t b)
{
    return gc_opaque(0 - ((a - b) >> 31));
}

bool gc_oaep_decode(struct gc_padder *padder, size_t *start, uint8_t *encoded, size_t room)
{
    struct gc_bytes seed = seed_of(padder, encoded), block = block_of(padder, encoded);
    if (!mask(padder, seed, block) || !mask(padder, block, seed))
        return false;

    uint32_t size = (uint32_t)padder->size, wrong = encoded[0], searching = ~0u, found = 0;
    for (size_t i = 0; i < seed.size; i++)
        wrong |= block.data[i] ^ padder->label_digest[i];
    for (uint32_t i = 1 + 2 * (uint32_t)seed.size; i < size; i++) {
        uint32_t is_first = searching & is_below(0, encoded[i]);
        wrong |= is_first & (encoded[i] ^ 1u);
        found |= is_first & (i + 1);
        searching &= ~is_first;
    }
    *start = found & is_below(wrong, 1) & ~is_below((uint32_t)gc_min(room, size), size - found);
    return true;
}

/* PKCS #1 v1.5, section 9.2: 0, 1, bytes of all ones, 0, and a DigestInfo */

size_t gc_pkcs1_least_size(enum gc_rsa_hash hash)
{
    return LEAST_PKCS1_PADDING + DIGEST_INFO_SIZE + hashes[hash].size;
}

bool gc_pkcs1_encode(struct gc_padder *padder, uint8_t *encoded, struct gc_bytes message)
{
    uint8_t size = hashes[padder->hash].size, arc = hashes[padder->hash].last_arc;
    const uint8_t info[DIGEST_INFO_SIZE] = {0x30, 17 + size, 0x30, 13, 6,   9, 0x60, 0x86, 0x48, 1,
                                            0x65, 3,         4,    2,  arc, 5, 0,    4,    size};
    size_t start = padder->size - size - sizeof info;

    memset(encoded, 0xff, start);
    encoded[0] = encoded[start - 1] = 0;
    encoded[1] = 1;
    return digest(padder, mempcpy(encoded + start, info, sizeof info), message);
}

/*
 * Ed25519 (RFC 8032, section 5.1), on keys as curve_columns.h lays them out. No branch or address
 * depends on a private key or on a message's bytes, except in verifying, which has no secret.
 */
#ifndef GC_ED25519_H
#define GC_ED25519_H

#define SHA_BITS 512

#include "kernels/hash/message.h"
#include "kernels/pubkey/curve_columns.h"
#include "kernels/pubkey/edwards25519.h"

typedef struct {
    words256 low, high;
} words512;

GC_DEVICE sha_word words_big_endian(words256 n, int i)
{
    return (gc_u64)gc_byte_swap(n.word[2 * i]) << 32 | gc_byte_swap(n.word[2 * i + 1]);
}

/* SHA-512 of the first 32 or 64 bytes of `head`, and then a message. */
GC_OUTLINED words512 ed25519_hash(words512 head, gc_u32 head_size,
                                  GC_GLOBAL const unsigned char *message, gc_u32 size)
{
    gc_u32 last = (head_size + size + 2 * SHA_WORD_SIZE) / SHA_BLOCK_SIZE * SHA_BLOCK_SIZE;
    sha_word state[8], w[16];

    sha_start(state);
    GC_ROLLED
    for (gc_u32 at = 0; at <= last; at += SHA_BLOCK_SIZE) {
        sha_load(w, message, size, at ? at - head_size : 0, 0x80);
        if (at == 0) {
            GC_UNROLL
            for (int i = 15; i >= 8; i--)
                w[i] = head_size == 32 ? w[i - 4] : w[i - 8];
            GC_UNROLL
            for (int i = 0; i < 4; i++) {
                w[i + 4] = head_size == 32 ? w[i] : words_big_endian(head.high, i);
                w[i] = words_big_endian(head.low, i);
            }
        }
        if (at == last)
            w[15] = 8 * ((gc_u64)head_size + size);
        sha_compress(state, w);
    }

    words512 digest;
    GC_UNROLL
    for (int i = 0; i < 8; i++) {
        int shift = i % 2 ? 0 : 32;
        digest.low.word[i] = gc_byte_swap((gc_u32)(state[i / 2] >> shift));
        digest.high.word[i] = gc_byte_swap((gc_u32)(state[4 + i / 2] >> shift));
    }
    return digest;
}

GC_DEVICE words512 ed25519_hash_after(words256 first, GC_GLOBAL const unsigned char *message,
                                      gc_u32 size)
{
    words512 head = {first, first};
    return ed25519_hash(head, 32, message, size);
}

/* k, of the signature's first half and the public key. */
GC_DEVICE words256 ed25519_challenge(words256 r, words256 public_key,
                                     GC_GLOBAL const unsigned char *message, gc_u32 size)
{
    words512 head = {r, public_key}, digest = ed25519_hash(head, 64, message, size);
    return scalar_reduce_wide(digest.low, digest.high);
}

/* The scalar and the prefix of a seed, or of a pair of either size. */
GC_DEVICE words512 ed25519_expand(GC_GLOBAL const unsigned char *key, gc_u32 key_size)
{
    words512 secret;

    secret.low = words_load(key);
    if (key_size == GC_ED25519_CHILD_SIZE) {
        secret.high = words_load(key + 32);
    } else {
        secret = ed25519_hash_after(secret.low, key, 0);
        secret.low = words_clamp(secret.low);
    }
    return secret;
}

GC_DEVICE void ed25519_keygen(GC_GLOBAL unsigned char *public_key, GC_GLOBAL unsigned char *pair,
                              gc_u32 pair_size, GC_GLOBAL const unsigned char *seed)
{
    words256 scalar = ed25519_expand(seed, GC_CURVE_SIZE).low;
    words256 encoded = edwards_encode(edwards_multiply_base(scalar));

    words_store(public_key, encoded);
    if (pair_size > 0) {
        words_store(pair, words_load(seed));
        words_store(pair + 32, encoded);
    }
}

GC_DEVICE void ed25519_sign(GC_GLOBAL unsigned char *signature, GC_GLOBAL const unsigned char *pair,
                            gc_u32 pair_size, GC_GLOBAL const unsigned char *message, gc_u32 size)
{
    words512 secret = ed25519_expand(pair, pair_size);
    words512 digest = ed25519_hash_after(secret.high, message, size);
    words256 nonce = scalar_reduce_wide(digest.low, digest.high);
    words256 r = edwards_encode(edwards_multiply_base(nonce));
    words256 k = ed25519_challenge(r, words_load(pair + pair_size - 32), message, size);

    words_store(signature, r);
    words_store(signature + 32, scalar_add(nonce, scalar_multiply(k, secret.low)));
}

/*
 * Accepts what OpenSSL accepts: S is below L, the key decodes, and [S]B - [k]A, with k reduced and
 * without the cofactor, encodes to the very bytes of R.
 */
GC_DEVICE bool ed25519_verify(GC_GLOBAL const unsigned char *signature,
                              GC_GLOBAL const unsigned char *public_key,
                              GC_GLOBAL const unsigned char *message, gc_u32 size)
{
    words256 key = words_load(public_key), s = words_load(signature + 32);
    words256 k = ed25519_challenge(words_load(signature), key, message, size);
    edwards_point a;

    if (!scalar_is_reduced(s) || !edwards_decode(&a, key))
        return false;
    return words_equal(edwards_encode(edwards_combine(s, k, a)), words_load(signature)) != 0;
}

GC_DEVICE words256 ed25519_load_addend(GC_GLOBAL const unsigned char *scalar)
{
    words256 n = words_load(scalar);
    n.word[7] &= 0x7fffffff;
    return scalar_reduce(n);
}

/*
 * The child gets a prefix of its own, hashed from its parent's and the scalar. With the same one,
 * both would sign a message with the same nonce, and the two signatures would give the key away.
 * The result is that of ed25519_add_scalar() in Orson Peters's library.
 */
GC_DEVICE void ed25519_add_pair(GC_GLOBAL unsigned char *child, GC_GLOBAL const unsigned char *pair,
                                gc_u32 pair_size, GC_GLOBAL const unsigned char *scalar)
{
    words512 secret = ed25519_expand(pair, pair_size);
    words256 sum = scalar_add(scalar_reduce(secret.low), ed25519_load_addend(scalar));

    words_store(child, sum);
    words_store(child + 32, ed25519_hash_after(secret.high, scalar, GC_CURVE_SIZE).low);
    words_store(child + 64, edwards_encode(edwards_multiply_base(sum)));
}

/* If the parent is no point, the child is zeroed and the result is false. */
GC_DEVICE bool ed25519_add_public(GC_GLOBAL unsigned char *child,
                                  GC_GLOBAL const unsigned char *parent,
                                  GC_GLOBAL const unsigned char *scalar)
{
    edwards_point p = edwards_multiply_base(ed25519_load_addend(scalar)), a;
    bool is_point = edwards_decode(&a, words_load(parent));
    words256 encoded = {{0}};

    if (is_point)
        encoded = edwards_encode(edwards_add(p, edwards_prepare(a), p.z, false));
    words_store(child, encoded);
    return is_point;
}

#endif

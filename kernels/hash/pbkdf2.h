/*
 * One block of PBKDF2 (RFC 8018, 5.2) over HMAC (RFC 2104) with SHA-2. A round is two compressions,
 * since the states after the key's two padded blocks are computed once.
 */
#ifndef GC_PBKDF2_H
#define GC_PBKDF2_H

#include "kernels/hash/message.h"

struct pbkdf2_chain {
    sha_word inner[8], outer[8];
    sha_word u[8];
};

GC_DEVICE void pbkdf2_pad(sha_word state[8], const sha_word key[16], gc_u32 byte)
{
    sha_word w[16];

    GC_UNROLL
    for (int i = 0; i < 16; i++)
        w[i] = key[i] ^ (sha_scalar)-1 / 0xff * byte;
    sha_start(state);
    sha_compress(state, w);
}

/* `salt` ends with the block's number. It leaves the inner hash of the first round in chain->u. */
GC_DEVICE void pbkdf2_begin(struct pbkdf2_chain *chain, GC_GLOBAL const unsigned char *password,
                            gc_u32 password_size, GC_GLOBAL const unsigned char *salt,
                            gc_u32 salt_size)
{
    bool hashed = password_size > SHA_BLOCK_SIZE;
    sha_word key[16];

    sha_load(key, password, hashed ? 0 : password_size, 0, 0);
    if (hashed) {
        sha_start(key);
        sha_finish(key, 0, password, password_size);
    }
    pbkdf2_pad(chain->inner, key, 0x36);
    pbkdf2_pad(chain->outer, key, 0x5c);
    GC_UNROLL
    for (int i = 0; i < 8; i++)
        chain->u[i] = chain->inner[i];
    sha_finish(chain->u, SHA_BLOCK_SIZE, salt, salt_size);
}

/* Replaces `u` with its hash, as the end of a message whose first block gave the state `keyed`. */
GC_DEVICE void pbkdf2_hash(sha_word u[8], const sha_word keyed[8])
{
    sha_word w[16];

    GC_UNROLL
    for (int i = 0; i < 8; i++) {
        w[i] = u[i];
        w[8 + i] = sha_splat(0);
        u[i] = keyed[i];
    }
    w[8] = sha_splat((sha_scalar)0x80 << (8 * SHA_WORD_SIZE - 8));
    w[15] = sha_splat(8 * (SHA_BLOCK_SIZE + SHA_DIGEST_SIZE));
    sha_compress(u, w);
}

GC_DEVICE void pbkdf2_finish(sha_word sum[8], struct pbkdf2_chain *chain, gc_u32 rounds)
{
    GC_UNROLL
    for (int i = 0; i < 8; i++)
        sum[i] = sha_splat(0);
    GC_ROLLED
    for (gc_u32 left = rounds; left > 0; left--) {
        pbkdf2_hash(chain->u, chain->outer);
        GC_UNROLL
        for (int i = 0; i < 8; i++)
            sum[i] ^= chain->u[i];
        pbkdf2_hash(chain->u, chain->inner); /* for the next round, if there is one */
    }
}

#endif

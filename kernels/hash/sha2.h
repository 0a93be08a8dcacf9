/*
 * The compression function of SHA-256 or SHA-512 (FIPS 180-4), as SHA_BITS says. Where the host
 * defines GC_VECTOR_SIZE, a sha_word is a vector that holds that word of several hashes.
 */
#ifndef GC_SHA2_H
#define GC_SHA2_H

#include "kernels/ciphers/dialect.h"

#if SHA_BITS == 256
typedef gc_u32 sha_scalar;
#else
typedef gc_u64 sha_scalar;
#endif
#define SHA_PICK(for_256, for_512) (SHA_BITS == 256 ? (for_256) : (for_512))

#ifdef GC_VECTOR_SIZE
typedef sha_scalar sha_word __attribute__((vector_size(GC_VECTOR_SIZE)));
#else
typedef sha_scalar sha_word;
#endif

enum {
    SHA_WORD_SIZE = SHA_BITS / 64,
    SHA_DIGEST_SIZE = 8 * SHA_WORD_SIZE,
    SHA_BLOCK_SIZE = 16 * SHA_WORD_SIZE,
    SHA_ROUNDS = SHA_PICK(64, 80),
};

#ifdef __CUDACC__
#define SHA_TABLE static __constant__ const
#else
#define SHA_TABLE static GC_CONSTANT
#endif

/* Sections 5.3.5 and 4.2.3. SHA-256's constants are the high halves of these. */
SHA_TABLE gc_u64 sha_initial[8] = {
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
};
SHA_TABLE gc_u64 sha_constants[80] = {
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
    0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
    0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
    0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
    0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
    0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
    0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
    0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
    0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
    0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
    0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
    0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
    0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
    0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
    0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
    0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
    0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817,
};
#define SHA_CONSTANT(table, i) ((sha_scalar)((table)[i] >> SHA_PICK(32, 0)))

GC_DEVICE sha_word sha_rotr(sha_word x, gc_u32 bits)
{
    return x >> bits | x << (8 * SHA_WORD_SIZE - bits);
}

GC_DEVICE sha_word sha_splat(sha_scalar x)
{
    sha_word zero = {0};
    return zero + x;
}

GC_DEVICE void sha_start(sha_word state[8])
{
    GC_UNROLL
    for (int i = 0; i < 8; i++)
        state[i] = sha_splat(SHA_CONSTANT(sha_initial, i));
}

/* Replaces word i of the schedule's last sixteen with the one that comes sixteen later. */
GC_DEVICE void sha_extend(sha_word w[16], int i)
{
    sha_word x = w[(i + 1) & 15], y = w[(i + 14) & 15];

    w[i] += (sha_rotr(x, SHA_PICK(7, 1)) ^ sha_rotr(x, SHA_PICK(18, 8)) ^ x >> SHA_PICK(3, 7)) +
            (sha_rotr(y, SHA_PICK(17, 19)) ^ sha_rotr(y, SHA_PICK(19, 61)) ^ y >> SHA_PICK(10, 6)) +
            w[(i + 9) & 15];
}

/* The variables stay where they are, and their names move: in round i, a is v[-i mod 8]. */
GC_DEVICE void sha_round(sha_word v[8], int i, sha_word input)
{
    sha_word a = v[-i & 7], b = v[(1 - i) & 7], c = v[(2 - i) & 7];
    sha_word e = v[(4 - i) & 7], f = v[(5 - i) & 7], g = v[(6 - i) & 7];
    sha_word sum0 = sha_rotr(a, SHA_PICK(2, 28)) ^ sha_rotr(a, SHA_PICK(13, 34)) ^
                    sha_rotr(a, SHA_PICK(22, 39));
    sha_word sum1 = sha_rotr(e, SHA_PICK(6, 14)) ^ sha_rotr(e, SHA_PICK(11, 18)) ^
                    sha_rotr(e, SHA_PICK(25, 41));
    sha_word t = v[(7 - i) & 7] + input + (g ^ (e & (f ^ g))) + sum1;

    v[(3 - i) & 7] += t;
    v[(7 - i) & 7] = t + sum0 + (b ^ ((a ^ b) & (b ^ c)));
}

/* OpenCL on a CPU would take seconds to build each copy. */
#if defined(__OPENCL_VERSION__) && (defined(__x86_64__) || defined(__aarch64__))
#define SHA_COMPRESSION GC_OUTLINED
#else
#define SHA_COMPRESSION GC_DEVICE
#endif

/* Adds a block, given as words, to the state. It overwrites the block. */
SHA_COMPRESSION void sha_compress(sha_word state[8], sha_word w[16])
{
    sha_word v[8];

    GC_UNROLL
    for (int i = 0; i < 8; i++)
        v[i] = state[i];
    GC_UNROLL
    for (int i = 0; i < 16; i++)
        sha_round(v, i, w[i] + SHA_CONSTANT(sha_constants, i));
#if defined(__CUDACC__) || defined(GC_NVIDIA_OPENCL)
    GC_UNROLL
#else
    GC_ROLLED /* a CPU gains nothing by more code, and OpenCL would take longer to build it */
#endif
    for (int first = 16; first < SHA_ROUNDS; first += 16) {
        GC_UNROLL
        for (int i = 0; i < 16; i++) {
            sha_extend(w, i);
            sha_round(v, i, w[i] + SHA_CONSTANT(sha_constants, first + i));
        }
    }
    GC_UNROLL
    for (int i = 0; i < 8; i++)
        state[i] += v[i];
}

#endif

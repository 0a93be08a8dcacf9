/*
 * ChaCha20-Poly1305 (RFC 8439, 2.8) by one group of threads, for chunk_kernels.h.
 *
 * The tag is a polynomial in r whose coefficients are the ciphertext's quads and then its length.
 * Each of T threads evaluates every Tth term by Horner's rule in r^T, and lifts its sum by the
 * power of r that its last term still lacks. T is a power of two.
 */
#include "kernels/modes/chunk.h"
#include "kernels/modes/poly1305.h"

/* r^exponent, for an exponent up to GC_THREADS, and r^GC_THREADS too. */
GC_DEVICE poly_number poly_powers(poly_number *stride, poly_number r, gc_u32 exponent)
{
    poly_number power = r;
    GC_ROLLED
    for (gc_u32 bit = 1; bit < GC_THREADS; bit *= 2) {
        if ((exponent - 1) & bit)
            power = poly_multiply(power, r);
        r = poly_multiply(r, r);
    }
    *stride = r;
    return power;
}

/* Transforms one chunk, and returns this thread's share of the polynomial. */
GC_DEVICE poly_number run_chunk(bool opening, GC_GLOBAL quad *out, GC_GLOBAL const quad *in,
                                gc_u32 size, gc_word position[4], poly_number r, gc_keys keys,
                                GC_LOCAL quad *tile)
{
    gc_u32 count = (size + 15) / 16;
    poly_number stride, sum = {{0, 0, 0, 0, 0}};
    poly_number lift = poly_powers(&stride, r, (count - GC_THREAD) % GC_THREADS + 1);

    GC_ROLLED
    for (gc_u32 first = 0; first < count; first += TILE_QUADS) {
        quad data[4], keystream[4];
        position[0] = 1 + first / 4 + GC_THREAD;
        tile_load(data, in, first, count);
        tile_keystream(keystream, tile, position, keys);
        GC_UNROLL
        for (gc_u32 i = 0; i < 4; i++) {
            gc_u32 at = first + i * GC_THREADS + GC_THREAD;
            if (at < count) {
                quad result = quad_xor(data[i], keystream[i]);
                out[at] = result;
                result = quad_trim(opening ? data[i] : result, at, size);
                sum = poly_add(poly_multiply(sum, stride), poly_from_words(result.word, 1));
            }
        }
    }
    if (count % GC_THREADS == GC_THREAD) {
        gc_u32 lengths[4] = {0, 0, size, 0};
        sum = poly_add(poly_multiply(sum, stride), poly_from_words(lengths, 1));
    }
    return poly_multiply(sum, lift);
}

/* Adds up the threads' shares. Only thread 0 gets the total. */
GC_DEVICE poly_number add_shares(poly_number share, GC_LOCAL quad *tile)
{
    GC_LOCAL gc_u32 *limbs = (GC_LOCAL gc_u32 *)tile;
    gc_u64 wide[5] = {0, 0, 0, 0, 0};

    GC_BARRIER();
    GC_UNROLL
    for (gc_u32 i = 0; i < 5; i++)
        limbs[i * GC_THREADS + GC_THREAD] = share.limb[i];
    GC_BARRIER();
    if (GC_THREAD == 0) {
        for (gc_u32 thread = 0; thread < GC_THREADS; thread++) {
            GC_UNROLL
            for (gc_u32 i = 0; i < 5; i++)
                wide[i] += limbs[i * GC_THREADS + thread];
        }
    }
    return poly_carry(wide);
}

#define AEAD_THREADS GC_THREADS
#define AEAD_BARRIER() GC_BARRIER()
#define AEAD_MEMORY(name, schedule) GC_SHARED quad name[TILE_QUADS]

GC_DEVICE void aead_prepare(GC_LOCAL quad *tile)
{
    (void)tile;
}

GC_DEVICE quad aead_chunk(bool opening, struct chunk_view chunk, gc_keys keys, GC_LOCAL quad *tile)
{
    gc_word position[4] = {0, chunk.nonce[0], chunk.nonce[1], chunk.nonce[2]}, one_time_key[16];
    quad tag;

    cipher_keystream(one_time_key, position, keys);
    poly_number share = run_chunk(opening, chunk.out, chunk.in, chunk.size, position,
                                  poly_clamp(one_time_key), keys, tile);
    poly_tag(tag.word, add_shares(share, tile), one_time_key + 4);
    return tag;
}

GC_DEVICE void aead_wipe(GC_LOCAL quad *tile)
{
    tile_wipe(tile);
}

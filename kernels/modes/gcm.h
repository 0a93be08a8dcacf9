/*
 * AES-GCM (SP 800-38D) in one pass by one team of threads, for chunk_kernels.h.
 *
 * Counter 1 masks the tag, and the text takes counters from 2. The tag is a polynomial in H whose
 * coefficients are the ciphertext's blocks and then its length, which stands at the next counter.
 * Each of T threads takes every Tth counter, evaluates its terms by Horner's rule in H^T, and lifts
 * its sum by the power of H that its last term still lacks.
 */
#include "kernels/ciphers/aes_counter.h"
#include "kernels/modes/chunk.h"
#include "kernels/modes/ghash_table.h"
#include "kernels/modes/launch.h"
#include "kernels/modes/local_tables.h"
#include "kernels/modes/team.h"

#define GCM_MASK_COUNTER 1u
#define GCM_TEXT_COUNTER 2u

typedef struct {
    GC_CONSTANT struct gc_schedule *schedule;
    GC_LOCAL gc_u32 *tables;
    GC_LOCAL quad *multiples; /* of H^T */
    GC_LOCAL gc_u32 *exchange;
} aead_memory;

#define AEAD_THREADS TEAM_SIZE
#define AEAD_BARRIER() TEAM_BARRIER()
#define AEAD_MEMORY(name, schedule)                        \
    GC_TABLE_MEMORY(name##_tables);                        \
    GC_SHARED quad name##_multiples[GHASH_TABLE_QUADS];    \
    GC_SHARED gc_u32 name##_exchange[TEAM_EXCHANGE_WORDS]; \
    aead_memory name = {schedule, name##_tables, name##_multiples, name##_exchange}

GC_DEVICE quad gcm_power(GC_CONSTANT struct gc_schedule *schedule, gc_u32 exponent)
{
    quad power;
    GC_UNROLL
    for (gc_u32 i = 0; i < 4; i++)
        power.word[i] = schedule->keys[GCM_POWER(exponent) + i];
    return power;
}

GC_DEVICE void aead_prepare(aead_memory memory)
{
    fill_tables(memory.tables, memory.schedule);
    ghash_table_fill(memory.multiples, gcm_power(memory.schedule, TEAM_SIZE));
    GC_BARRIER();
}

GC_DEVICE void aead_wipe(aead_memory memory)
{
    GC_BARRIER();
    fill_tables(memory.tables, 0);
    ghash_table_wipe(memory.multiples);
}

/* Transforms this thread's blocks, each loaded a turn ahead. Returns its share of the tag. */
GC_DEVICE quad gcm_share(bool opening, struct chunk_view chunk, gc_keys keys, aead_memory memory)
{
    gc_tables tables = gc_tables_view(memory.tables, GC_THREAD);
    gc_u32 count = (chunk.size + 15) / 16, last = GCM_TEXT_COUNTER + count;
    quad zero = {{0, 0, 0, 0}}, sum = zero, mask = zero, data = zero;

    if (TEAM_MEMBER - GCM_TEXT_COUNTER < count)
        data = chunk.in[TEAM_MEMBER - GCM_TEXT_COUNTER];
    GC_ROLLED
    for (gc_u32 counter = TEAM_MEMBER; counter <= last;) {
        gc_word block[4] = {chunk.nonce[0], chunk.nonce[1], chunk.nonce[2], gc_byte_swap(counter)};
        struct aes_counter_cache cache = aes_counter_prepare(block, 15, memory.schedule, tables);

        GC_ROLLED
        for (gc_u32 end = min(counter | 0xff, last); counter <= end; counter += TEAM_SIZE) {
            gc_u32 at = counter - GCM_TEXT_COUNTER;
            quad result;

            sum = ghash_table_multiply(sum, memory.multiples);
            aes_counter_encrypt(result.word, cache, counter << 24, 15, keys, tables);
            result = quad_xor(result, data);
            if (at < count)
                sum = quad_xor(sum, ghash_swap(quad_trim(opening ? data : result, at, chunk.size)));
            if (counter == last)
                sum.word[3] ^= 8 * chunk.size;
            if (counter == GCM_MASK_COUNTER)
                mask = result;
            if (at + TEAM_SIZE < count)
                data = chunk.in[at + TEAM_SIZE];
            if (at < count)
                chunk.out[at] = result;
        }
    }
    quad lift = gcm_power(memory.schedule, (last - TEAM_MEMBER) % TEAM_SIZE + 1);
    return quad_xor(ghash_swap(ghash_multiply(sum, lift)), mask);
}

GC_DEVICE quad aead_chunk(bool opening, struct chunk_view chunk, gc_keys keys, aead_memory memory)
{
    quad share = {{0, 0, 0, 0}};

    if (chunk.exists)
        share = gcm_share(opening, chunk, keys, memory);
    return team_xor(share, memory.exchange);
}

#include "kernels/modes/chunk_kernels.h"

#define GC_EACH_KERNEL(X) X(SEAL) X(OPEN)

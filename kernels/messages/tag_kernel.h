/*
 * The tags of records, under Poly1305 or GHASH. Either evaluates a polynomial at the hash key. Its
 * coefficients are the quads of the associated data, of the ciphertext, and then of their lengths.
 *
 * Each thread evaluates one part by Horner's rule, and lifts its share by the power of the key that
 * the later parts would have added. The file that includes this one supplies the arithmetic:
 *
 *   hash_number                      an element of the field; all zeros is zero
 *   hash_key(quad), hash_term(quad)  the key and a coefficient, from their bytes
 *   hash_multiply(a, b)
 *   hash_add(a, b), hash_carry(a)    a sum needs the carry before it is added to again
 *   hash_lengths(associated, text)   the last coefficient's bytes
 *   hash_tag(product, mask)
 */
#include "kernels/messages/bytes.h"
#include "kernels/messages/columns.h"
#include "kernels/messages/tasks.h"

/* A long record's shares are first gathered into this many, so that no thread adds them all. */
#define GATHERERS 128u

#define SHARE(index) (*(GC_GLOBAL hash_number *)GC_PART_SCRATCH(index))

struct hashed_text {
    GC_GLOBAL const unsigned char *bytes;
    gc_u32 size;
};

/* Takes in the quads that begin from `at` to `end`. Four loads at a time hide memory's latency. */
GC_DEVICE hash_number absorb(hash_number sum, hash_number key, struct hashed_text text, gc_u32 at,
                             gc_u32 end)
{
    end = end < text.size ? end : text.size;
    GC_ROLLED
    for (; at < end; at += 64) {
        quad data[4];
        GC_UNROLL
        for (gc_u32 i = 0; i < 4; i++)
            data[i] = load_quad(text.bytes, at + 16 * i, end);
        GC_UNROLL
        for (gc_u32 i = 0; i < 4; i++)
            if (at + 16 * i < end)
                sum = hash_multiply(hash_add(sum, hash_term(data[i])), key);
    }
    return sum;
}

GC_DEVICE hash_number lift(hash_number share, hash_number key, gc_u32 exponent)
{
    GC_ROLLED
    for (; exponent > 0; exponent /= 2) {
        if (exponent % 2)
            share = hash_multiply(share, key);
        key = hash_multiply(key, key);
    }
    return share;
}

GC_DEVICE hash_number hash_part(hash_number key, struct hashed_text associated,
                                struct hashed_text ciphertext, gc_u32 part, gc_u32 parts)
{
    gc_u32 before = (associated.size + 15) & ~15u, size = before + ((ciphertext.size + 15) & ~15u);
    gc_u32 at = part_start(size, part, parts), end = part_start(size, part + 1, parts);
    hash_number sum = {{0}};

    GC_ROLLED
    for (int second = 0; second < 2; second++) {
        gc_u32 skipped = second ? before : 0;
        if (end > skipped)
            sum = absorb(sum, key, second ? ciphertext : associated,
                         at > skipped ? at - skipped : 0, end - skipped);
    }
    return lift(sum, key, (size - end) / 16);
}

GC_DEVICE bool quads_match(quad a, quad b)
{
    quad difference = quad_xor(a, b);
    return (difference.word[0] | difference.word[1] | difference.word[2] | difference.word[3]) == 0;
}

GC_BATCH_KERNEL
{
    if (GC_TASK == GC_TASK_HASH_INPUT || GC_TASK == GC_TASK_HASH_OUTPUT) {
        GC_EACH_PART (index, 1) {
            gc_u32 item = index / GC_PARTS;
            GC_GLOBAL struct gc_message_state *state =
                (GC_GLOBAL struct gc_message_state *)GC_ITEM_SCRATCH(item);
            struct hashed_text associated = {GC_INPUT(GC_RECORD_ASSOCIATED, item),
                                             GC_SIZE(GC_RECORD_ASSOCIATED, item)};
            struct hashed_text ciphertext = {GC_TASK == GC_TASK_HASH_INPUT
                                                 ? GC_INPUT(GC_MESSAGE_INPUT, item)
                                                 : GC_OUTPUT(GC_MESSAGE_OUTPUT, item),
                                             GC_SIZE(GC_MESSAGE_INPUT, item)};
            SHARE(index) = hash_part(hash_key(state->hash_key), associated, ciphertext,
                                     index % GC_PARTS, GC_PARTS);
        }
    } else if (GC_TASK == GC_TASK_GATHER) {
        GC_EACH_PART (index, 1) {
            gc_u32 part = index % GC_PARTS;
            if (part >= GATHERERS || part + GATHERERS >= GC_PARTS)
                continue;
            hash_number sum = SHARE(index);
            for (gc_u32 on = GATHERERS; part + on < GC_PARTS; on += GATHERERS)
                sum = hash_carry(hash_add(sum, SHARE(index + on)));
            SHARE(index) = sum;
        }
    } else {
        GC_EACH_ITEM (item, 1) {
            GC_GLOBAL struct gc_message_state *state =
                (GC_GLOBAL struct gc_message_state *)GC_ITEM_SCRATCH(item);
            hash_number sum = hash_term(
                hash_lengths(GC_SIZE(GC_RECORD_ASSOCIATED, item), GC_SIZE(GC_MESSAGE_INPUT, item)));

            for (gc_u32 part = 0; part < GC_PARTS && part < GATHERERS; part++)
                sum = hash_carry(hash_add(sum, SHARE(item * GC_PARTS + part)));
            quad tag = hash_tag(hash_multiply(sum, hash_key(state->hash_key)), state->mask);
            if (GC_TASK == GC_TASK_WRITE_TAG) {
                store_quad(GC_OUTPUT(GC_RECORD_TAG, item), 0, GC_RECORD_TAG_SIZE, tag);
                GC_FINISH(item, true);
            } else {
                quad given = load_quad(GC_INPUT(GC_RECORD_TAG, item), 0, GC_RECORD_TAG_SIZE);
                state->verdict = quads_match(tag, given) ? GC_TICKET : 0;
            }
        }
    }
}

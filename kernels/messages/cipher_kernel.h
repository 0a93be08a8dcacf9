/*
 * The cipher just included, over messages that each have a key of their own. A first step expands
 * the keys into scratch memory. In the second, each thread takes one part of a message; a chained
 * mode has only one. The mode is chosen at run time, so that the rounds are compiled once each way.
 *
 * GC_CONSTANTS has the cipher's tables, and then those of its inverse. MESSAGES_HAVE_RECORDS says
 * that the cipher is part of an AEAD.
 */
#include "kernels/messages/bytes.h"
#include "kernels/messages/columns.h"
#include "kernels/messages/tasks.h"
#include "kernels/modes/local_tables.h"

#define BLOCK_SIZE (4 * GC_BLOCK_WORDS)
#define BLOCK_QUADS ((GC_BLOCK_WORDS + 3) / 4)
#define IS_STREAM_CIPHER (GC_BLOCK_WORDS == 16)

/*
 * The threads that take a part's blocks in turn. ChaCha20 is bound by its stores, which cost less
 * when neighbouring threads write to one cache line.
 */
#define PART_THREADS (IS_STREAM_CIPHER && GC_THREADS >= 4 ? 4 : 1)

typedef GC_GLOBAL struct gc_message_state *message_state;

/* A schedule that is too long for registers lies in memory, and so has to be wiped. */
GC_DEVICE void drop_keys(gc_u32 keys[GC_KEY_WORDS])
{
#if GC_KEY_WORDS > GC_REGISTER_KEY_WORDS
    GC_ROLLED
    for (int i = 0; i < GC_KEY_WORDS; i++)
        ((volatile gc_u32 *)keys)[i] = 0;
#endif
}

GC_DEVICE void hold_keys(gc_u32 keys[GC_KEY_WORDS], message_state state)
{
    GC_UNROLL
    for (int first = 0; first < GC_KEY_WORDS; first += 4) {
        quad four = ((GC_GLOBAL const quad *)(state + 1))[first / 4];
        GC_UNROLL
        for (int i = 0; i < 4; i++)
            if (first + i < GC_KEY_WORDS)
                keys[first + i] = four.word[i];
    }
}

GC_DEVICE bool is_inverse(gc_u32 task)
{
    return task == GC_TASK_ECB_DECRYPT || task == GC_TASK_CBC_DECRYPT;
}

#if IS_STREAM_CIPHER

/* OpenSSL carries into the nonce's first word, and no further. */
GC_DEVICE quad advance(quad position, gc_u32 blocks)
{
    position.word[0] += blocks;
    position.word[1] += position.word[0] < blocks;
    return position;
}

/* RFC 8439, 2.6 and 2.8 */
GC_DEVICE void begin_record(message_state state, quad nonce, gc_keys keys, gc_tables tables)
{
    quad position = {{0, nonce.word[0], nonce.word[1], nonce.word[2]}};
    gc_word block[16];

    cipher_keystream(block, position.word, keys);
    quad r = {{block[0], block[1], block[2], block[3]}};
    quad s = {{block[4], block[5], block[6], block[7]}};
    state->hash_key = r;
    state->mask = s;
    state->iv = advance(position, 1);
}

/* Transforms one block, and returns the position of this thread's next. */
GC_DEVICE quad transform(gc_u32 task, quad text[4], quad position, gc_keys keys, gc_tables tables)
{
    gc_word block[16];

    cipher_keystream(block, position.word, keys);
    GC_UNROLL
    for (int i = 0; i < 16; i++)
        text[i / 4].word[i % 4] ^= block[i];
    return advance(position, PART_THREADS);
}

#else

/* OpenSSL carries through the whole block. GCM's 32 bits do not overflow within a record. */
GC_DEVICE quad advance(quad counter, gc_u32 blocks)
{
    GC_UNROLL
    for (int i = GC_BLOCK_WORDS - 1; i >= 0; i--) {
        gc_u32 sum = gc_byte_swap(counter.word[i]) + blocks;
        blocks = sum < blocks;
        counter.word[i] = gc_byte_swap(sum);
    }
    return counter;
}

/* SP 800-38D, 7.1 */
GC_DEVICE void begin_record(message_state state, quad nonce, gc_keys keys, gc_tables tables)
{
    quad block = {{0, 0, 0, 0}};

    GC_ROLLED
    for (int i = 0; i < 2; i++) {
        cipher_encrypt(block.word, keys, tables);
        *(i == 0 ? &state->hash_key : &state->mask) = block;
        block = nonce = advance(nonce, 1);
    }
    state->iv = nonce;
}

/* Transforms one block (SP 800-38A, 6), and returns the IV of the next. */
GC_DEVICE quad transform(gc_u32 task, quad *text, quad iv, gc_keys keys, gc_tables tables)
{
    quad in = *text, block = in;

    if (is_inverse(task)) {
        cipher_decrypt(block.word, keys, tables);
        *text = task == GC_TASK_CBC_DECRYPT ? quad_xor(block, iv) : block;
        return in;
    }
    bool makes_keystream = task >= GC_TASK_CFB_ENCRYPT;
    if (task != GC_TASK_ECB_ENCRYPT)
        block = makes_keystream ? iv : quad_xor(in, iv);
    cipher_encrypt(block.word, keys, tables);
    *text = makes_keystream ? quad_xor(block, in) : block;

    if (task >= GC_TASK_COUNTER)
        return advance(iv, 1);
    return task == GC_TASK_OFB ? block : task == GC_TASK_CFB_DECRYPT ? in : *text;
}

#endif

/* Transforms this thread's blocks from `at` to `end`. Zeros take their place unless they are
 * `wanted`. */
GC_DEVICE void run_part(gc_u32 task, GC_GLOBAL unsigned char *out,
                        GC_GLOBAL const unsigned char *in, gc_u32 at, gc_u32 end, bool wanted,
                        message_state state, gc_tables tables)
{
    gc_u32 keys[GC_KEY_WORDS];
    quad iv = state->iv, zero = {{0, 0, 0, 0}};

    if (task >= GC_TASK_COUNTER)
        iv = advance(iv, at / BLOCK_SIZE);
    else if (at > 0)
        iv = load_quad(in, at - BLOCK_SIZE, at);
    hold_keys(keys, state);

    GC_ROLLED
    for (; at < end; at += PART_THREADS * BLOCK_SIZE) {
        gc_u32 block_end = at + BLOCK_SIZE < end ? at + BLOCK_SIZE : end;
        quad text[BLOCK_QUADS];

        GC_UNROLL
        for (int i = 0; i < BLOCK_QUADS; i++)
            text[i] = load_quad(in, at + 16 * i, block_end);
        iv = transform(task, text, iv, keys, tables);
        GC_UNROLL
        for (int i = 0; i < BLOCK_QUADS; i++)
            store_quad(out, at + 16 * i, block_end, wanted ? text[i] : zero);
    }
    drop_keys(keys);
}

GC_DEVICE void begin(gc_u32 task, message_state state, GC_GLOBAL const unsigned char *key,
                     gc_u32 key_size, quad iv, gc_tables tables)
{
    cipher_expand_keys((GC_GLOBAL gc_u32 *)(state + 1), key, key_size,
                       task == GC_TASK_EXPAND_INVERSE, tables);
    state->iv = iv;
#ifdef MESSAGES_HAVE_RECORDS
    if (task == GC_TASK_EXPAND_RECORD) {
        gc_u32 keys[GC_KEY_WORDS];
        hold_keys(keys, state);
        begin_record(state, iv, keys, tables);
        drop_keys(keys);
    }
#endif
}

GC_BATCH_KERNEL
{
#if GC_USES_TABLES
    GC_TABLE_MEMORY(memory);
    GC_GLOBAL const gc_u32 *entries = (GC_GLOBAL const gc_u32 *)GC_CONSTANTS;
    gc_tables tables = gc_tables_view(memory, GC_THREAD);

    for (gc_u32 i = GC_THREAD; i < TABLE_ENTRIES; i += GC_THREADS)
        fill_table_entry(memory, i, entries[is_inverse(GC_TASK) * TABLE_ENTRIES + i]);
    GC_BARRIER();
#else
    gc_tables tables = gc_tables_view(0, GC_THREAD);
#endif

    if (GC_TASK <= GC_TASK_EXPAND_RECORD) {
        GC_EACH_ITEM (item, 1) {
            quad iv = load_quad(GC_INPUT(GC_MESSAGE_IV, item), 0, GC_SIZE(GC_MESSAGE_IV, item));
            begin(GC_TASK, (message_state)GC_ITEM_SCRATCH(item), GC_INPUT(GC_MESSAGE_KEY, item),
                  GC_SIZE(GC_MESSAGE_KEY, item), iv, tables);
        }
        return;
    }
    GC_EACH_PART (index, PART_THREADS) {
        gc_u32 item = index / GC_PARTS, part = index % GC_PARTS, turn = GC_THREAD % PART_THREADS;
        gc_u32 size = GC_SIZE(GC_MESSAGE_INPUT, item);
        gc_u32 start = part_start(size, part, GC_PARTS) + turn * BLOCK_SIZE;
        gc_u32 end = part_start(size, part + 1, GC_PARTS);
        message_state state = (message_state)GC_ITEM_SCRATCH(item);
        bool wanted = GC_TASK != GC_TASK_OPEN || state->verdict == GC_TICKET;

        if (start < end)
            run_part(GC_TASK, GC_OUTPUT(GC_MESSAGE_OUTPUT, item), GC_INPUT(GC_MESSAGE_INPUT, item),
                     start, end, wanted, state, tables);
        if (part == 0 && turn == 0 && GC_TASK != GC_TASK_SEAL)
            GC_FINISH(item, wanted);
    }
}

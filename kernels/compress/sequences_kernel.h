/*
 * The sequences section (RFC 8878, 3.1.1.3.2), with tables made for the block.
 *
 * Each FSE state depends on the one before, but a chain of states soon forgets where it began. So
 * each thread codes its stretch of sequences from a guess, and again whenever its neighbour ends in
 * other states than it assumed. Two passes usually settle all, and the result is the serial one.
 */
#include "kernels/compress/block.h"
#include "kernels/compress/fse.h"
#include "kernels/compress/sequence_codes.h"

enum { GC_RLE_MODE = 1, GC_FSE_MODE = 2 };
enum { GC_MIN_STRETCH = 16 }; /* a thread learns the repeat offsets anew */

struct gc_sequence_memory {
    struct gc_fse tables[GC_FIELDS];
    gc_u64 end_states[GC_THREADS];
    gc_u32 bits[GC_THREADS];
    gc_u32 unsettled_pass;
};

/* A thread's stretch. Its values lie GC_THREADS apart, so that neighbours read neighbouring words.
 */
struct gc_sequence_stretch {
    GC_GLOBAL gc_u64 *values;
    gc_u32 count;
    bool has_first; /* of the block */
};

GC_DEVICE void gc_make_values(GC_GLOBAL gc_u64 *values, GC_LOCAL struct gc_fse *tables,
                              GC_GLOBAL const gc_u64 *sequences, struct gc_stretch stretch)
{
    gc_u64 previous = stretch.start > 0 ? sequences[stretch.start - 1] : 0,
           current = sequences[stretch.start];
    struct gc_repeats repeats = {gc_unpack(previous, GC_OFFSET), 0, 0};

    for (gc_u32 i = stretch.start; i < stretch.end; i++) {
        gc_u64 next = sequences[i + 1];
        gc_u32 literals =
            gc_unpack(current, GC_LITERALS_BEFORE) - gc_unpack(previous, GC_LITERALS_BEFORE);
        gc_u32 matched = gc_unpack(next, GC_MATCHED_BEFORE) - gc_unpack(current, GC_MATCHED_BEFORE);
        gc_u32 offset = gc_offset_value(&repeats, gc_unpack(current, GC_OFFSET), literals > 0);
        gc_u64 packed = gc_pack(literals, offset, matched - GC_MATCH_LENGTH_BIAS);

        values[(i - stretch.start) * GC_THREADS] = packed;
        GC_UNROLL
        for (gc_u32 field = 0; field < GC_FIELDS; field++)
            GC_ATOMIC_ADD(&tables[field].counts[gc_code_of(field, gc_unpack(packed, field)).symbol],
                          1);
        previous = current;
        current = next;
    }
}

GC_DEVICE void gc_put_or_count(struct gc_bit_writer *writer, bool writes, gc_u32 value,
                               gc_u32 count)
{
    if (writes)
        gc_put(writer, value, count);
    else
        writer->position += count;
}

/* Codes a stretch from its end. States are packed by field, and 0 if no sequence follows the
 * stretch. */
GC_DEVICE gc_u64 gc_code_stretch(struct gc_bit_writer *writer, bool writes,
                                 GC_LOCAL const struct gc_fse *tables,
                                 struct gc_sequence_stretch stretch, gc_u64 start)
{
    const gc_u32 state_order[] = {GC_OFFSET_VALUE, GC_MATCH_LENGTH, GC_LITERAL_LENGTH};
    const gc_u32 extra_order[] = {GC_LITERAL_LENGTH, GC_MATCH_LENGTH, GC_OFFSET_VALUE};
    gc_u32 states[] = {gc_unpack(start, 0), gc_unpack(start, 1), gc_unpack(start, 2)};

    for (gc_u32 i = stretch.count; i-- > 0;) {
        gc_u64 values = stretch.values[i * GC_THREADS];

        GC_UNROLL
        for (gc_u32 turn = 0; turn < GC_FIELDS; turn++) {
            gc_u32 field = state_order[turn], state = states[field];
            gc_u32 symbol = gc_code_of(field, gc_unpack(values, field)).symbol;
            if (state == 0)
                states[field] = gc_fse_start(&tables[field], symbol);
            else
                gc_put_or_count(writer, writes, state,
                                gc_fse_encode(&tables[field], &states[field], symbol));
        }
        GC_UNROLL
        for (gc_u32 turn = 0; turn < GC_FIELDS; turn++) {
            gc_u32 field = extra_order[turn], value = gc_unpack(values, field);
            gc_put_or_count(writer, writes, value, gc_code_of(field, value).extra_bits);
        }
    }
    if (stretch.has_first) {
        GC_UNROLL
        for (gc_u32 field = GC_FIELDS; field-- > 0;)
            gc_put_or_count(writer, writes, states[field], tables[field].log);
        gc_put_or_count(writer, writes, 1, 1);
    }
    return gc_pack(states[0], states[1], states[2]);
}

/* Returns the states from which this thread's stretch starts, and leaves its size in memory->bits.
 */
GC_DEVICE gc_u64 gc_settle(GC_LOCAL struct gc_sequence_memory *memory,
                           struct gc_sequence_stretch stretch)
{
    gc_u64 start = 0;
    gc_u32 pass = 0;
    bool stale = true;

    do {
        if (stale) {
            struct gc_bit_writer counter = gc_bits_at(0, 0);
            memory->end_states[GC_THREAD] =
                gc_code_stretch(&counter, false, memory->tables, stretch, start);
            memory->bits[GC_THREAD] = counter.position;
        }
        GC_BARRIER();
        pass++;
        stale = GC_THREAD > 0 && stretch.count > 0 && memory->end_states[GC_THREAD - 1] != start;
        if (stale) {
            start = memory->end_states[GC_THREAD - 1];
            GC_ATOMIC_MAX(&memory->unsettled_pass, pass);
        }
        GC_BARRIER();
    } while (memory->unsettled_pass == pass);
    return start;
}

/* GC_MAX_SEQUENCES is too low to need the count's third form. */
GC_DEVICE gc_u32 gc_write_sequence_head(GC_GLOBAL gc_u32 *head,
                                        GC_LOCAL const struct gc_fse *tables, gc_u32 count)
{
    struct gc_bit_writer writer = gc_bits_at(head, 0);
    gc_u32 modes = 0;

    if (count >= 128)
        gc_put(&writer, 128 + (count >> 8), 8);
    gc_put(&writer, count, 8);
    if (count == 0)
        return gc_flush(&writer);

    for (gc_u32 field = 0; field < GC_FIELDS; field++)
        modes |= (tables[field].log ? GC_FSE_MODE : GC_RLE_MODE) << (6 - 2 * field);
    gc_put(&writer, modes, 8);
    GC_ROLLED
    for (gc_u32 field = 0; field < GC_FIELDS; field++) {
        if (tables[field].log)
            gc_fse_describe(&writer, &tables[field]);
        else
            gc_put(&writer, gc_fse_commonest(&tables[field]), 8);
    }
    return gc_flush(&writer);
}

GC_DEVICE void gc_code_sequences(GC_GLOBAL struct gc_block_scratch *scratch,
                                 GC_LOCAL struct gc_sequence_memory *memory)
{
    GC_GLOBAL struct gc_section *section = &scratch->stage.coding.sequences;
    gc_u32 count = scratch->sequence_count;
    struct gc_stretch span = gc_stretch_of(
        GC_THREAD, max((count + GC_THREADS - 1) / GC_THREADS, (gc_u32)GC_MIN_STRETCH), count);
    struct gc_sequence_stretch stretch = {scratch->stage.coding.values + GC_THREAD,
                                          span.end - span.start, span.start == 0 && span.end > 0};

    GC_EACH_INDEX (i, GC_FIELDS * GC_FSE_SYMBOLS)
        memory->tables[i / GC_FSE_SYMBOLS].counts[i % GC_FSE_SYMBOLS] = 0;
    if (GC_THREAD == 0)
        memory->unsettled_pass = 0;
    gc_clear_stream(section->head, sizeof section->head);
    GC_BARRIER();
    gc_make_values(stretch.values, memory->tables, scratch->sequences, span);
    GC_BARRIER();
    if (GC_THREAD < GC_FIELDS)
        gc_fse_share_out(&memory->tables[GC_THREAD], count,
                         GC_FSE_MAX_LOG - (GC_THREAD == GC_OFFSET_VALUE));
    GC_BARRIER();
    GC_ROLLED
    for (gc_u32 field = 0; field < GC_FIELDS; field++)
        gc_fse_spread(&memory->tables[field]);
    GC_BARRIER();

    gc_u64 start = gc_settle(memory, stretch);
    gc_u32 size = gc_bytes_for(gc_sum(memory->bits, GC_THREADS));
    bool fits = size <= sizeof section->body; /* if not, the block will be stored raw */
    gc_clear_stream(section->body, fits ? size : 0);
    GC_BARRIER();

    if (fits) {
        struct gc_bit_writer writer = gc_bits_at(section->body, gc_sum(memory->bits, GC_THREAD));
        gc_code_stretch(&writer, true, memory->tables, stretch, start);
        gc_flush(&writer);
    }
    if (GC_THREAD == 0) {
        section->head_size = gc_write_sequence_head(section->head, memory->tables, count);
        section->body_size = size;
    }
}

GC_BATCH_KERNEL
{
    GC_SHARED struct gc_sequence_memory memory;

    GC_EACH_PART (part, GC_THREADS) {
        gc_code_sequences(GC_BLOCK_SCRATCH(part), &memory);
        GC_BARRIER();
    }
}

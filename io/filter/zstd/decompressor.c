#include "io/filter/zstd/decompressor.h"

#include <stdlib.h>

#include "io/file/extent.h"

enum { MAX_AHEAD = 64, MAX_VIEWS_PER_COPY = 32 };

/* The content of one frame, or a part of a long one. */
struct gc_block {
    struct gc_buffer memory;
    uint64_t start;
    size_t size;
    unsigned users;
    struct gc_block *next_spare;
};

/* A block on its way. */
struct slot {
    struct gc_task task;
    bool is_submitted;
    const struct gc_stored *stored;
    struct gc_buffer frame; /* if empty, there is none to decompress or it is still to be read */
    uint64_t stored_start, stored_size;
    struct gc_block *block;
    struct gc_outcome outcome;
};

struct gc_decompressor {
    struct gc_decompressor_options options;
    struct gc_seek_table table; /* if empty, the splitter finds the frames */
    struct gc_splitter splitter;
    struct gc_buffer skippable;

    uint64_t position;
    struct gc_block *current, *spares;
    const struct gc_outcome *failure; /* in a slot, which is not used again */

    size_t next_frame;   /* in the table */
    uint64_t next_start; /* of the next block to begin */
    bool all_begun;
    size_t ahead, slot_count; /* `ahead` grows while reading goes on in order */
    uint64_t begun, taken;
    struct slot slots[];
};

static gc_status read_range(const struct gc_stored *stored, struct gc_buffer *bytes,
                            uint64_t offset, size_t size)
{
    bytes->size = 0;
    gc_status status = gc_buffer_reserve(bytes, size);
    return status == GC_OK ? stored->read(stored->context, bytes->data, size, offset, &bytes->size)
                           : status;
}

/* A last frame that is listed with no data must be skippable, or the table is not used. */
static gc_status load_skippable(struct gc_decompressor *from)
{
    struct gc_seek_point size = gc_seek_table_size(&from->table, from->table.count - 1);
    uint64_t start = gc_seek_table_start(&from->table, from->table.count - 1).stored;
    const struct gc_stored *stored = &from->options.stored;
    struct gc_buffer *frame = &from->skippable;

    if (size.plain > 0)
        return GC_OK;
    gc_status status = read_range(stored, frame, start, GC_SKIPPABLE_HEADER_SIZE);
    frame->size = 0;
    if (status != GC_OK || !gc_frame_is_skippable(frame->data) ||
        gc_skippable_size(frame->data) != size.stored)
        gc_seek_table_clear(&from->table);
    else if (size.stored <= GC_MAX_SKIPPABLE_SIZE)
        status = read_range(stored, frame, start, size.stored);
    return status;
}

static gc_status load_table(struct gc_decompressor *from)
{
    const struct gc_stored *stored = &from->options.stored;
    struct gc_buffer bytes = {0};

    gc_status status =
        read_range(stored, &bytes, stored->size - GC_SEEK_FOOTER_SIZE, GC_SEEK_FOOTER_SIZE);
    size_t size = status == GC_OK ? gc_seek_table_measure(bytes.data) : 0;
    if (size > 0 && size <= stored->size &&
        (status = read_range(stored, &bytes, stored->size - size, size)) == GC_OK)
        status = gc_seek_table_decode(&from->table, bytes.data, size, stored->size - size);
    gc_buffer_free(&bytes);
    return status == GC_OK && from->table.count > 0 ? load_skippable(from) : status;
}

static void restart_splitter(struct gc_decompressor *from)
{
    gc_splitter_release(&from->splitter);
    from->splitter = (struct gc_splitter){.stored = &from->options.stored,
                                          .passes_other_data = from->options.passes_other_data,
                                          .audits = from->options.audits};
}

gc_status gc_decompressor_create(struct gc_decompressor **decompressor,
                                 const struct gc_decompressor_options *options)
{
    const struct gc_stored *stored = &options->stored;
    size_t count = gc_stored_is_small(stored) ? 1 : gc_min(options->threads + 2, MAX_AHEAD);
    struct gc_decompressor *made = calloc(1, sizeof *made + count * sizeof *made->slots);

    if (!(*decompressor = made))
        return gc_fail_memory();
    made->options = *options;
    made->slot_count = count;
    restart_splitter(made);
    if (stored->seekable && options->meter)
        options->meter->total += stored->size;

    gc_status status = gc_zstd_load();
    if (status == GC_OK && stored->seekable && stored->size >= GC_SEEK_FOOTER_SIZE &&
        !options->audits)
        status = load_table(made);
    return status;
}

static void release_block(struct gc_decompressor *from, struct gc_block *block)
{
    if (block && --block->users == 0) {
        block->next_spare = from->spares;
        from->spares = block;
    }
}

/* Makes the oldest block on its way the current one. */
static struct slot *take_oldest(struct gc_decompressor *from)
{
    struct slot *slot = &from->slots[from->taken++ % from->slot_count];

    if (slot->is_submitted)
        gc_workers_wait(from->options.workers, &slot->task);
    release_block(from, from->current);
    from->current = slot->block;
    return slot;
}

static void discard_blocks(struct gc_decompressor *from)
{
    while (from->taken < from->begun)
        take_oldest(from);
    release_block(from, from->current);
    from->current = NULL;
}

void gc_decompressor_destroy(struct gc_decompressor *decompressor)
{
    if (!decompressor)
        return;
    discard_blocks(decompressor);
    for (struct gc_block *block; (block = decompressor->spares);) {
        decompressor->spares = block->next_spare;
        gc_buffer_free(&block->memory);
        free(block);
    }
    for (size_t i = 0; i < decompressor->slot_count; i++)
        gc_buffer_free(&decompressor->slots[i].frame);
    gc_splitter_release(&decompressor->splitter);
    gc_seek_table_clear(&decompressor->table);
    gc_buffer_free(&decompressor->skippable);
    free(decompressor);
}

const struct gc_decompressor_options *gc_decompressor_options(const struct gc_decompressor *from)
{
    return &from->options;
}

bool gc_decompressor_has_failed(const struct gc_decompressor *from)
{
    return from->failure != NULL;
}

const struct gc_buffer *gc_decompressor_skippable(const struct gc_decompressor *from)
{
    return &from->skippable;
}

/* Reading ahead */

static void decompress(void *context)
{
    struct slot *slot = context;
    struct gc_block *block = slot->block;

    gc_status status = gc_buffer_reserve(&block->memory, block->size);
    if (status == GC_OK && slot->frame.size == 0)
        status = read_range(slot->stored, &slot->frame, slot->stored_start, slot->stored_size);
    if (status == GC_OK)
        status = gc_frame_decompress(
            &(struct gc_frame){slot->frame.data, slot->frame.size, block->memory.data, block->size},
            slot->stored->name);
    gc_outcome_save(&slot->outcome, status);
}

/* Sets the size of the slot's block, which is 0 at the end. *pending: it is still compressed. */
static gc_status find_block(struct gc_decompressor *from, struct slot *slot, bool *pending)
{
    struct gc_block *block = slot->block;
    struct gc_seek_point size = {0};

    if (from->table.count == 0) {
        uint64_t before = from->splitter.offset;
        gc_status status =
            gc_splitter_next(&from->splitter, &slot->frame, &block->memory, &block->size);
        slot->stored_size = from->splitter.offset - before;
        *pending = slot->frame.size > 0;
        return status;
    }
    slot->stored_start = gc_seek_table_start(&from->table, from->next_frame).stored;
    if (from->next_frame < from->table.count)
        size = gc_seek_table_size(&from->table, from->next_frame++);
    slot->stored_size = size.plain > 0 ? size.stored : slot->stored->size - slot->stored_start;
    slot->frame.size = 0;
    block->size = size.plain;
    *pending = size.plain > 0;
    return GC_OK;
}

/* A failure to find the block is kept until all before it has been read. */
static gc_status begin_block(struct gc_decompressor *from)
{
    struct slot *slot = &from->slots[from->begun % from->slot_count];
    struct gc_block *block = from->spares ? from->spares : calloc(1, sizeof *block);
    bool pending;

    if (!block)
        return gc_fail_memory();
    from->spares = block->next_spare;
    *block = (struct gc_block){.memory = block->memory, .start = from->next_start, .users = 1};
    slot->block = block;
    slot->stored = &from->options.stored;
    slot->task = (struct gc_task){.run = decompress, .context = slot};

    gc_status status = find_block(from, slot, &pending);
    gc_outcome_save(&slot->outcome, status);
    from->all_begun = status != GC_OK || block->size == 0;
    from->next_start += block->size;
    from->begun++;
    slot->is_submitted = status == GC_OK && pending && from->ahead > 1;
    if (slot->is_submitted)
        gc_workers_submit(from->options.workers, &slot->task);
    else if (status == GC_OK && pending)
        decompress(slot);
    return GC_OK;
}

static uint64_t current_end(const struct gc_decompressor *from)
{
    return from->current ? from->current->start + from->current->size : 0;
}

/* Makes the current block the one that holds the position, or else the empty one at the end. */
static gc_status reach_position(struct gc_decompressor *from)
{
    gc_status status = from->failure ? gc_outcome_restore(from->failure) : GC_OK;

    while (status == GC_OK && from->position >= current_end(from) &&
           !(from->all_begun && from->taken == from->begun)) {
        from->ahead = gc_min(gc_max(2 * from->ahead, 1), from->slot_count);
        while (status == GC_OK && !from->all_begun && from->begun - from->taken < from->ahead)
            status = begin_block(from);
        if (status != GC_OK)
            break;

        const struct slot *slot = take_oldest(from);
        status = gc_outcome_restore(&slot->outcome);
        if (status != GC_OK)
            from->failure = &slot->outcome;
        else if (from->options.meter)
            from->options.meter->done += slot->stored_size;
    }
    return status;
}

/* Reading */

gc_status gc_decompressor_take(struct gc_decompressor *from, uint64_t most, struct gc_view *view)
{
    gc_status status = reach_position(from);
    struct gc_block *block = from->current;

    *view = (struct gc_view){0};
    if (status != GC_OK || from->position >= current_end(from))
        return status;
    *view = (struct gc_view){block->memory.data + (from->position - block->start),
                             gc_min(most, current_end(from) - from->position), block};
    block->users++;
    from->position += view->size;
    return GC_OK;
}

void gc_decompressor_drop(struct gc_decompressor *from, const struct gc_view *views, size_t count)
{
    for (size_t i = 0; i < count; i++)
        release_block(from, views[i].block);
}

gc_status gc_decompressor_read(struct gc_decompressor *from, uint8_t *buffer, size_t size,
                               size_t *got)
{
    struct gc_view view;

    for (*got = 0; *got < size; *got += view.size) {
        gc_status status = gc_decompressor_take(from, size - *got, &view);
        if (view.size == 0)
            return status;
        memcpy(buffer + *got, view.bytes, view.size);
        gc_decompressor_drop(from, &view, 1);
    }
    return GC_OK;
}

gc_status gc_decompressor_seek(struct gc_decompressor *from, uint64_t position)
{
    bool goes_back = position < from->position;

    if (goes_back && !from->options.stored.seekable)
        return gc_fail(GC_ERR_UNSUPPORTED, "%s cannot be read twice", from->options.stored.name);
    from->position = position;
    if (!goes_back && (from->table.count == 0 || position <= from->next_start))
        return GC_OK;

    discard_blocks(from);
    restart_splitter(from);
    from->next_frame = gc_seek_table_find(&from->table, position);
    from->next_start = gc_seek_table_start(&from->table, from->next_frame).plain;
    from->all_begun = false;
    from->ahead = 0;
    return GC_OK;
}

gc_status gc_decompressor_finish(struct gc_decompressor *from)
{
    if (from->options.stored.seekable && !from->options.audits)
        return GC_OK;
    from->position = UINT64_MAX;
    gc_status status = reach_position(from);
    return status == GC_OK && from->options.audits
               ? gc_splitter_audit(&from->splitter, &from->skippable)
               : status;
}

/* Copying */

struct copy {
    struct gc_extent extent;
    size_t count;
    struct gc_view views[MAX_VIEWS_PER_COPY];
    uint64_t starts[MAX_VIEWS_PER_COPY + 1];
};

static gc_status copy_view(void *context, uint64_t i)
{
    struct copy *copy = context;

    return gc_extent_fill(&copy->extent, copy->starts[i], copy->views[i].bytes,
                          copy->views[i].size);
}

static gc_status write_views(struct copy *copy, struct gc_output *output,
                             struct gc_workers *workers)
{
    gc_status status = gc_extent_begin(&copy->extent, output, copy->starts[copy->count]);

    if (status == GC_OK && copy->extent.mapping.base)
        status = gc_workers_spread(workers, copy->count, copy_view, copy);
    else
        for (size_t i = 0; status == GC_OK && i < copy->count; i++)
            status = copy_view(copy, i);
    return gc_extent_end(&copy->extent, status);
}

gc_status gc_decompressor_copy(struct gc_decompressor *from, struct gc_output *output,
                               uint64_t most)
{
    struct gc_workers *workers = from->options.workers;
    size_t limit = output->staging ? gc_min(from->options.threads, MAX_VIEWS_PER_COPY) : 1;
    struct gc_outcome reading = {0};
    gc_status status = GC_OK;

    while (status == GC_OK && most > 0) {
        struct copy copy = {0};
        while (copy.count < limit && most > 0) {
            struct gc_view *view = &copy.views[copy.count];
            gc_outcome_save(&reading, gc_decompressor_take(from, most, view));
            most = view->size > 0 ? most - view->size : 0;
            copy.starts[copy.count + 1] = copy.starts[copy.count] + view->size;
            copy.count += view->size > 0;
        }
        status = write_views(&copy, output, workers);
        gc_decompressor_drop(from, copy.views, copy.count);
    }
    return status == GC_OK ? gc_outcome_restore(&reading) : status;
}

#include "io/filter/zstd/splitter.h"

enum { MAX_HEADER_SIZE = 18, MAX_WINDOW_LOG = 27 /* as the zstd command allows unasked */ };

void gc_splitter_release(struct gc_splitter *splitter)
{
    if (splitter->context)
        gc_zstd.freeDCtx(splitter->context);
    gc_buffer_free(&splitter->buffer);
    gc_buffer_free(&splitter->last_frames[0]);
    gc_buffer_free(&splitter->last_frames[1]);
    gc_seek_table_clear(&splitter->seen);
}

static const uint8_t *unused(const struct gc_splitter *splitter)
{
    return splitter->buffer.data + splitter->used;
}

static size_t unused_size(const struct gc_splitter *splitter)
{
    return splitter->buffer.size - splitter->used;
}

static void use(struct gc_splitter *splitter, size_t size)
{
    size_t fresh = gc_min(size, GC_SEEK_FOOTER_SIZE), old = GC_SEEK_FOOTER_SIZE - fresh;

    memmove(splitter->last_bytes, splitter->last_bytes + fresh, old);
    memcpy(splitter->last_bytes + old, unused(splitter) + size - fresh, fresh);
    splitter->used += size;
    splitter->offset += size;
    splitter->frame.stored += size;
}

/* Reads until there are `wanted` unused bytes, or the data ends. */
static gc_status fill(struct gc_splitter *splitter, size_t wanted)
{
    const struct gc_stored *stored = splitter->stored;
    struct gc_buffer *buffer = &splitter->buffer;
    size_t step = stored->seekable ? gc_min(stored->size + 1, GC_FRAME_SIZE) : GC_FRAME_SIZE;
    gc_status status = GC_OK;

    while (status == GC_OK && !splitter->ended && unused_size(splitter) < wanted) {
        size_t got = 0;
        if (splitter->used > 0) {
            memmove(buffer->data, unused(splitter), unused_size(splitter));
            buffer->size -= splitter->used;
            splitter->used = 0;
        }
        if ((status = gc_buffer_reserve(buffer, step)) == GC_OK)
            status = stored->read(stored->context, buffer->data + buffer->size, step,
                                  splitter->offset + buffer->size, &got);
        buffer->size += got;
        splitter->ended = status == GC_OK && got == 0;
    }
    return status;
}

/* As fill(), within a frame. */
static gc_status need(struct gc_splitter *splitter, size_t wanted)
{
    gc_status status = fill(splitter, wanted);

    if (status == GC_OK && unused_size(splitter) < wanted)
        return gc_fail(GC_ERR_FORMAT, "%s: the zstd data is cut short", splitter->stored->name);
    return status;
}

static void begin_frame(struct gc_splitter *splitter)
{
    gc_buffer_free(&splitter->last_frames[0]);
    splitter->last_frames[0] = splitter->last_frames[1];
    splitter->last_frames[1] = (struct gc_buffer){0};
    splitter->frame = (struct gc_seek_point){0};
}

static gc_status end_frame(struct gc_splitter *splitter)
{
    splitter->in_frame = false;
    return splitter->audits ? gc_seek_table_add(&splitter->seen, splitter->frame) : GC_OK;
}

static gc_status skip_frame(struct gc_splitter *splitter)
{
    gc_status status = need(splitter, GC_SKIPPABLE_HEADER_SIZE);
    uint64_t size = status == GC_OK ? gc_skippable_size(unused(splitter)) : 0;

    while (status == GC_OK && splitter->frame.stored < size &&
           (status = need(splitter, 1)) == GC_OK) {
        size_t step = gc_min(size - splitter->frame.stored, unused_size(splitter));
        if (splitter->audits && size <= GC_MAX_SKIPPABLE_SIZE)
            status = gc_buffer_append(&splitter->last_frames[1], unused(splitter), step);
        use(splitter, step);
    }
    return status == GC_OK ? end_frame(splitter) : status;
}

/* Takes the next frame whole, if it states a size that is small enough. */
static gc_status take_frame(struct gc_splitter *splitter, struct gc_buffer *frame, size_t *size)
{
    unsigned long long content =
        gc_zstd.getFrameContentSize(unused(splitter), unused_size(splitter));
    gc_status status = GC_OK;

    splitter->in_frame = true;
    while (status == GC_OK && content > 0 && content <= GC_FRAME_SIZE) {
        size_t stored = gc_zstd.findFrameCompressedSize(unused(splitter), unused_size(splitter));
        if (!gc_zstd.isError(stored)) {
            status = gc_buffer_append(frame, unused(splitter), stored);
            use(splitter, stored);
            splitter->frame.plain = *size = content;
            return status == GC_OK ? end_frame(splitter) : status;
        }
        if (splitter->ended || unused_size(splitter) > GC_MAX_STORED_FRAME_SIZE)
            break;
        status = fill(splitter, unused_size(splitter) + 1);
    }
    return status;
}

static gc_status decompress_some(struct gc_splitter *splitter, struct gc_buffer *data, size_t *size)
{
    const char *name = splitter->stored->name;
    size_t room = gc_stored_is_small(splitter->stored) ? ZSTD_BLOCKSIZE_MAX : GC_FRAME_SIZE;

    if (!splitter->context && !(splitter->context = gc_zstd.createDCtx()))
        return gc_fail_memory();
    gc_status status = gc_buffer_reserve(data, room);
    if (status == GC_OK && splitter->frame.stored == 0)
        status = gc_zstd_check(
            gc_zstd.DCtx_setParameter(splitter->context, ZSTD_d_windowLogMax, MAX_WINDOW_LOG),
            name);

    /* libzstd leaves a frame's last byte unread until it has given all of the output. */
    ZSTD_outBuffer out = {data->data, room, 0};
    size_t rest = 1;
    while (status == GC_OK && rest > 0 && out.pos < out.size &&
           (status = need(splitter, 1)) == GC_OK) {
        ZSTD_inBuffer in = {unused(splitter), unused_size(splitter), 0};
        rest = gc_zstd.decompressStream(splitter->context, &out, &in);
        status = gc_zstd_check(rest, name);
        use(splitter, in.pos);
    }
    splitter->frame.plain += *size = out.pos;
    return status == GC_OK && rest == 0 ? end_frame(splitter) : status;
}

static gc_status pass_some(struct gc_splitter *splitter, struct gc_buffer *data, size_t *size)
{
    splitter->is_other_data = true;
    gc_status status = fill(splitter, 1);
    if (status == GC_OK) {
        *size = gc_min(unused_size(splitter), GC_FRAME_SIZE);
        status = gc_buffer_append(data, unused(splitter), *size);
        use(splitter, *size);
        data->size = 0;
    }
    return status;
}

gc_status gc_splitter_next(struct gc_splitter *splitter, struct gc_buffer *frame,
                           struct gc_buffer *data, size_t *size)
{
    gc_status status = GC_OK;

    *size = frame->size = data->size = 0;
    if (splitter->is_other_data)
        return pass_some(splitter, data, size);
    while (status == GC_OK && *size == 0) {
        if (splitter->in_frame) {
            status = decompress_some(splitter, data, size);
            continue;
        }
        status = fill(splitter, MAX_HEADER_SIZE);
        if (status != GC_OK || (unused_size(splitter) == 0 && splitter->offset > 0))
            break;

        begin_frame(splitter);
        bool has_magic = unused_size(splitter) >= 4;
        if (has_magic && gc_frame_is_skippable(unused(splitter)))
            status = skip_frame(splitter);
        else if (has_magic && gc_frame_word(unused(splitter)) == ZSTD_MAGICNUMBER)
            status = take_frame(splitter, frame, size);
        else if (splitter->offset == 0 && splitter->passes_other_data)
            return pass_some(splitter, data, size);
        else
            return gc_fail(GC_ERR_FORMAT, "%s: %s", splitter->stored->name,
                           splitter->offset > 0 ? "other bytes follow the zstd data"
                                                : "what it holds is not compressed with zstd");
    }
    return status;
}

gc_status gc_splitter_audit(struct gc_splitter *splitter, struct gc_buffer *skippable)
{
    const struct gc_buffer *last = &splitter->last_frames[1];
    size_t claimed = gc_seek_table_measure(splitter->last_bytes);
    struct gc_seek_table listed = {0};

    /* A footer that does not end a frame of its own would still be found from the file's end. */
    bool agrees = claimed == 0 || claimed == last->size;
    gc_status status =
        gc_seek_table_decode(&listed, last->data, last->size, splitter->offset - last->size);
    if (listed.count > 0) {
        agrees = listed.count + 1 == splitter->seen.count &&
                 memcmp(listed.ends.data, splitter->seen.ends.data, listed.ends.size) == 0;
        *skippable = splitter->last_frames[0];
        splitter->last_frames[0] = (struct gc_buffer){0};
    }
    gc_seek_table_clear(&listed);
    if (status == GC_OK && !agrees)
        return gc_fail(GC_ERR_FORMAT, "%s: the seek table does not agree with the zstd frames",
                       splitter->stored->name);
    return status;
}

#include "io/archive/index.h"

#include <limits.h>
#include <stdlib.h>

#include "io/filter/zstd/frames.h"

#define FRAME_MAGIC 0x184D2A57U
#define LABEL "gpucrypt-index/1"

enum {
    HEADER_SIZE = GC_SKIPPABLE_HEADER_SIZE + sizeof LABEL - 1,
    LEVEL = 1,
    MAX_WINDOW_LOG = 23,
    STEP = 64 << 10,
};

/* The start of a record. The name, target, user and group follow, each ending with a NUL. */
struct numbers {
    uint64_t length, size;
    int64_t seconds;
    uint32_t nanoseconds, uid, gid;
    uint16_t mode, type;
};
_Static_assert(sizeof(struct numbers) == 40, "a record has no padding");

enum { TEXT_COUNT = 4, MAX_RECORD_SIZE = sizeof(struct numbers) + TEXT_COUNT * PATH_MAX };

gc_status gc_index_record(struct gc_buffer *record, const struct gc_member *member)
{
    const char *texts[TEXT_COUNT] = {member->name, member->target, member->user, member->group};
    struct numbers numbers = {.length = member->length,
                              .size = member->size,
                              .seconds = member->modified.tv_sec,
                              .nanoseconds = (uint32_t)member->modified.tv_nsec,
                              .uid = member->uid,
                              .gid = member->gid,
                              .mode = (uint16_t)member->mode,
                              .type = (uint16_t)member->type};

    record->size = 0;
    gc_status status = gc_buffer_append(record, &numbers, sizeof numbers);
    for (size_t i = 0; status == GC_OK && i < TEXT_COUNT; i++)
        status = gc_buffer_append(record, texts[i], strlen(texts[i]) + 1);
    return status;
}

/* Writing */

static gc_status begin(struct gc_index_writer *writer)
{
    if (!(writer->context = gc_zstd.createCCtx()))
        return gc_fail_memory();

    const uint32_t words[] = {FRAME_MAGIC, 0};
    gc_status status = gc_zstd_check(
        gc_zstd.CCtx_setParameter(writer->context, ZSTD_c_compressionLevel, LEVEL), "the index");
    if (status == GC_OK)
        status = gc_buffer_append(&writer->frame, words, sizeof words);
    return status == GC_OK ? gc_buffer_append(&writer->frame, LABEL, strlen(LABEL)) : status;
}

static gc_status compress(struct gc_index_writer *writer, ZSTD_inBuffer in, ZSTD_EndDirective step)
{
    struct gc_buffer *frame = &writer->frame;
    gc_status status = writer->context ? GC_OK : begin(writer);
    bool done = writer->is_too_large;

    while (status == GC_OK && !done && (status = gc_buffer_reserve(frame, STEP)) == GC_OK) {
        ZSTD_outBuffer out = {frame->data, frame->capacity, frame->size};
        size_t rest = gc_zstd.compressStream2(writer->context, &out, &in, step);
        status = gc_zstd_check(rest, "the index");
        frame->size = out.pos;
        done = step == ZSTD_e_end ? rest == 0 : in.pos == in.size;
    }
    if (frame->size > GC_MAX_SKIPPABLE_SIZE) {
        writer->is_too_large = true;
        gc_buffer_free(frame);
    }
    return status;
}

gc_status gc_index_add(struct gc_index_writer *writer, const struct gc_member *member)
{
    struct gc_buffer *record = &writer->record;
    gc_status status = gc_index_record(record, member);

    return status == GC_OK
               ? compress(writer, (ZSTD_inBuffer){record->data, record->size, 0}, ZSTD_e_continue)
               : status;
}

gc_status gc_index_finish(struct gc_index_writer *writer)
{
    gc_status status = compress(writer, (ZSTD_inBuffer){0}, ZSTD_e_end);

    if (status == GC_OK && !writer->is_too_large) {
        uint32_t size = (uint32_t)(writer->frame.size - GC_SKIPPABLE_HEADER_SIZE);
        memcpy(writer->frame.data + 4, &size, sizeof size);
    }
    return status;
}

void gc_index_writer_release(struct gc_index_writer *writer)
{
    if (writer->context)
        gc_zstd.freeCCtx(writer->context);
    gc_buffer_free(&writer->frame);
    gc_buffer_free(&writer->record);
}

/* Reading */

struct gc_index_reader {
    const char *name;
    ZSTD_DCtx *context;
    ZSTD_inBuffer in;
    bool ended;
    uint64_t offset; /* of the next member */
    size_t used, size;
    char buffer[MAX_RECORD_SIZE + STEP];
};

gc_status gc_index_open(struct gc_index_reader **reader, const struct gc_buffer *frame,
                        const char *name)
{
    *reader = NULL;
    if (frame->size < HEADER_SIZE + 4 || gc_frame_word(frame->data) != FRAME_MAGIC ||
        memcmp(frame->data + GC_SKIPPABLE_HEADER_SIZE, LABEL, strlen(LABEL)) != 0 ||
        gc_frame_word(frame->data + HEADER_SIZE) != ZSTD_MAGICNUMBER)
        return GC_OK;

    struct gc_index_reader *made = *reader = calloc(1, sizeof *made);
    if (!made || !(made->context = gc_zstd.createDCtx()))
        return gc_fail_memory();
    made->name = name;
    made->in = (ZSTD_inBuffer){frame->data, frame->size, HEADER_SIZE};
    return gc_zstd_check(
        gc_zstd.DCtx_setParameter(made->context, ZSTD_d_windowLogMax, MAX_WINDOW_LOG), name);
}

void gc_index_close(struct gc_index_reader *reader)
{
    if (reader)
        gc_zstd.freeDCtx(reader->context);
    free(reader);
}

static gc_status fail_damaged(const struct gc_index_reader *reader)
{
    return gc_fail(GC_ERR_FORMAT, "%s: the index is not valid", reader->name);
}

/* Leaves at least the longest record in the buffer, or all that is left. */
static gc_status refill(struct gc_index_reader *reader)
{
    if (reader->ended || reader->size - reader->used >= MAX_RECORD_SIZE)
        return GC_OK;
    memmove(reader->buffer, reader->buffer + reader->used, reader->size - reader->used);

    ZSTD_outBuffer out = {reader->buffer, sizeof reader->buffer, reader->size - reader->used};
    size_t rest = gc_zstd.decompressStream(reader->context, &out, &reader->in);
    reader->used = 0;
    reader->size = out.pos;
    reader->ended = rest == 0;
    if (gc_zstd_check(rest, reader->name) == GC_ERR_MEMORY)
        return GC_ERR_MEMORY;
    bool is_sound = reader->ended ? reader->in.pos == reader->in.size : out.pos == out.size;
    return is_sound && !gc_zstd.isError(rest) ? GC_OK : fail_damaged(reader);
}

static bool are_valid(const struct numbers *numbers, uint64_t offset)
{
    const struct gc_member member = {.type = numbers->type};

    return (member.type == GC_MEMBER_HARD_LINK ||
            member.type == gc_member_type_of(gc_member_format(&member))) &&
           numbers->mode <= ALLPERMS && numbers->nanoseconds < 1000000000 && numbers->length > 0 &&
           numbers->length % GC_TAR_BLOCK == 0 && numbers->length <= INT64_MAX - offset;
}

gc_status gc_index_next(struct gc_index_reader *reader, struct gc_member *member, bool *found)
{
    const char *texts[TEXT_COUNT];
    struct numbers numbers;

    gc_status status = refill(reader);
    *found = false;
    if (status != GC_OK || reader->used == reader->size)
        return status;
    if (reader->size - reader->used < sizeof numbers)
        return fail_damaged(reader);
    memcpy(&numbers, reader->buffer + reader->used, sizeof numbers);
    reader->used += sizeof numbers;
    for (size_t i = 0; i < TEXT_COUNT; i++) {
        size_t room = gc_min(reader->size - reader->used, PATH_MAX);
        size_t length = strnlen(texts[i] = reader->buffer + reader->used, room);
        if (length == room)
            return fail_damaged(reader);
        reader->used += length + 1;
    }
    if (!are_valid(&numbers, reader->offset))
        return fail_damaged(reader);

    *member = (struct gc_member){.type = numbers.type,
                                 .mode = numbers.mode,
                                 .uid = numbers.uid,
                                 .gid = numbers.gid,
                                 .size = numbers.size,
                                 .modified = {numbers.seconds, numbers.nanoseconds},
                                 .name = texts[0],
                                 .target = texts[1],
                                 .user = texts[2],
                                 .group = texts[3],
                                 .offset = reader->offset,
                                 .length = numbers.length};
    reader->offset += numbers.length;
    *found = true;
    return GC_OK;
}

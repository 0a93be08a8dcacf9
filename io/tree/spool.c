#include "io/tree/spool.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/file/temporary.h"
#include "kernels/base/numbers.h"

#define HEAD_SIZE offsetof(struct gc_entry, path)
#define TAIL_SIZE (256 * GC_KIB)
#define fail_to_keep() gc_fail_errno("cannot keep the list of files in a temporary")

/* Some file systems that lack O_TMPFILE cannot read a file back while it is being written. */
static FILE *create_file(const struct gc_spool *spool)
{
    struct gc_temporary temporary;

    if (spool->directory < 0)
        return tmpfile();
    if (!gc_temporary_create_scratch(&temporary, spool->directory, spool->hooks)) {
        FILE *elsewhere = tmpfile();
        if (elsewhere || !gc_temporary_create(&temporary, spool->directory, 0600, spool->hooks))
            return elsewhere;
        gc_temporary_discard(&temporary);
    }

    FILE *file = fdopen(temporary.fd, "w+");
    if (!file)
        close(temporary.fd);
    return file;
}

static gc_status store_tail(struct gc_spool *spool)
{
    if (!spool->file)
        spool->file = create_file(spool);
    if (!spool->file || fwrite(spool->tail, spool->end - spool->stored, 1, spool->file) != 1 ||
        fflush(spool->file) != 0)
        return fail_to_keep();
    spool->stored = spool->end;
    return GC_OK;
}

/*
 * One thread does all of a group, so a group must be a small part of the work: each of its files
 * may need a slow key derivation. Groups therefore start at one entry, and grow with the list.
 */
static bool fits_last_group(const struct gc_spool *spool, const struct gc_entry *entry)
{
    if (spool->group_count == 0)
        return false;

    uint64_t used = spool->end - spool->group_starts[spool->group_count - 1];
    return spool->count - spool->last_count < gc_min(spool->count / 512, GC_MAX_GROUP_COUNT) &&
           spool->total_size - spool->last_size + entry->size <= GC_MIB &&
           used + HEAD_SIZE + entry->length <= GC_GROUP_SIZE;
}

static gc_status start_group(struct gc_spool *spool)
{
    size_t count = spool->group_count;

    if ((count & (count - 1)) == 0) { /* the capacity is the next power of two */
        uint64_t *starts = reallocarray(spool->group_starts, gc_max(2 * count, 1), sizeof *starts);
        if (!starts)
            return gc_fail_memory();
        spool->group_starts = starts;
    }
    spool->group_starts[spool->group_count++] = spool->end;
    spool->last_count = spool->count;
    spool->last_size = spool->total_size;
    return GC_OK;
}

gc_status gc_spool_add(struct gc_spool *spool, const struct gc_entry *entry)
{
    size_t size = HEAD_SIZE + entry->length;

    if (!spool->tail && !(spool->tail = malloc(TAIL_SIZE)))
        return gc_fail_memory();
    gc_status status = spool->end - spool->stored + size > TAIL_SIZE ? store_tail(spool) : GC_OK;
    if (status == GC_OK && !fits_last_group(spool, entry))
        status = start_group(spool);
    if (status != GC_OK)
        return status;
    memcpy(spool->tail + (spool->end - spool->stored), entry, size);
    spool->end += size;
    spool->count++;
    spool->total_size += entry->size;
    return GC_OK;
}

void gc_spool_close(struct gc_spool *spool)
{
    if (spool->file)
        fclose(spool->file);
    free(spool->tail);
    free(spool->group_starts);
    *spool = (struct gc_spool){0};
}

static gc_status read_span(const struct gc_spool *spool, struct gc_group *group, uint64_t start,
                           uint64_t end)
{
    uint8_t *to = group->bytes;

    group->start = start;
    group->size = group->next = 0;
    while (start < gc_min(end, spool->stored)) {
        errno = EIO; /* for a file that is shorter than what was written */
        ssize_t got = TEMP_FAILURE_RETRY(
            pread(fileno(spool->file), to, gc_min(end, spool->stored) - start, (off_t)start));
        if (got <= 0)
            return fail_to_keep();
        to += got;
        start += (uint64_t)got;
    }
    if (start < end)
        memcpy(to, spool->tail + (start - spool->stored), end - start);
    group->size = end - group->start;
    return GC_OK;
}

gc_status gc_spool_read_group(const struct gc_spool *spool, size_t index, struct gc_group *group)
{
    return read_span(spool, group, spool->group_starts[index],
                     index + 1 < spool->group_count ? spool->group_starts[index + 1] : spool->end);
}

bool gc_group_next(struct gc_group *group, struct gc_entry *entry, uint64_t *position)
{
    const uint8_t *bytes = group->bytes + group->next;

    if (group->next >= group->size)
        return false;
    memcpy(entry, bytes, HEAD_SIZE);
    *(char *)mempcpy(entry->path, bytes + HEAD_SIZE, entry->length) = '\0';
    *position = group->start + group->next;
    group->next += HEAD_SIZE + entry->length;
    return true;
}

gc_status gc_spool_read_at(const struct gc_spool *spool, uint64_t position, struct gc_entry *entry)
{
    struct gc_group group;
    gc_status status =
        read_span(spool, &group, position, gc_min(position + sizeof *entry, spool->end));

    if (status == GC_OK && !gc_group_next(&group, entry, &position))
        return gc_fail(GC_ERR_ARGUMENT, "the list of files has no such entry");
    return status;
}

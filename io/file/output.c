#include "io/file/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/file/descriptor.h"
#include "io/file/staging.h"

enum { WRITE_BACK_STEP = 8 << 20 };

/* Returns the bytes written. After a short write, errno is the error, or 0 if there was none. */
static size_t write_once(struct gc_output *output, const uint8_t *bytes, size_t size)
{
    errno = 0;
    if (output->stdio) {
        clearerr(output->stdio);
        return fwrite(bytes, 1, size, output->stdio);
    }

    ssize_t count = write(output->fd, bytes, size);
    if (count == 0)
        errno = ENOSPC;
    return count < 0 ? 0 : (size_t)count;
}

static gc_status write_file(struct gc_sink *sink, const uint8_t *bytes, size_t size)
{
    struct gc_output *output = (struct gc_output *)sink;

    for (size_t done = 0; done < size;) {
        done += write_once(output, bytes + done, size - done);
        if (done == size || errno == 0 || errno == EINTR)
            continue;
        if (errno != EAGAIN || !gc_wait_for(output->fd, POLLOUT, -1))
            return gc_fail_to_write(output->name);
    }
    output->position += size;

    /* Whole steps only: a page that is under write-back can make the next write to it wait. */
    uint64_t from = output->settled;
    output->settled = output->position - output->position % WRITE_BACK_STEP;
    return gc_output_settle(output, from, output->settled - from);
}

static void free_staging(struct gc_staging *staging)
{
    if (!staging)
        return;
    gc_temporary_discard(&staging->temporary);
    gc_destination_close(&staging->to);
    free(staging);
}

/* Takes ownership of `to`. `status` is the result of opening it. */
static gc_status begin(struct gc_output *output, struct gc_destination *to, gc_status status,
                       const struct gc_output_options *options)
{
    *output = (struct gc_output){.file = {.write = write_file, .name = to->name},
                                 .name = to->name,
                                 .fd = -1,
                                 .hooks = gc_hooks_or_none(options->hooks)};
    if (status != GC_OK) {
        gc_destination_close(to);
        return status;
    }
    if (to->kind == GC_TO_STREAM) {
        output->sink = &output->file;
        output->sync_directly = options->sync == GC_SYNC_ALWAYS;
        output->fd = to->fd;
        to->fd = -1;
        gc_destination_close(to);
        return GC_OK;
    }

    struct gc_staging *staging = calloc(1, sizeof *staging);
    if (!staging) {
        gc_destination_close(to);
        return gc_fail_memory();
    }
    staging->to = *to;
    status = gc_staging_begin(staging, options);
    if (status != GC_OK) {
        free_staging(staging);
        return status;
    }
    output->sink = &output->file;
    output->staging = staging;
    output->fd = staging->temporary.fd;
    output->replaced_size = to->size;
    return GC_OK;
}

gc_status gc_output_open(struct gc_output *output, const char *path,
                         const struct gc_output_options *options)
{
    struct gc_destination to;
    gc_status status = gc_destination_open(&to, path, options);

    return begin(output, &to, status, options);
}

gc_status gc_output_open_entry(struct gc_output *output, int directory, const char *leaf,
                               const char *name, const struct gc_output_options *options)
{
    struct gc_destination to;
    gc_status status = gc_destination_open_entry(&to, directory, leaf, name, options);

    return begin(output, &to, status, options);
}

gc_status gc_output_use_stdio(struct gc_output *output)
{
    if (!output->stdio)
        output->stdio = gc_unbuffered_stream(output->fd, "w");
    return output->stdio ? GC_OK : gc_fail_to_write(output->name);
}

bool gc_output_begin_mapping(struct gc_output *output)
{
    struct gc_redirect *redirect = &output->redirect;

    if (output->sink != &output->file ||
        (!output->staging && !gc_redirect_begin(redirect, output->fd, output->hooks)))
        return false;
    output->mapped_fd = output->staging ? output->fd : redirect->mappable_fd;
    output->mapped_offset = output->staging ? output->position : redirect->good_end;
    output->reserved = output->confirmed = 0;
    return true;
}

gc_status gc_output_reserve(struct gc_output *output, uint64_t size)
{
    if (size == 0)
        return GC_OK;
    if (size > (uint64_t)INT64_MAX - output->mapped_offset) {
        errno = EFBIG;
        return gc_fail_to_write(output->name);
    }
    output->reserved = size;
    if (TEMP_FAILURE_RETRY(fallocate(output->fd, 0, (off_t)output->mapped_offset, (off_t)size)) ==
        0)
        return GC_OK;
    if (!gc_is_refusal(errno))
        return gc_fail_to_write(output->name);
    gc_explain_errno("cannot reserve space for %s", output->name);
    return GC_ERR_UNSUPPORTED;
}

gc_status gc_output_settle(const struct gc_output *output, uint64_t at, uint64_t size)
{
    if (size == 0 || !output->staging || !gc_staging_will_sync(output->staging))
        return GC_OK;
    if (TEMP_FAILURE_RETRY(
            sync_file_range(output->fd, (off_t)at, (off_t)size, SYNC_FILE_RANGE_WRITE)) != 0 &&
        !gc_is_refusal(errno))
        return gc_fail_to_write(output->name);
    return GC_OK;
}

void gc_output_confirm(struct gc_output *output, uint64_t size)
{
    output->confirmed = size;
    output->redirect.good_end = output->mapped_offset + size;
}

static bool end_staged_mapping(const struct gc_output *output)
{
    off_t end = (off_t)output->position;

    return (output->reserved <= output->confirmed ||
            TEMP_FAILURE_RETRY(ftruncate(output->fd, end)) == 0) &&
           lseek(output->fd, end, SEEK_SET) == end;
}

gc_status gc_output_end_mapping(struct gc_output *output, gc_status status)
{
    output->position += output->confirmed;
    output->settled = output->position - output->position % WRITE_BACK_STEP;
    bool ended = output->staging ? end_staged_mapping(output) : gc_redirect_end(&output->redirect);
    return status != GC_OK || ended ? status : gc_fail_to_write(output->name);
}

gc_status gc_output_skip(struct gc_output *output, uint64_t size)
{
    off_t end = (off_t)(output->position += size);

    if (size > 0 && (TEMP_FAILURE_RETRY(ftruncate(output->fd, end)) != 0 ||
                     lseek(output->fd, end, SEEK_SET) != end))
        return gc_fail_to_write(output->name);
    return GC_OK;
}

gc_status gc_output_commit(struct gc_output *output)
{
    gc_status status = gc_sink_finish(output->sink);

    if (status != GC_OK)
        return status;
    if (!gc_check_close(output->fd))
        return gc_fail_to_write(output->name);
    if (output->staging)
        return gc_staging_commit(output->staging, output->position);

    /* Pipes and terminals have nothing to sync, and say so with EINVAL. */
    if (output->sync_directly && TEMP_FAILURE_RETRY(fsync(output->fd)) != 0 && errno != EINVAL)
        return gc_fail_to_write(output->name);
    output->hooks->hold();
    output->hooks->committed();
    output->hooks->release();
    return GC_OK;
}

void gc_output_release(struct gc_output *output)
{
    if (!output->sink)
        return;
    gc_sink_destroy(output->sink);
    if (output->staging)
        gc_temporary_flush(&output->staging->temporary);
    if (output->stdio)
        fclose(output->stdio);
    else
        close(output->fd);
    free_staging(output->staging);
    output->sink = NULL;
    output->staging = NULL;
}

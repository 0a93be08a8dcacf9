#include "io/file/extent.h"

#include <sys/uio.h>
#include <unistd.h>

#include "kernels/base/numbers.h"

#define LEAST_MAPPED_SIZE (8 * GC_MIB) /* below this, mapping costs more than it saves */

/* memcpy() by the kernel, for which a page that cannot be written is an error and not a signal. */
static bool copy_safely(void *to, const void *from, size_t size)
{
    struct iovec local = {to, size}, remote = {(void *)from, size};

    errno = EIO; /* for a short copy */
    return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == (ssize_t)size;
}

/* The first byte shows whether this kernel, sandbox and file system allow all of the calls. */
static bool try_mapping(struct gc_extent *extent)
{
    const struct gc_output *output = extent->output;
    struct gc_mapping *mapping = &extent->mapping;

    return gc_mapping_open(mapping, output->name, output->mapped_fd, extent->start, extent->size,
                           true) == GC_OK &&
           gc_mapping_populate(mapping, extent->start, 1) == GC_OK &&
           copy_safely(gc_mapping_at(mapping, extent->start), "", 1);
}

gc_status gc_extent_begin(struct gc_extent *extent, struct gc_output *output, uint64_t size)
{
    *extent = (struct gc_extent){.output = output,
                                 .size = size,
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .advanced = PTHREAD_COND_INITIALIZER};
    if (size < LEAST_MAPPED_SIZE || !output->staging || !gc_output_begin_mapping(output))
        return GC_OK;

    extent->start = output->mapped_offset;
    gc_status status = gc_output_reserve(output, size);
    if (status == GC_OK && try_mapping(extent))
        return GC_OK;
    gc_mapping_close(&extent->mapping);
    return gc_output_end_mapping(output, status == GC_ERR_UNSUPPORTED ? GC_OK : status);
}

static gc_status fill_mapped(struct gc_extent *extent, uint64_t offset, const uint8_t *bytes,
                             size_t size)
{
    gc_status status = gc_mapping_populate(&extent->mapping, offset, size);

    if (status == GC_OK && !copy_safely(gc_mapping_at(&extent->mapping, offset), bytes, size))
        status = gc_fail_to_write(extent->output->name);
    gc_mapping_release(&extent->mapping, offset, size);
    return status == GC_OK ? gc_output_settle(extent->output, offset, size) : status;
}

static gc_status fill_in_order(struct gc_extent *extent, uint64_t at, const uint8_t *bytes,
                               size_t size)
{
    struct gc_sink *sink = extent->output->sink;

    pthread_mutex_lock(&extent->lock);
    while (extent->written != at && !extent->abandoned)
        pthread_cond_wait(&extent->advanced, &extent->lock);
    gc_status status = extent->abandoned ? GC_OK : sink->write(sink, bytes, size);
    extent->abandoned |= status != GC_OK;
    extent->written += size;
    pthread_cond_broadcast(&extent->advanced);
    pthread_mutex_unlock(&extent->lock);
    return status;
}

gc_status gc_extent_fill(struct gc_extent *extent, uint64_t at, const uint8_t *bytes, size_t size)
{
    return extent->mapping.base ? fill_mapped(extent, extent->start + at, bytes, size)
                                : fill_in_order(extent, at, bytes, size);
}

gc_status gc_extent_make(struct gc_extent *extent, uint64_t at, size_t size,
                         gc_status (*make)(void *context, uint8_t *bytes), void *context)
{
    struct gc_mapping *mapping = &extent->mapping;
    uint64_t offset = extent->start + at;

    gc_status status = gc_mapping_populate(mapping, offset, size);
    if (status != GC_OK)
        return status;
    gc_mapping_guard(mapping, NULL);
    status = make(context, gc_mapping_at(mapping, offset));
    gc_mapping_guard(NULL, NULL);
    if (status == GC_OK)
        status = gc_mapping_check(mapping);
    gc_mapping_release(mapping, offset, size);
    return status == GC_OK ? gc_output_settle(extent->output, offset, size) : status;
}

void gc_extent_abandon(struct gc_extent *extent)
{
    pthread_mutex_lock(&extent->lock);
    extent->abandoned = true;
    pthread_cond_broadcast(&extent->advanced);
    pthread_mutex_unlock(&extent->lock);
}

gc_status gc_extent_end(struct gc_extent *extent, gc_status status)
{
    if (!extent->mapping.base)
        return status;
    gc_mapping_close(&extent->mapping);
    gc_output_confirm(extent->output, status == GC_OK ? extent->size : 0);
    return gc_output_end_mapping(extent->output, status);
}

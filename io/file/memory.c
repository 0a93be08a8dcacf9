#include "io/file/memory.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernels/base/numbers.h"

static gc_status read_memory(struct gc_source *source, uint8_t *buffer, size_t size, size_t *got)
{
    struct gc_memory_source *memory = (struct gc_memory_source *)source;

    *got = gc_min(size, memory->left);
    if (*got > 0) {
        memcpy(buffer, memory->next, *got);
        memory->next += *got;
        memory->left -= *got;
    }
    return GC_OK;
}

struct gc_source *gc_memory_source_open(struct gc_memory_source *memory, const void *bytes,
                                        size_t size, const char *name)
{
    *memory = (struct gc_memory_source){{.read = read_memory, .name = name}, bytes, size};
    return &memory->source;
}

static gc_status write_memory(struct gc_sink *sink, const uint8_t *bytes, size_t size)
{
    struct gc_memory_sink *memory = (struct gc_memory_sink *)sink;

    if (size > memory->room - memory->size)
        return gc_fail(GC_ERR_MEMORY, "%s does not fit its buffer", sink->name);
    memcpy(memory->bytes + memory->size, bytes, size);
    memory->size += size;
    return GC_OK;
}

struct gc_sink *gc_memory_sink_open(struct gc_memory_sink *memory, void *bytes, size_t room,
                                    const char *name)
{
    *memory = (struct gc_memory_sink){{.write = write_memory, .name = name}, bytes, 0, room};
    return &memory->sink;
}

static gc_status copy_to_file(int fd, struct gc_source *source, uint64_t limit)
{
    uint8_t buffer[16 * 1024];

    for (size_t total = 0, got; total <= limit; total += got) {
        gc_status status = gc_source_read(source, buffer, sizeof buffer, &got);
        if (status != GC_OK || got == 0)
            return status;
        errno = ENOMEM; /* for a short write */
        if (TEMP_FAILURE_RETRY(pwrite(fd, buffer, got, (off_t)total)) != (ssize_t)got)
            return gc_fail_errno("cannot decode %s into memory", source->name);
    }
    return gc_fail(GC_ERR_UNSUPPORTED,
                   "%s is text, and holds more than the %" PRIu64
                   " MiB that are decoded into memory",
                   source->name, limit / GC_MIB);
}

gc_status gc_input_decode_to_memory(struct gc_input *input, uint64_t limit)
{
    const char *name = input->name;
    int fd = memfd_create("ciphertext", MFD_CLOEXEC);

    if (fd < 0)
        return gc_fail_errno("cannot decode %s into memory", name);
    gc_status status = copy_to_file(fd, input->source, limit);
    if (status != GC_OK) {
        close(fd);
        return status;
    }
    gc_input_close(input);
    return gc_input_adopt(input, fd, name);
}

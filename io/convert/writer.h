/* Appending spans of host or device memory to a sealed file. */
#ifndef GC_WRITER_H
#define GC_WRITER_H

#include "io/convert/windows.h"
#include "io/file/output.h"
#include "io/format/format.h"
#include "kernels/engine/engine.h"

/* Must not be moved once open. Closing a zeroed one is harmless. */
struct gc_writer {
    struct gc_output *output;
    struct gc_engine *engine;
    struct gc_key *key;
    bool may_map;          /* as in a transfer; the caller may set it after attaching */
    uint64_t size, sealed; /* of the plaintext that was appended, and of that which was written */

    /*
     * The rest is the tail, of up to one chunk, which waits until it is known not to be the last.
     * Once any of it has come from a device, all of it lies there, in `device_tail`.
     */
    uint8_t *host_tail;
    struct gc_device_job device_tail;
};

/* For an output that has its header, and the key of an AEAD. Both stay the caller's. */
GC_CHECKED gc_status gc_writer_attach(struct gc_writer *writer, struct gc_engine *engine,
                                      struct gc_output *output, struct gc_key *key);
void gc_writer_detach(struct gc_writer *writer); /* whether or not attaching succeeded */

/* Writes the header, and attaches to its key. Close the writer either way, and then the output. */
GC_CHECKED gc_status gc_writer_open(struct gc_writer *writer, struct gc_engine *engine,
                                    struct gc_output *output, const struct gc_format *format,
                                    const void *params);
void gc_writer_close(struct gc_writer *writer);

/*
 * `device` is the GPU that holds the spans, and has been admitted for the key; or NULL. After a
 * failure the writer may only be closed, since trying again would use a nonce twice.
 */
GC_CHECKED gc_status gc_writer_write(struct gc_writer *writer, const gpucrypt_span *spans,
                                     size_t count, struct gc_device *device);

/* Writes the final chunk. The caller commits the output. */
GC_CHECKED gc_status gc_writer_finish(struct gc_writer *writer);

#endif

/* Ranges of a sealed file's plaintext, into host or device memory. */
#ifndef GC_READER_H
#define GC_READER_H

#include "io/convert/windows.h"
#include "io/file/input.h"
#include "io/format/format.h"
#include "kernels/engine/engine.h"

/* Closing a zeroed one is harmless. */
struct gc_reader {
    const struct gc_input *input;
    struct gc_engine *engine;
    struct gc_key *key;
    uint64_t payload_start, payload_size;
    uint64_t size; /* of the plaintext */
};

/*
 * For a seekable input that stands at the payload of an AEAD. It authenticates the size by the
 * final chunk's tag, without decrypting that. The input and the key stay the caller's: do not close
 * it.
 */
GC_CHECKED gc_status gc_reader_attach(struct gc_reader *reader, struct gc_engine *engine,
                                      const struct gc_input *input, struct gc_key *key);

/* Reads the header, and attaches to its key. Close the reader either way, and then the input. */
GC_CHECKED gc_status gc_reader_open(struct gc_reader *reader, struct gc_engine *engine,
                                    struct gc_input *input, const struct gc_format *format,
                                    const void *params);
void gc_reader_close(struct gc_reader *reader);

/*
 * As gpucrypt_reader_read(), and from many threads at once. `device` is the GPU that holds the
 * memory, and has been admitted for the key; or NULL.
 */
GC_CHECKED gc_status gc_reader_read(const struct gc_reader *reader, const gpucrypt_range *ranges,
                                    size_t count, struct gc_device *device);

#endif

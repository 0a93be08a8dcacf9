/* One file from start to finish: filters, header, payload and commit. */
#ifndef GC_CONVERT_H
#define GC_CONVERT_H

#include "io/convert/compressed.h"
#include "io/convert/filters.h"
#include "io/format/format.h"
#include "io/pipeline/transfer.h"

/* What to do to each file of a run. It is only read, so many threads may share one. */
struct gc_request {
    const struct gc_format *format;
    const void *params; /* the format's */
    enum gc_direction direction;
    unsigned filters; /* of enum gc_filter */
    bool header_only; /* stop once there is a key, and open no output */

    const struct gc_compression *compression; /* or NULL; it needs a format with an AEAD */

    /* If set when decrypting, the output is a new file of the format, under these params. */
    const void *next_params;

    /* The engine and the settings of each transfer. Its key, input and output stay NULL. */
    struct gc_transfer transfer;
};

/* One input on its way to one output. Must not be moved. Releasing a zeroed one is harmless. */
struct gc_conversion {
    /* The caller opens the input, sets these, and zeroes the rest. */
    struct gc_input input;

    /* Called once the key is known to fit. If it opens no output, the data is discarded. */
    gc_status (*open_output)(struct gc_conversion *conversion);

    /* If set, it is called when all else has succeeded, and can still prevent the commit. */
    gc_status (*approve)(struct gc_conversion *conversion);

    /* If set, the payload was transformed elsewhere, and this is written in place of a transfer. */
    struct gc_bytes result;

    /* These remain after a failure too, for whoever wants to explain it. */
    uint64_t start, payload_start; /* the input's positions before and after the header */
    bool seekable;                 /* whether the input was, before any filter */
    struct gc_header header;
    struct gc_key *key;          /* NULL until the header has yielded one */
    struct gc_key *next_key;     /* for next_params */
    struct gc_transfer transfer; /* from then on; open_output() may adjust it */
    struct gc_output output;
};

/* On success the output is committed. After a failure, releasing the conversion discards it. */
GC_CHECKED gc_status gc_convert(struct gc_conversion *conversion, const struct gc_request *request);

/* Its two halves: up to the key, and the rest. */
GC_CHECKED gc_status gc_convert_begin(struct gc_conversion *conversion,
                                      const struct gc_request *request);
GC_CHECKED gc_status gc_convert_finish(struct gc_conversion *conversion,
                                       const struct gc_request *request);

/* Closes the input and the output, and destroys the key. Returns `status`, with its text. */
GC_CHECKED gc_status gc_conversion_release(struct gc_conversion *conversion, gc_status status);

#endif

/* Takes the rest of an input through a key to an output, by one of the three pipelines. */
#ifndef GC_TRANSFER_H
#define GC_TRANSFER_H

#include <stdatomic.h>

#include "io/file/input.h"
#include "io/file/meter.h"
#include "io/file/output.h"
#include "kernels/base/numbers.h"
#include "kernels/engine/engine.h"

#define GC_MIN_CHUNK_SIZE (64 * GC_KIB) /* below this, setting jobs up costs more than they do */
#define GC_MAX_CHUNK_SIZE GC_GIB

enum gc_pipeline { GC_PIPELINE_AUTO, GC_PIPELINE_SEQUENTIAL, GC_PIPELINE_QUEUE, GC_PIPELINE_MMAP };

/* "auto", "sequential", "queue", "mmap", NULL. */
extern const char *const gc_pipeline_names[];

/* A part of the output. One that runs past the end is cut there. */
struct gc_range {
    uint64_t offset;
    uint64_t length; /* UINT64_MAX: to the end */
};

struct gc_transfer {
    struct gc_engine *engine;
    struct gc_key *key;
    struct gc_key *next_key;      /* if set, it seals again what `key` opens, with the same AEAD */
    struct gc_input *input;       /* stands just past any header */
    struct gc_output *output;     /* has been given any header; NULL discards */
    bool pad;                     /* PKCS#7, in the modes that take it */
    const struct gc_range *range; /* NULL: all of it */
    size_t chunk_size;            /* 0: the default. It is rounded up, and changes no output */
    bool allows_tiny_chunks;      /* for tests: chunk_size may be below GC_MIN_CHUNK_SIZE */
    enum gc_pipeline pipeline;    /* gc_transfer_run() replaces AUTO with its choice */
    bool may_map;                 /* the program passes SIGBUS to gc_mapping_recover() */
    size_t neighbours;            /* how many other transfers are expected beside this one */
    bool is_expected;             /* the caller has told gc_engine_expect() of it */
    struct gc_meter *meter;       /* or NULL */
};

/*
 * When decrypting a seekable input, tests its end alone: the length and padding in ECB and CBC, or
 * the final sealed chunk. Otherwise it does nothing. It needs no output and leaves the input as it
 * stands, so it can try one key after another.
 */
GC_CHECKED gc_status gc_transfer_check_end(const struct gc_transfer *transfer);

/*
 * Does not commit the output. One that is written directly has been given everything before the
 * first bad block or chunk, and nothing after. The text of a failure names the file; that of
 * GC_ERR_LENGTH and GC_ERR_PADDING has OpenSSL's "bad decrypt" or "bad encrypt" in it.
 */
GC_CHECKED gc_status gc_transfer_run(struct gc_transfer *transfer);

#endif

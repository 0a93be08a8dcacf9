/* What the files behind gpucrypt.h share. */
#ifndef GC_LIBRARY_H
#define GC_LIBRARY_H

#include <sys/types.h>

#include "kernels/engine/engine.h"
#include "kernels/gpucrypt.h"

struct gpucrypt_engine {
    struct gc_engine *host;
    pid_t process; /* that opened it */

    pthread_mutex_t lock;
    struct gc_engine **cuda; /* one for each device, opened when its memory is first seen */
    unsigned cuda_count;
};

struct gpucrypt_key {
    struct gpucrypt_engine *engine;
    struct gc_key *inner;
    uint64_t position; /* how far a chained key has come */
};

gpucrypt_status gc_public_status(gc_status status);

#define gc_fail_null() gc_fail(GC_ERR_ARGUMENT, "a required argument is NULL")

/*
 * Fails for an engine that came through fork(), which keeps neither its threads nor its devices and
 * may leave its locks held. Every call that uses an engine or one of its keys starts with this.
 */
GC_CHECKED gc_status gc_public_check_process(const gpucrypt_engine *engine);
bool gc_public_is_inherited(const gpucrypt_engine *engine);

/* Checks what host and device calls both require, and describes the call as a job. */
GC_CHECKED gc_status gc_public_job(struct gc_job *job, const gpucrypt_key *key, void *out,
                                   const void *in, size_t size, uint64_t offset,
                                   const void *previous);

/* Fails unless the job starts at the start of a block. */
GC_CHECKED gc_status gc_public_check_offset(const struct gc_job *job);

/* The CUDA device that holds the buffers of one call. Zeroed, it has seen none. */
struct gc_cuda_place {
    struct gc_engine *engine;
    struct gc_device *device;
};

/* Adds a buffer, which must lie on the same device as those before. An empty one is ignored. */
GC_CHECKED gc_status gc_public_locate(struct gc_cuda_place *place, gpucrypt_engine *engine,
                                      const char *what, const void *memory, size_t size);

/* Tests the key's kernel on that device, if there is one, and waits for the caller's stream. */
GC_CHECKED gc_status gc_public_follow_stream(const struct gc_cuda_place *place,
                                             const struct gc_key *key, void *stream);

#endif

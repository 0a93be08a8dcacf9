/* The inside of a key, for the back ends. It lives in secret memory. */
#ifndef GC_KEY_STATE_H
#define GC_KEY_STATE_H

#include <pthread.h>

#include "kernels/catalogue/primitive.h"
#include "kernels/job/job.h"
#include "kernels/modes/launch.h"

enum { GC_MAX_WRAP_SIZE = 1 << 20 };

/* What a device holds of a key. It makes one on first use, under the key's lock. */
struct gc_key_copy {
    void *owner;
    void (*destroy)(struct gc_key_copy *copy); /* wipes it */
    struct gc_key_copy *next;
};

struct gc_key {
    struct gc_schedule schedule; /* read it through gc_key_schedule() */
    uint8_t secret[GC_MAX_KEY_SIZE];
    uint8_t iv[GC_MAX_IV_SIZE];
    bool has_iv;

    const struct gc_cipher *cipher;
    enum gc_direction direction;
    struct gc_framing framing;
    enum gc_kernel kernel;

    /* How far a chained mode has come: ours keep a block, libcrypto's a context. */
    uint8_t feedback[GC_MAX_IV_SIZE];
    EVP_CIPHER_CTX *chain;

    pthread_mutex_t lock;
    _Atomic bool expanded;
    struct gc_key_copy *copies;
};

#define GC_NO_KERNEL GC_KERNEL_COUNT

/* GC_NO_KERNEL if only the CPU can run it. */
enum gc_kernel gc_kernel_for(const struct gc_cipher *cipher, enum gc_direction direction);

/* Expands the key on the first call, so one that only libcrypto uses never is. */
const struct gc_schedule *gc_key_schedule(struct gc_key *key);

/* The parameters of a job's kernel: the second under an AEAD, with no ticket yet. */
struct gc_launch gc_job_launch(const struct gc_job *job);
struct gc_chunk_launch gc_job_chunk_launch(const struct gc_job *job);

#endif

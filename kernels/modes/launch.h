/* What the host tells a kernel. */
#ifndef GC_LAUNCH_H
#define GC_LAUNCH_H

#include "kernels/ciphers/dialect.h"

/* The modes and directions that run in parallel. */
enum gc_kernel {
    GC_KERNEL_ECB_ENCRYPT,
    GC_KERNEL_ECB_DECRYPT,
    GC_KERNEL_CBC_DECRYPT,
    GC_KERNEL_CFB_DECRYPT,
    GC_KERNEL_COUNTER, /* CTR and ChaCha20; given no input, it writes the keystream */
    GC_KERNEL_SEAL,
    GC_KERNEL_OPEN,
    GC_KERNEL_BATCH, /* the one kernel in the module of an operation */
    GC_KERNEL_COUNT
};

/*
 * The parameters of the kernels without tags. They read and write whole blocks, so their buffers
 * must reach to the end of the last one.
 */
struct gc_launch {
    gc_u64 iv[2]; /* from gc_job_iv() */
    gc_u64 size;  /* of the input, in bytes */
};

#endif

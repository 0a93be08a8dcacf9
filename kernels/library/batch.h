/* What the functions of gpucrypt_batch.h share. */
#ifndef GC_LIBRARY_BATCH_H
#define GC_LIBRARY_BATCH_H

#include "kernels/gpucrypt_batch.h"
#include "kernels/library/library.h"

/* A public function's arguments, in the operation's order. A NULL column gives items no bytes. */
struct gc_public_call {
    const struct gc_operation *operation;
    const gpucrypt_column *columns[GC_MAX_COLUMNS];
    uint32_t parameters[GC_MAX_PARAMETERS];
    EVP_PKEY *key;
    bool keys_on_gpu;
    bool random[GC_MAX_COLUMNS]; /* inputs that the call first fills, for the caller to keep */
};

/* Checks the call, picks the engine for its memory, and runs it. */
GC_CHECKED gc_status gc_public_run_batch(const gpucrypt_batch *batch,
                                         const struct gc_public_call *call);

/*
 * The same for an operation on public keys, which the caller has given every required argument if
 * `complete`. It takes the flags, and returns the public status.
 */
gpucrypt_status gc_public_run_with_keys(const gpucrypt_batch *batch, struct gc_public_call call,
                                        bool complete, unsigned flags);

/* Clears the verdicts of a call that has failed before it could run, and returns `status`. */
gc_status gc_public_refuse_batch(const gpucrypt_batch *batch, gc_status status);

#endif

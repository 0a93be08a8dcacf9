/* PBKDF2 with SHA-256 or SHA-512, as GC_VARIANT says, one thread to a block of output. */
#define SHA_BITS GC_VARIANT

#include "kernels/hash/columns.h"
#include "kernels/hash/pbkdf2.h"

GC_BATCH_KERNEL
{
    GC_EACH_ITEM (item, 1) {
        struct pbkdf2_chain chain;
        sha_word sum[8];

        pbkdf2_begin(&chain, GC_INPUT(GC_PBKDF2_PASSWORD, item), GC_SIZE(GC_PBKDF2_PASSWORD, item),
                     GC_INPUT(GC_PBKDF2_SALT, item), GC_SIZE(GC_PBKDF2_SALT, item));
        pbkdf2_finish(sum, &chain, GC_PARAMETER(GC_PBKDF2_ROUNDS));
        sha_store(GC_OUTPUT(GC_PBKDF2_BLOCK, item), sum);
        GC_FINISH(item, true);
    }
}

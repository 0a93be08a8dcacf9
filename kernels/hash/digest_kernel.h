/* SHA-256 or SHA-512, as GC_VARIANT says, one thread to a message. */
#define SHA_BITS GC_VARIANT

#include "kernels/hash/columns.h"
#include "kernels/hash/message.h"

GC_BATCH_KERNEL
{
    GC_EACH_ITEM (item, 1) {
        sha_word state[8];
        sha_start(state);
        sha_finish(state, 0, GC_INPUT(GC_HASH_MESSAGE, item), GC_SIZE(GC_HASH_MESSAGE, item));
        sha_store(GC_OUTPUT(GC_HASH_DIGEST, item), state);
        GC_FINISH(item, true);
    }
}

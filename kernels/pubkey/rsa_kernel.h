/* RSA's private operation for moduli of up to GC_VARIANT bits, or its public one if that is 0. */
#define RSA_BITS GC_VARIANT

#include "kernels/pubkey/rsa.h"

GC_BATCH_KERNEL
{
    GC_EACH_ITEM (item, TEAM_THREADS) {
        GC_GLOBAL const void *key = GC_INPUT(GC_RSA_KEY, item);
        GC_GLOBAL const unsigned char *input = GC_INPUT(GC_RSA_INPUT, item);
        GC_GLOBAL unsigned char *output = GC_OUTPUT(GC_RSA_OUTPUT, item);
        gc_u32 size = GC_SIZE(GC_RSA_INPUT, item);

#if RSA_BITS
        rsa_item work = {(GC_GLOBAL const struct gc_rsa_private_key *)key, input,
                         GC_INPUT(GC_RSA_BLIND, item), size,
                         (GC_GLOBAL gc_u32 *)GC_ITEM_SCRATCH(item)};
        gc_u32 passed = rsa_private(output, work);
#else
        gc_u32 passed =
            rsa_public(output, input, size, (GC_GLOBAL const struct gc_rsa_public_key *)key);
#endif
        if (TEAM_RANK(0) == 0)
            GC_FINISH(item, passed);
    }
}

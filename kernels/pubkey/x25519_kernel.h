/* X25519, one thread to an item. */
#include "kernels/pubkey/curve_columns.h"
#include "kernels/pubkey/x25519.h"

GC_BATCH_KERNEL
{
    GC_EACH_ITEM (item, 1) {
        words256 zero = {{0}}, product = x25519(words_load(GC_INPUT(GC_X25519_SCALAR, item)),
                                                words_load(GC_INPUT(GC_X25519_POINT, item)));
        words_store(GC_OUTPUT(GC_X25519_PRODUCT, item), product);
        GC_FINISH(item, !words_equal(product, zero));
    }
}

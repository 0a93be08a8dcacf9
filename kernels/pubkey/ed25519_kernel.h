/* The operation on Ed25519 that GC_VARIANT names, one thread to an item. */
#include "kernels/pubkey/ed25519.h"

enum { KEYGEN, SIGN, VERIFY, ADD_PAIR, ADD_PUBLIC };

GC_BATCH_KERNEL
{
    GC_EACH_ITEM (item, 1) {
        bool passed = true;

        switch (GC_VARIANT) {
        case KEYGEN:
            ed25519_keygen(GC_OUTPUT(GC_KEYGEN_PUBLIC, item), GC_OUTPUT(GC_KEYGEN_PAIR, item),
                           GC_SIZE(GC_KEYGEN_PAIR, item), GC_INPUT(GC_KEYGEN_SEED, item));
            break;
        case SIGN:
            ed25519_sign(GC_OUTPUT(GC_ED25519_SIGNATURE, item), GC_INPUT(GC_ED25519_KEY, item),
                         GC_SIZE(GC_ED25519_KEY, item), GC_INPUT(GC_ED25519_MESSAGE, item),
                         GC_SIZE(GC_ED25519_MESSAGE, item));
            break;
        case VERIFY:
            passed = ed25519_verify(
                GC_INPUT(GC_ED25519_SIGNATURE, item), GC_INPUT(GC_ED25519_KEY, item),
                GC_INPUT(GC_ED25519_MESSAGE, item), GC_SIZE(GC_ED25519_MESSAGE, item));
            break;
        case ADD_PAIR:
            ed25519_add_pair(GC_OUTPUT(GC_ADD_CHILD, item), GC_INPUT(GC_ADD_PARENT, item),
                             GC_SIZE(GC_ADD_PARENT, item), GC_INPUT(GC_ADD_SCALAR, item));
            break;
        case ADD_PUBLIC:
            passed =
                ed25519_add_public(GC_OUTPUT(GC_ADD_CHILD, item), GC_INPUT(GC_ADD_PARENT, item),
                                   GC_INPUT(GC_ADD_SCALAR, item));
            break;
        }
        GC_FINISH(item, passed);
    }
}

/* The columns of the operations on Curve25519. */
#ifndef GC_CURVE_COLUMNS_H
#define GC_CURVE_COLUMNS_H

enum {
    GC_CURVE_SIZE = 32, /* of a seed, a scalar, a point or a public key */
    GC_ED25519_SIGNATURE_SIZE = 64,

    /*
     * A key pair is a seed and its public key, as in OpenSSH. A child has no seed, so its pair is
     * what RFC 8032 expands a seed to, the scalar and the prefix, and then the public key. The two
     * halves must belong together: signing a message under two public keys gives the scalar away.
     */
    GC_ED25519_PAIR_SIZE = 64,
    GC_ED25519_CHILD_SIZE = 96,
};

/* gc_operation_x25519. It rejects a product of zero. */
enum { GC_X25519_SCALAR, GC_X25519_POINT, GC_X25519_PRODUCT };

/* gc_operation_ed25519_keygen. The column of pairs may be empty. */
enum { GC_KEYGEN_SEED, GC_KEYGEN_PUBLIC, GC_KEYGEN_PAIR };

/* gc_operation_ed25519_sign, with pairs of either size, and _verify, with public keys */
enum { GC_ED25519_KEY, GC_ED25519_MESSAGE, GC_ED25519_SIGNATURE };

/*
 * gc_operation_ed25519_add_pair, from pairs of either size to children's, and _add_public, which
 * rejects a key that is no point. Bit 255 of the scalar is ignored.
 */
enum { GC_ADD_PARENT, GC_ADD_SCALAR, GC_ADD_CHILD };

#endif

/* The columns of the raw operations of RSA, and the layout of their keys. */
#ifndef GC_RSA_COLUMNS_H
#define GC_RSA_COLUMNS_H

#include "kernels/ciphers/dialect.h"

/*
 * All items share the key. The other columns are big-endian numbers as long as its modulus, and an
 * input that is not below the modulus is rejected. Only a private operation has blinds: each must
 * be random, and serve once.
 */
enum { GC_RSA_KEY, GC_RSA_INPUT, GC_RSA_OUTPUT, GC_RSA_BLIND };

#define GC_RSA_MAX_BITS 4096
#define GC_RSA_MAX_SIZE (GC_RSA_MAX_BITS / 8)

/* How a kernel holds a number: the threads that share it, and the limbs that each needs. */
#define GC_RSA_LIMB_BITS 29
#define GC_RSA_PRIVATE_TEAM 4
#define GC_RSA_PUBLIC_TEAM 8
#define GC_RSA_LIMBS(bits, team) ((bits) / ((team)*GC_RSA_LIMB_BITS) + 1)

/* The private operations that put one group on each of an H100's units, which hold two or three. */
#define GC_RSA_LAYER_ITEMS (132 * 128 / GC_RSA_PRIVATE_TEAM)

/* A private operation keeps this many in scratch memory. */
#define GC_RSA_SCRATCH_NUMBERS 18

/* Big-endian. Montgomery's R is 2 to the power of the bits in all the team's limbs. */
struct gc_rsa_modulus {
    unsigned char value[GC_RSA_MAX_SIZE], r_squared[GC_RSA_MAX_SIZE];
};

struct gc_rsa_public_key {
    gc_u64 exponent; /* odd, and at least 3 */
    struct gc_rsa_modulus n;
};

struct gc_rsa_prime {
    struct gc_rsa_modulus modulus;
    unsigned char exponent[GC_RSA_MAX_SIZE];
};

struct gc_rsa_private_key {
    struct gc_rsa_public_key public_key;
    struct gc_rsa_prime p, q;
    unsigned char q_inverse[GC_RSA_MAX_SIZE];
};

#endif

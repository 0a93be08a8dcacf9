#include "kernels/operations/rsa_key.h"

#include <openssl/bn.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>

#include "kernels/base/numbers.h"

enum { LEAST_BITS = 512, MOST_EXPONENT_BITS = 64 };

static const char *const names[GC_RSA_PARTS] = {
    OSSL_PKEY_PARAM_RSA_N,         OSSL_PKEY_PARAM_RSA_E,
    OSSL_PKEY_PARAM_RSA_D,         OSSL_PKEY_PARAM_RSA_COEFFICIENT1,
    OSSL_PKEY_PARAM_RSA_FACTOR1,   OSSL_PKEY_PARAM_RSA_FACTOR2,
    OSSL_PKEY_PARAM_RSA_EXPONENT1, OSSL_PKEY_PARAM_RSA_EXPONENT2,
};

gc_status gc_rsa_key_assemble(EVP_PKEY **key, BIGNUM *const parts[GC_RSA_PARTS])
{
    OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, "RSA", NULL);
    bool ok = builder && context;

    for (int i = 0; ok && i < GC_RSA_PARTS && parts[i]; i++)
        ok = OSSL_PARAM_BLD_push_BN(builder, names[i], parts[i]);
    OSSL_PARAM *parameters = ok ? OSSL_PARAM_BLD_to_param(builder) : NULL;
    ok = parameters && EVP_PKEY_fromdata_init(context) == 1 &&
         EVP_PKEY_fromdata(context, key, EVP_PKEY_KEYPAIR, parameters) == 1;
    OSSL_PARAM_free(parameters);
    OSSL_PARAM_BLD_free(builder);
    EVP_PKEY_CTX_free(context);
    return ok ? GC_OK : gc_fail_libcrypto("cannot load the RSA key");
}

/* A key's parts, and room to work on them. Closing it wipes them all. */
struct workshop {
    BN_CTX *scratch;
    BIGNUM *parts[GC_RSA_PARTS], *a, *b;
};

static bool open_workshop(struct workshop *shop)
{
    *shop = (struct workshop){.scratch = BN_CTX_secure_new()};
    if (!shop->scratch)
        return false;
    BN_CTX_start(shop->scratch);
    for (int i = 0; i < GC_RSA_PARTS; i++)
        shop->parts[i] = BN_CTX_get(shop->scratch);
    shop->a = BN_CTX_get(shop->scratch);
    shop->b = BN_CTX_get(shop->scratch);
    return shop->b != NULL; /* after one failure, every BN_CTX_get() fails */
}

static void close_workshop(struct workshop *shop)
{
    BN_CTX_end(shop->scratch);
    BN_CTX_free(shop->scratch);
}

gc_status gc_rsa_key_of_primes(EVP_PKEY **key, const BIGNUM *p, const BIGNUM *q, uint64_t exponent)
{
    struct workshop shop;
    BIGNUM **parts = shop.parts;
    bool ok = open_workshop(&shop) && BN_copy(parts[GC_RSA_P], p) && BN_copy(parts[GC_RSA_Q], q) &&
              BN_set_word(parts[GC_RSA_E], exponent) &&
              BN_mul(parts[GC_RSA_N], p, q, shop.scratch) &&
              BN_mod_inverse(parts[GC_RSA_Q_INVERSE], q, p, shop.scratch) &&
              BN_sub(shop.a, p, BN_value_one()) && BN_sub(shop.b, q, BN_value_one()) &&
              BN_mod_inverse(parts[GC_RSA_D_MOD_P], parts[GC_RSA_E], shop.a, shop.scratch) &&
              BN_mod_inverse(parts[GC_RSA_D_MOD_Q], parts[GC_RSA_E], shop.b, shop.scratch) &&
              BN_mul(shop.a, shop.a, shop.b, shop.scratch) &&
              BN_mod_inverse(parts[GC_RSA_D], parts[GC_RSA_E], shop.a, shop.scratch);

    gc_status status =
        ok ? gc_rsa_key_assemble(key, parts) : gc_fail_libcrypto("cannot make an RSA key");
    close_workshop(&shop);
    return status;
}

/* Whether the key has this part, odd if it must be, and of at most so many bits. */
static bool take_part(struct workshop *shop, const EVP_PKEY *key, enum gc_rsa_part part,
                      int most_bits)
{
    if (!EVP_PKEY_get_bn_param(key, names[part], &shop->parts[part]))
        return false;
    BN_set_flags(shop->parts[part], BN_FLG_CONSTTIME);
    return BN_num_bits(shop->parts[part]) <= most_bits &&
           (part == GC_RSA_Q_INVERSE || BN_is_odd(shop->parts[part]));
}

static bool take_public_parts(struct workshop *shop, const EVP_PKEY *key)
{
    return EVP_PKEY_get_bits(key) >= LEAST_BITS &&
           take_part(shop, key, GC_RSA_N, GC_RSA_MAX_BITS) &&
           take_part(shop, key, GC_RSA_E, MOST_EXPONENT_BITS) && !BN_is_one(shop->parts[GC_RSA_E]);
}

/* The kernel checks its results modulo each prime, which proves them only if n = p q. */
static bool take_private_parts(struct workshop *shop, const EVP_PKEY *key)
{
    BIGNUM **parts = shop->parts;

    for (enum gc_rsa_part part = GC_RSA_Q_INVERSE; part < GC_RSA_PARTS; part++)
        if (!take_part(shop, key, part, GC_RSA_MAX_BITS / 2))
            return false;
    return BN_mul(shop->a, parts[GC_RSA_P], parts[GC_RSA_Q], shop->scratch) &&
           BN_cmp(shop->a, parts[GC_RSA_N]) == 0;
}

static bool put(unsigned char to[GC_RSA_MAX_SIZE], const BIGNUM *number)
{
    return BN_bn2binpad(number, to, GC_RSA_MAX_SIZE) == GC_RSA_MAX_SIZE;
}

/* For a kernel whose `team` holds numbers of `bits`. */
static bool put_modulus(struct gc_rsa_modulus *to, struct workshop *shop, enum gc_rsa_part part,
                        int bits, int team)
{
    BN_zero(shop->a);
    return put(to->value, shop->parts[part]) &&
           BN_set_bit(shop->a, 2 * team * GC_RSA_LIMBS(bits, team) * GC_RSA_LIMB_BITS) &&
           BN_mod(shop->b, shop->a, shop->parts[part], shop->scratch) &&
           put(to->r_squared, shop->b);
}

static bool put_public_key(struct gc_rsa_public_key *to, struct workshop *shop)
{
    to->exponent = BN_get_word(shop->parts[GC_RSA_E]);
    return put_modulus(&to->n, shop, GC_RSA_N, GC_RSA_MAX_BITS, GC_RSA_PUBLIC_TEAM);
}

static bool put_private_key(const struct gc_operation **operation, struct gc_rsa_private_key *to,
                            struct workshop *shop)
{
    static const struct gc_operation *const operations[] = {
        &gc_operation_rsa2048, &gc_operation_rsa3072, &gc_operation_rsa4096};
    BIGNUM **parts = shop->parts;
    size_t longest = gc_max(BN_num_bits(parts[GC_RSA_P]), BN_num_bits(parts[GC_RSA_Q]));
    int bits = (int)gc_max(gc_round_up(longest, 512), 1024);

    *operation = operations[(bits - 1024) / 512];
    return put_public_key(&to->public_key, shop) &&
           put_modulus(&to->p.modulus, shop, GC_RSA_P, bits, GC_RSA_PRIVATE_TEAM) &&
           put_modulus(&to->q.modulus, shop, GC_RSA_Q, bits, GC_RSA_PRIVATE_TEAM) &&
           put(to->p.exponent, parts[GC_RSA_D_MOD_P]) &&
           put(to->q.exponent, parts[GC_RSA_D_MOD_Q]) &&
           put(to->q_inverse, parts[GC_RSA_Q_INVERSE]);
}

gc_status gc_rsa_key_export_public(const struct gc_operation **operation,
                                   struct gc_rsa_public_key *to, const EVP_PKEY *key)
{
    struct workshop shop;
    bool ok = open_workshop(&shop);

    *operation = ok && take_public_parts(&shop, key) ? &gc_operation_rsa_public : NULL;
    if (*operation)
        ok = put_public_key(to, &shop);
    close_workshop(&shop);
    return ok ? GC_OK : gc_fail_libcrypto("cannot prepare the RSA key");
}

gc_status gc_rsa_key_export_private(const struct gc_operation **operation,
                                    struct gc_rsa_private_key *to, const EVP_PKEY *key)
{
    struct workshop shop;
    bool ok = open_workshop(&shop);

    *operation = NULL;
    if (ok && take_public_parts(&shop, key) && take_private_parts(&shop, key))
        ok = put_private_key(operation, to, &shop);
    close_workshop(&shop);
    return ok ? GC_OK : gc_fail_libcrypto("cannot prepare the RSA key");
}

double gc_rsa_key_cost(const EVP_PKEY *key, bool privately)
{
    double scale = EVP_PKEY_get_bits(key) / 2048.0;
    return scale * scale * (privately ? 430e-6 * scale : 17e-6);
}

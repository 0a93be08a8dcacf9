/*
 * RSA's two primitives (RFC 8017, section 5.1), by a team. RSA_BITS is the longest modulus that the
 * private one takes, or 0 for the public one. No branch or address depends on anything but the size
 * of the modulus and the public exponent.
 *
 * A "residue" is in Montgomery's form, and below four times its modulus.
 */
#ifndef GC_RSA_H
#define GC_RSA_H

#include "kernels/pubkey/rsa_columns.h"

#if RSA_BITS
#define TEAM_SIZE GC_RSA_PRIVATE_TEAM
#define LIMBS GC_RSA_LIMBS(RSA_BITS / 2, TEAM_SIZE)
#else
#define TEAM_SIZE GC_RSA_PUBLIC_TEAM
#define LIMBS GC_RSA_LIMBS(GC_RSA_MAX_BITS, TEAM_SIZE)
#endif

#include "kernels/pubkey/montgomery.h"

/* All ones if the input is below the modulus, or else zero. */
GC_DEVICE gc_u32 rsa_is_in_range(GC_GLOBAL const unsigned char *input, gc_u32 size,
                                 GC_GLOBAL const struct gc_rsa_public_key *key)
{
    gc_u32 borrow = 0;
    GC_ROLLED
    for (gc_u32 place = 1; place <= size; place++)
        borrow =
            ((gc_u32)input[size - place] - key->n.value[GC_RSA_MAX_SIZE - place] - borrow) >> 31;
    return gc_opaque(0 - borrow);
}

/* The residue of a number that is below R. */
GC_OUTLINED number rsa_enter(number a, modulus n, GC_GLOBAL const struct gc_rsa_modulus *of)
{
    return montgomery_multiply(a, number_load(of->r_squared, GC_RSA_MAX_SIZE, 0), n);
}

/* The exponent is public, and not zero. */
GC_OUTLINED number rsa_public_power(number base, gc_u64 exponent, modulus n)
{
    number power = base;
    int bit = 63;

    while (exponent >> bit == 0)
        bit--;
    GC_ROLLED
    while (--bit >= 0) {
        power = montgomery_multiply(power, power, n);
        if (exponent >> bit & 1)
            power = montgomery_multiply(power, base, n);
    }
    return power;
}

#if !RSA_BITS

/* Returns all ones; or zero, with the output zeroed, if the input is out of range. */
GC_DEVICE gc_u32 rsa_public(GC_GLOBAL unsigned char *output, GC_GLOBAL const unsigned char *input,
                            gc_u32 size, GC_GLOBAL const struct gc_rsa_public_key *key)
{
    number_writer writer = {output, size, rsa_is_in_range(input, size, key), 0, 0};
    modulus n = modulus_load(&key->n);
    number base = rsa_enter(number_load(input, size, 0), n, &key->n);

    return number_write(writer, montgomery_leave(rsa_public_power(base, key->exponent, n), n)).mask;
}

#else

/* One item's work. `powers` has room for GC_RSA_POWERS numbers. */
typedef struct {
    GC_GLOBAL const struct gc_rsa_private_key *key;
    GC_GLOBAL const unsigned char *input, *blind;
    gc_u32 size;
    GC_GLOBAL gc_u32 *powers;
} rsa_item;

#define RSA_POWER_LIMB(powers, power, i, m) \
    (powers)[((power)*LIMBS + (i)) * TEAM_SIZE + TEAM_RANK(m)]

GC_OUTLINED number rsa_enter_wide(wide_number a, modulus n,
                                  GC_GLOBAL const struct gc_rsa_modulus *of)
{
    return rsa_enter(number_add(montgomery_multiply(a.low, rsa_enter(number_small(1), n, of), n),
                                rsa_enter(a.high, n, of)),
                     n, of);
}

GC_OUTLINED number rsa_enter_bytes(GC_GLOBAL const unsigned char *bytes, gc_u32 size, modulus n,
                                   GC_GLOBAL const struct gc_rsa_modulus *of)
{
    wide_number a = {number_load(bytes, size, 0), number_load(bytes, size, 1)};
    return rsa_enter_wide(a, n, of);
}

/* Reads every power, and keeps one by a mask. */
GC_DEVICE number rsa_select_power(GC_GLOBAL const gc_u32 *powers, gc_u32 wanted)
{
    number chosen = {{{0}}};
    GC_ROLLED
    for (gc_u32 power = 0; power < GC_RSA_POWERS; power++) {
        gc_u32 mask = word_is_zero(power ^ wanted);
        EACH_LIMB (i)
            EACH_MEMBER (m)
                chosen.limb[i][m] |= mask & RSA_POWER_LIMB(powers, power, i, m);
    }
    return chosen;
}

/* base^(d - 1), where d is the prime's exponent. That is odd, so the 1 is its lowest bit. */
GC_DEVICE number rsa_secret_power(number base, modulus n,
                                  GC_GLOBAL const struct gc_rsa_prime *prime,
                                  GC_GLOBAL gc_u32 *powers)
{
    number result = rsa_enter(number_small(1), n, &prime->modulus);

    GC_ROLLED
    for (gc_u32 power = 0; power < GC_RSA_POWERS; power++) {
        EACH_LIMB (i)
            EACH_MEMBER (m)
                RSA_POWER_LIMB(powers, power, i, m) = result.limb[i][m];
        result = montgomery_multiply(result, base, n);
    }
    result = rsa_select_power(powers, 0);
    GC_ROLLED
    for (int window = RSA_BITS / 2 / 4 - 1; window >= 0; window--) {
        gc_u32 digit = prime->exponent[GC_RSA_MAX_SIZE - 1 - window / 2] >> window % 2 * 4;
        GC_ROLLED
        for (int i = 0; i < 4; i++)
            result = montgomery_multiply(result, result, n);
        result =
            montgomery_multiply(result, rsa_select_power(powers, digit & (window ? 15 : 14)), n);
    }
    return result;
}

/*
 * The residue of x^d modulo one prime, where x is the input. The secret exponent meets only x r^e,
 * for the blind r. With u = x r^(e - 1), the result is (u r)^(d - 1) u, which needs no 1 / r.
 */
GC_OUTLINED number rsa_root(rsa_item item, GC_GLOBAL const struct gc_rsa_prime *prime)
{
    modulus n = modulus_load(&prime->modulus);
    number r = rsa_enter_bytes(item.blind, item.size, n, &prime->modulus);
    number u = rsa_public_power(r, item.key->public_key.exponent - 1, n);

    u = montgomery_multiply(u, rsa_enter_bytes(item.input, item.size, n, &prime->modulus), n);
    return montgomery_multiply(
        rsa_secret_power(montgomery_multiply(u, r, n), n, prime, item.powers), u, n);
}

/* Garner's formula: b + q ((a - b) / q mod p), for the roots a modulo p and b modulo q. */
GC_DEVICE wide_number rsa_combine(rsa_item item)
{
    GC_GLOBAL const struct gc_rsa_private_key *key = item.key;
    GC_GLOBAL const struct gc_rsa_modulus *of_p = &key->p.modulus;
    number b = rsa_root(item, &key->q);
    number a = rsa_root(item, &key->p);
    modulus p = modulus_load(of_p), q = modulus_load(&key->q.modulus);

    number minus_one = p.value;
    EACH_MEMBER (m)
        minus_one.limb[0][m] -= TEAM_RANK(m) == 0;
    b = montgomery_leave(b, q);
    number minus_b = montgomery_multiply(rsa_enter(b, p, of_p), rsa_enter(minus_one, p, of_p), p);
    number q_inverse = rsa_enter(number_load(key->q_inverse, GC_RSA_MAX_SIZE, 0), p, of_p);
    number multiple =
        montgomery_leave(montgomery_multiply(number_add(a, minus_b), q_inverse, p), p);
    return number_multiply_add(q.value, multiple, b);
}

/* Whether the result's public power is the input, modulo one prime: all ones, or zero. */
GC_OUTLINED gc_u32 rsa_check(wide_number result, rsa_item item,
                             GC_GLOBAL const struct gc_rsa_modulus *prime)
{
    modulus n = modulus_load(prime);
    number power =
        rsa_public_power(rsa_enter_wide(result, n, prime), item.key->public_key.exponent, n);

    power = montgomery_leave(power, n);
    return number_equal(power,
                        montgomery_leave(rsa_enter_bytes(item.input, item.size, n, prime), n));
}

/*
 * Returns all ones; or zero, with the output zeroed, if the input is out of range or the result is
 * wrong. One that was right for only one prime would give that prime away (Boneh, DeMillo and
 * Lipton, 1997), so the check comes before any byte is written.
 */
GC_DEVICE gc_u32 rsa_private(GC_GLOBAL unsigned char *output, rsa_item item)
{
    wide_number result = rsa_combine(item);
    gc_u32 passed = rsa_is_in_range(item.input, item.size, &item.key->public_key);

    passed &= rsa_check(result, item, &item.key->p.modulus);
    passed &= rsa_check(result, item, &item.key->q.modulus);
    number_writer writer = {output, item.size, passed, 0, 0};
    return number_write(number_write(writer, result.low), result.high).mask;
}

#endif
#endif

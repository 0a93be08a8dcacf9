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

typedef struct {
    GC_GLOBAL const struct gc_rsa_private_key *key;
    GC_GLOBAL const unsigned char *input, *blind;
    gc_u32 size;
    GC_GLOBAL gc_u32 *scratch;
} rsa_item;

/*
 * The numbers in scratch memory: a power for each value of a window of four bits, and two that must
 * wait. Those would otherwise spill from the registers to a stack, which nothing wipes.
 */
enum { RSA_POWERS = 16, RSA_BLINDED = RSA_POWERS, RSA_ROOT_OF_Q };
enum { RSA_LOW, RSA_HIGH }; /* the result, once the powers are spent */

GC_DEVICE void rsa_put(GC_GLOBAL gc_u32 *scratch, gc_u32 place, number n)
{
    EACH_LIMB (i)
        EACH_MEMBER (m)
            scratch[(place * LIMBS + i) * TEAM_SIZE + TEAM_RANK(m)] = n.limb[i][m];
}

GC_DEVICE number rsa_get(GC_GLOBAL const gc_u32 *scratch, gc_u32 place)
{
    number n;
    EACH_LIMB (i)
        EACH_MEMBER (m)
            n.limb[i][m] = scratch[(place * LIMBS + i) * TEAM_SIZE + TEAM_RANK(m)];
    return n;
}

/* The residue of low + R high. */
GC_DEVICE number rsa_enter_wide(number low, number high, modulus n,
                                GC_GLOBAL const struct gc_rsa_modulus *of)
{
    low = rsa_enter(low, n, of);
    return number_add(low, rsa_enter(rsa_enter(high, n, of), n, of));
}

GC_OUTLINED number rsa_enter_bytes(GC_GLOBAL const unsigned char *bytes, gc_u32 size, modulus n,
                                   GC_GLOBAL const struct gc_rsa_modulus *of)
{
    return rsa_enter_wide(number_load(bytes, size, 0), number_load(bytes, size, 1), n, of);
}

/* Reads every power, and keeps one by a mask. */
GC_DEVICE number rsa_select_power(GC_GLOBAL const gc_u32 *scratch, gc_u32 wanted)
{
    number chosen = {{{0}}};
    GC_ROLLED
    for (gc_u32 place = 0; place < RSA_POWERS; place++) {
        number power = rsa_get(scratch, place);
        gc_u32 mask = word_is_zero(place ^ wanted);
        EACH_LIMB (i)
            EACH_MEMBER (m)
                chosen.limb[i][m] |= mask & power.limb[i][m];
    }
    return chosen;
}

/* base^(d - 1), where d is the prime's exponent. That is odd, so the 1 is its lowest bit. */
GC_DEVICE number rsa_secret_power(number base, modulus n,
                                  GC_GLOBAL const struct gc_rsa_prime *prime,
                                  GC_GLOBAL gc_u32 *scratch)
{
    number power = rsa_enter(number_small(1), n, &prime->modulus);

    GC_ROLLED
    for (gc_u32 place = 0; place < RSA_POWERS; place++) {
        rsa_put(scratch, place, power);
        power = montgomery_multiply(power, base, n);
    }
    power = rsa_get(scratch, 0);
    GC_ROLLED
    for (int window = RSA_BITS / 2 / 4 - 1; window >= 0; window--) {
        gc_u32 digit = prime->exponent[GC_RSA_MAX_SIZE - 1 - window / 2] >> window % 2 * 4;
        GC_ROLLED
        for (int i = 0; i < 4; i++)
            power = montgomery_multiply(power, power, n);
        power =
            montgomery_multiply(power, rsa_select_power(scratch, digit & (window ? 15 : 14)), n);
    }
    return power;
}

/*
 * The residue of x^d modulo one prime, where x is the input. The secret exponent meets only x r^e,
 * for the blind r. With u = x r^(e - 1), the result is (u r)^(d - 1) u, which needs no 1 / r.
 */
GC_OUTLINED number rsa_root(rsa_item item, GC_GLOBAL const struct gc_rsa_prime *prime)
{
    GC_GLOBAL const struct gc_rsa_modulus *of = &prime->modulus;
    modulus n = modulus_load(of);

    rsa_put(item.scratch, RSA_BLINDED, rsa_enter_bytes(item.input, item.size, n, of));
    number r = rsa_enter_bytes(item.blind, item.size, n, of);
    number u = rsa_public_power(r, item.key->public_key.exponent - 1, n);
    u = montgomery_multiply(u, rsa_get(item.scratch, RSA_BLINDED), n);
    rsa_put(item.scratch, RSA_BLINDED, u);

    number power = rsa_secret_power(montgomery_multiply(u, r, n), n, prime, item.scratch);
    return montgomery_multiply(power, rsa_get(item.scratch, RSA_BLINDED), n);
}

/* Garner's formula: b + q ((a - b) / q mod p), for the roots a modulo p and b modulo q. */
GC_DEVICE wide_number rsa_combine(rsa_item item)
{
    GC_GLOBAL const struct gc_rsa_private_key *key = item.key;
    GC_GLOBAL const struct gc_rsa_modulus *of_p = &key->p.modulus, *of_q = &key->q.modulus;

    number b = rsa_root(item, &key->q);
    rsa_put(item.scratch, RSA_ROOT_OF_Q, montgomery_leave(b, modulus_load(of_q)));
    number a = rsa_root(item, &key->p);

    modulus p = modulus_load(of_p);
    number minus_one = p.value;
    EACH_MEMBER (m)
        minus_one.limb[0][m] -= TEAM_RANK(m) == 0;
    minus_one = rsa_enter(minus_one, p, of_p);
    b = rsa_enter(rsa_get(item.scratch, RSA_ROOT_OF_Q), p, of_p);
    a = number_add(a, montgomery_multiply(b, minus_one, p));
    a = montgomery_multiply(a, rsa_enter(number_load(key->q_inverse, GC_RSA_MAX_SIZE, 0), p, of_p),
                            p);
    a = montgomery_leave(a, p);
    number q = number_load(of_q->value, GC_RSA_MAX_SIZE, 0);
    return number_multiply_add(a, q, rsa_get(item.scratch, RSA_ROOT_OF_Q));
}

/* Whether the result's public power is the input, modulo one prime: all ones, or zero. */
GC_OUTLINED gc_u32 rsa_check(rsa_item item, GC_GLOBAL const struct gc_rsa_modulus *prime)
{
    modulus n = modulus_load(prime);
    number result =
        rsa_enter_wide(rsa_get(item.scratch, RSA_LOW), rsa_get(item.scratch, RSA_HIGH), n, prime);
    number power = montgomery_leave(rsa_public_power(result, item.key->public_key.exponent, n), n);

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
    rsa_put(item.scratch, RSA_LOW, result.low);
    rsa_put(item.scratch, RSA_HIGH, result.high);

    gc_u32 passed = rsa_is_in_range(item.input, item.size, &item.key->public_key);
    passed &= rsa_check(item, &item.key->p.modulus);
    passed &= rsa_check(item, &item.key->q.modulus);

    number_writer writer = {output, item.size, passed, 0, 0};
    writer = number_write(writer, rsa_get(item.scratch, RSA_LOW));
    return number_write(writer, rsa_get(item.scratch, RSA_HIGH)).mask;
}

#endif
#endif

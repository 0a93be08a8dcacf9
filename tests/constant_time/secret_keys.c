/*
 * secret_keys NAME...
 *
 * As secret_run, for the host's build of the public-key kernels, and for the check of OAEP.
 */
#include <string.h>
#include <valgrind/memcheck.h>

#include "kernels/base/numbers.h"
#include "kernels/pubkey/ed25519.h"
#include "kernels/pubkey/x25519.h"
#include "kernels/rsa/padding.h"
#include "tests/support/check.h"

#define RSA_BITS 2048
#include "kernels/pubkey/rsa.h"

enum { RSA_SIZE = RSA_BITS / 8 };

static uint8_t secret[RSA_SIZE], out[RSA_SIZE];

/* Valgrind has followed the secrets all the way if no byte of the result is defined. */
static void check_secret(const void *bytes, size_t size)
{
    uint8_t undefined[RSA_SIZE] = {0};
    CHECK(VALGRIND_GET_VBITS(bytes, undefined, size) == 1 && !memchr(undefined, 0, size));
    memset(out, 0, sizeof out);
}

static void run_x25519(void)
{
    words_store(out, x25519(words_load(secret), words_load(secret + GC_CURVE_SIZE)));
    check_secret(out, GC_CURVE_SIZE);
}

static void run_ed25519(void)
{
    static const uint8_t identity[GC_CURVE_SIZE] = {1};

    ed25519_keygen(out, out + GC_CURVE_SIZE, GC_ED25519_PAIR_SIZE, secret);
    check_secret(out, GC_CURVE_SIZE + GC_ED25519_PAIR_SIZE);
    for (gc_u32 size = GC_ED25519_PAIR_SIZE; size <= GC_ED25519_CHILD_SIZE; size += 32) {
        ed25519_sign(out, secret, size, secret, 200);
        check_secret(out, GC_ED25519_SIGNATURE_SIZE);
        ed25519_add_pair(out, secret, size, secret + size);
        check_secret(out, GC_ED25519_CHILD_SIZE);
    }
    CHECK(ed25519_add_public(out, identity, secret));
    check_secret(out, GC_CURVE_SIZE);
}

static void run_ed25519_verify(void)
{
    out[0] = ed25519_verify(secret, secret, secret, 0);
}

static void run_rsa(void)
{
    static gc_u32 scratch[GC_RSA_SCRATCH_NUMBERS * TEAM_SIZE * LIMBS];
    struct gc_rsa_private_key key = {0};

    VALGRIND_MAKE_MEM_UNDEFINED(&key, sizeof key);
    key.public_key.exponent = 65537;
    rsa_private(out, (rsa_item){&key, secret, secret, RSA_SIZE, scratch});
    check_secret(out, RSA_SIZE);
}

static void run_oaep(void)
{
    struct gc_padder padder;
    size_t start = 0;

    CHECK(gc_padder_open(&padder, RSA_SIZE, GC_RSA_SHA256, (struct gc_bytes){out, 0}));
    CHECK(gc_oaep_decode(&padder, &start, memcpy(out, secret, RSA_SIZE), 16));
    gc_padder_close(&padder);
    check_secret(&start, 1);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } runs[] = {{"x25519", run_x25519},
                {"ed25519", run_ed25519},
                {"ed25519-verify", run_ed25519_verify},
                {"rsa", run_rsa},
                {"oaep", run_oaep}};

    VALGRIND_MAKE_MEM_UNDEFINED(secret, sizeof secret);
    for (int i = 1; i < argc; i++) {
        for (size_t r = 0; r < GC_COUNT(runs); r++) {
            if (strcmp(argv[i], runs[r].name) == 0) {
                runs[r].run();
                printf("ran %s\n", argv[i]);
            }
        }
    }
    return 0;
}

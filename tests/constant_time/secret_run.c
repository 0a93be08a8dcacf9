/*
 * secret_run [-bitsliced] CIPHER...
 *
 * Runs each cipher both ways at every SIMD level, with a key and data that Valgrind takes to be
 * undefined. It then reports any branch or address that depends on them (Langley's ctgrind, 2010).
 */
#include <string.h>
#include <valgrind/memcheck.h>

#include "kernels/cpu/simd.h"
#include "kernels/engine/engine.h"
#include "tests/support/check.h"

/* Whole batches at the widest level, and then part of one. */
enum { SIZE = 16 * 301 };

/* Valgrind has followed the secrets all the way if no bit of the result is defined. */
static bool is_secret(const uint8_t *bytes, size_t size)
{
    uint8_t undefined[SIZE] = {0}, all = 0xff;
    CHECK(VALGRIND_GET_VBITS(bytes, undefined, size) == 1);
    for (size_t i = 0; i < size; i++)
        all &= undefined[i];
    return all == 0xff;
}

static void run(struct gc_engine *engine, const struct gc_cipher *cipher,
                enum gc_direction direction)
{
    uint8_t secret[GC_MAX_KEY_SIZE] = {0}, iv[GC_MAX_IV_SIZE] = {0}, in[SIZE] = {0},
            out[SIZE] = {0};
    struct gc_job job = {.last = true, .in = in, .out = out};
    job.in_size = gc_cipher_pads(cipher) ? SIZE : SIZE - 5;

    VALGRIND_MAKE_MEM_UNDEFINED(secret, sizeof secret);
    VALGRIND_MAKE_MEM_UNDEFINED(in, sizeof in);
    CHECK_OK(gc_key_create(&job.key, cipher, direction, secret, iv));
    CHECK_OK(gc_engine_run(engine, &job));
    CHECK(job.out_size == job.in_size && is_secret(out, job.out_size));
    gc_key_destroy(job.key);
}

int main(int argc, char **argv)
{
    bool bitsliced = argc > 1 && strcmp(argv[1], "-bitsliced") == 0;

    for (enum gc_simd level = GC_SIMD_SCALAR; level <= gc_simd_best(); level++) {
        struct gc_engine_config config = {.backend = "cpu", .simd = gc_simd_name(level)};
        struct gc_engine *engine = NULL;
        CHECK_OK(gc_engine_open(&engine, &config));
        for (int i = 1 + bitsliced; i < argc; i++) {
            const struct gc_cipher *cipher = NULL;
            CONTEXT("%s, %s", argv[i], config.simd);
            CHECK_OK(gc_cipher_find(&cipher, argv[i]));
            if (bitsliced)
                CHECK_OK(gc_cipher_bitsliced(&cipher));
            run(engine, cipher, GC_ENCRYPT);
            run(engine, cipher, GC_DECRYPT);
            printf("ran %s, %s\n", argv[i], config.simd);
        }
        gc_engine_close(engine);
    }
    return 0;
}

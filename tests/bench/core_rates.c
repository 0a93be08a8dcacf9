/*
 * One core's rate in CTR, in GB/s, by gpucrypt and by libgcrypt: the same cached buffers, in turns,
 * and the same output. Prints the cipher and the two rates.
 */
#include <gcrypt.h>
#include <string.h>

#include "kernels/base/clock.h"
#include "kernels/base/numbers.h"
#include "kernels/engine/engine.h"
#include "tests/support/check.h"

enum { SIZE = 1 << 18, TURNS = 201 };

static _Alignas(64) uint8_t in[SIZE], ours[SIZE], theirs[SIZE];

static void compare(struct gc_engine *engine, const char *name, int algorithm)
{
    double times[2][TURNS];
    const struct gc_cipher *cipher;
    struct gc_job job = {.in = in, .in_size = SIZE, .out = ours};
    gcry_cipher_hd_t handle;

    CHECK_OK(gc_cipher_find(&cipher, name));
    CHECK_OK(gc_key_create(&job.key, cipher, GC_ENCRYPT, in, in));
    CHECK(!gcry_cipher_open(&handle, algorithm, GCRY_CIPHER_MODE_CTR, 0));
    CHECK(!gcry_cipher_setkey(handle, in, cipher->key_size) && !gcry_cipher_setctr(handle, in, 16));

    for (int turn = 0; turn < TURNS; turn++, job.offset += SIZE) {
        double start = gc_now();
        CHECK_OK(gc_engine_run(engine, &job));
        double middle = gc_now();
        CHECK(!gcry_cipher_encrypt(handle, theirs, SIZE, in, SIZE));
        times[0][turn] = middle - start;
        times[1][turn] = gc_now() - middle;
        CHECK(memcmp(ours, theirs, SIZE) == 0);
    }
    printf("%s %.3f %.3f\n", name, SIZE / gc_median(times[0], TURNS) / 1e9,
           SIZE / gc_median(times[1], TURNS) / 1e9);
    gcry_cipher_close(handle);
    gc_key_destroy(job.key);
}

int main(int argc, char **argv)
{
    struct gc_engine *engine;
    uint64_t seed = 5;

    check_fill(in, SIZE, &seed);
    printf("# libgcrypt-%s\n", gcry_check_version(NULL));
    CHECK_OK(gc_engine_open(
        &engine, &(struct gc_engine_config){.backend = "cpu", .simd = argc > 1 ? argv[1] : NULL}));
    compare(engine, "camellia-128-ctr", GCRY_CIPHER_CAMELLIA128);
    compare(engine, "serpent-128-ctr", GCRY_CIPHER_SERPENT128);
    compare(engine, "twofish-128-ctr", GCRY_CIPHER_TWOFISH128);
    gc_engine_close(engine);
    return 0;
}

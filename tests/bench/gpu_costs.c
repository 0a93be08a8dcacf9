/* gpu-costs BACKEND: the milliseconds of each step of a GPU run, taken alone. */
#include <string.h>

#include "kernels/base/clock.h"
#include "kernels/base/numbers.h"
#include "kernels/engine/engine.h"
#include "kernels/gpu/slot.h"
#include "tests/support/check.h"

enum { BUFFER = 1 << 20, BUFFERS = 32, REPEATS = 8 };

static double mark;

static void lap(const char *step, double share)
{
    double now = gc_now();
    printf("%s\t%.4f\n", step, (now - mark) * 1e3 / share);
    mark = gc_now();
}

static void round_trips(struct gc_gpu *gpu, struct gc_slot *slot, uint8_t **buffers,
                        const char *step)
{
    mark = gc_now();
    for (int i = 0; i < REPEATS * BUFFERS; i++) {
        CHECK_OK(gpu->driver->upload(gpu, slot->queue, slot->in, 0, buffers[i % BUFFERS], BUFFER));
        CHECK_OK(
            gpu->driver->download(gpu, slot->queue, buffers[i % BUFFERS], slot->in, 0, BUFFER));
    }
    CHECK_OK(gpu->driver->wait(gpu, slot->queue));
    lap(step, REPEATS * BUFFERS);
}

int main(int argc, char **argv)
{
    struct gc_engine *engine;
    const struct gc_cipher *cipher;
    struct gc_slot *slot;
    uint8_t *pinned[BUFFERS], *pageable[BUFFERS];

    CHECK(argc == 2 && strcmp(argv[1], "cpu") != 0 && strcmp(argv[1], "auto") != 0);
    CHECK_OK(gc_cipher_find(&cipher, "aes-128-ecb"));
    for (int i = 0; i < BUFFERS; i++) {
        pageable[i] = malloc(BUFFER);
        CHECK(pageable[i]);
        memset(pageable[i], i, BUFFER);
    }

    mark = gc_now();
    CHECK_OK(gc_engine_open(&engine, &(struct gc_engine_config){.backend = argv[1]}));
    lap("start the driver", 1);
    CHECK_OK(gc_engine_admit(engine, cipher, GC_ENCRYPT));
    lap("load and test a kernel", 1);
    struct gc_gpu *gpu = (struct gc_gpu *)gc_engine_device(engine);
    for (int i = 0; i < BUFFERS; i++)
        pinned[i] = gc_pinned_alloc(&gpu->pinner, BUFFER);
    lap("pin 1 MiB", BUFFERS);

    CHECK_OK(gc_slot_take(gpu, &slot, BUFFER));
    round_trips(gpu, slot, pinned, "1 MiB there and back, pinned");
    round_trips(gpu, slot, pageable, "1 MiB there and back, pageable");
    gc_slot_give_back(gpu, slot);
    for (int i = 0; i < REPEATS * BUFFERS; i++)
        memcpy(pinned[i % BUFFERS], pageable[i % BUFFERS], BUFFER);
    lap("copy 1 MiB on the host", REPEATS * BUFFERS);

    for (int i = 0; i < BUFFERS; i++)
        gc_pinned_free(pinned[i]);
    lap("wipe and unpin 1 MiB", BUFFERS);
    gc_engine_close(engine);
    for (int i = 0; i < BUFFERS; i++)
        free(pageable[i]);
    return 0;
}

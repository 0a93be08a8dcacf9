#include "tests/support/engines.h"

#include <string.h>

#include "kernels/base/numbers.h"
#include "kernels/cpu/simd.h"
#include "kernels/gpu/gpu.h"
#include "tests/support/check.h"

static struct test_engine engines[16];
static size_t count;

static bool add(struct gc_engine_config config)
{
    const char *only = getenv("BACKEND");
    struct test_engine *added = &engines[count];

    if (only && strcmp(only, config.backend) != 0)
        return false;
    config.threads = 4;
    gc_status status = gc_engine_open(&added->engine, &config);
    if (status == GC_ERR_UNAVAILABLE && !only) {
        printf("# skip: %s\n", gc_failure());
        return false;
    }
    CHECK_OK(status);
    added->gpu = strcmp(config.backend, "cpu") != 0;
    added->lesser = config.simd || config.local_memory;
    added->slow = added->gpu && !getenv("FULL") &&
                  ((const struct gc_gpu *)gc_engine_device(added->engine))->fixed_grid;
    gc_engine_describe(added->engine, added->name, sizeof added->name - 32);
    if (config.local_memory)
        sprintf(strchr(added->name, '\0'), " in %zu bytes", config.local_memory);
    printf("# on %s\n", added->name);
    count++;
    return true;
}

const struct test_engine *engines_open(bool with_lesser)
{
    if (add((struct gc_engine_config){.backend = "cpu"}) && with_lesser)
        for (enum gc_simd level = GC_SIMD_SCALAR; level < gc_simd_best(); level++)
            add((struct gc_engine_config){.backend = "cpu", .simd = gc_simd_name(level)});
    if (add((struct gc_engine_config){.backend = "cuda"}) && with_lesser)
        add((struct gc_engine_config){.backend = "cuda", .local_memory = 64 * GC_KIB});
    if (add((struct gc_engine_config){.backend = "opencl"}) && with_lesser) {
        add((struct gc_engine_config){.backend = "opencl", .local_memory = 48 * GC_KIB});
        if (getenv("FULL")) /* each layout compiles every kernel again */
            add((struct gc_engine_config){.backend = "opencl", .local_memory = 16 * GC_KIB});
    }
    CHECK(count > 0);
    return engines;
}

bool engine_takes_case(const struct test_engine *engine)
{
    static unsigned cases[GC_COUNT(engines)];

    return !engine->slow || cases[engine - engines]++ % 5 == 0;
}

static void close_last(void)
{
    gc_engine_close(engines[--count].engine);
    engines[count].engine = NULL;
}

void engines_close_slow(void)
{
    while (count > 1 && engines[count - 1].slow)
        close_last();
}

void engines_close(void)
{
    while (count > 0)
        close_last();
}

#include <pthread.h>
#include <string.h>

#include "pinned/pool.h"
#include "pinned/secret.h"
#include "tests/support/check.h"

static _Atomic int live;
static bool refusing;

static void *lend(void *context, size_t size, void **handle)
{
    if (refusing)
        return NULL;
    live++;
    *handle = context;
    return malloc(size);
}

static void take_back(void *context, void *memory, size_t size, void *handle)
{
    CHECK(handle == context);
    for (size_t i = 0; i < size; i++)
        CHECK(((char *)memory)[i] == 0);
    live--;
    free(memory);
}

static const struct gc_pinner pinner = {lend, take_back, &refusing};

static void memory_goes_back_to_its_driver_wiped(void)
{
    char *memory = gc_pinned_alloc(&pinner, 1000);
    CHECK(memory && live == 1);
    memset(memory, 'p', 1000);
    CHECK(gc_pinned_by(&pinner, memory + 10, 990));
    CHECK(!gc_pinned_by(&pinner, memory + 10, 991));
    CHECK(!gc_pinned_by(NULL, memory, 1));
    gc_pinned_free(memory);
    CHECK(live == 0);
}

/* Whether the kernel lists this flag for the mapping that holds `address`. */
static bool has_flag(const void *address, const char *flag)
{
    char line[512], *rest;
    bool inside = false, found = false;
    FILE *maps = fopen("/proc/self/smaps", "r");

    CHECK(maps);
    while (fgets(line, sizeof line, maps)) {
        uintptr_t start = strtoull(line, &rest, 16);
        if (*rest == '-')
            inside =
                start <= (uintptr_t)address && (uintptr_t)address < strtoull(rest + 1, NULL, 16);
        found |= inside && strncmp(line, "VmFlags:", 8) == 0 && strstr(line, flag);
    }
    fclose(maps);
    return found;
}

static void a_driver_that_refuses_leaves_locked_plain_pages(void)
{
    refusing = true;
    char *memory = gc_pinned_alloc(&pinner, 1000);
    refusing = false;
    CHECK(memory && !gc_pinned_by(&pinner, memory, 1000));
    CHECK(has_flag(memory, " lo") && has_flag(memory, " dd"));
    gc_pinned_free(memory);
}

static void secrets_stay_out_of_core_dumps(void)
{
    char *secret = gc_secret_alloc(100);
    CHECK(secret && has_flag(secret, " dd") && !has_flag(&live, " dd"));
    gc_secret_free(secret);
}

static void the_pool_recycles_the_best_fit(void)
{
    struct gc_pool *pool = gc_pool_create(&pinner);
    void *small = gc_pool_get(pool, 100), *large = gc_pool_get(pool, 5000);

    gc_pool_put(pool, small);
    gc_pool_put(pool, large);
    CHECK(gc_pool_get(pool, 50) == small && gc_pool_get(pool, 50) == large);
    CHECK(gc_pool_allocations(pool) == 2);
    gc_pool_put(pool, small);
    gc_pool_put(pool, large);

    for (size_t size = 6000; size < 7000; size += 100)
        gc_pool_put(pool, memset(gc_pool_get(pool, size), 1, size));
    CHECK(live == 2);
    gc_pool_destroy(pool);
    CHECK(live == 0);
}

static void *churn(void *pool)
{
    for (int i = 0; i < 500; i++) {
        volatile pthread_t *owner = gc_pool_get(pool, 64 + i % 3 * 64);
        *owner = pthread_self();
        sched_yield();
        CHECK(pthread_equal(*owner, pthread_self()));
        gc_pool_put(pool, (void *)owner);
    }
    return NULL;
}

static void no_buffer_has_two_users(void)
{
    struct gc_pool *pool = gc_pool_create(&pinner);
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        CHECK(pthread_create(&threads[i], NULL, churn, pool) == 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    CHECK(live <= 4);
    gc_pool_destroy(pool);
}

int main(void)
{
    RUN(memory_goes_back_to_its_driver_wiped);
    RUN(a_driver_that_refuses_leaves_locked_plain_pages);
    RUN(secrets_stay_out_of_core_dumps);
    RUN(the_pool_recycles_the_best_fit);
    RUN(no_buffer_has_two_users);
    return check_end();
}

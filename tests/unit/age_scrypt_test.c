/* The bound on the memory of parallel scrypts, seen from libcrypto's allocator. */
#include <openssl/crypto.h>
#include <string.h>
#include <unistd.h>

#include "io/format/age/envelope.h"
#include "kernels/base/numbers.h"
#include "kernels/base/workers.h"
#include "tests/support/check.h"

enum { THREADS = 12, ALLOWED = GC_AGE_SCRYPT_BUDGET_KIB >> GC_AGE_SCRYPT_COST };

static _Atomic unsigned arrived, running;
static _Atomic bool filled, exceeded;

/* Holds each scrypt at its large allocation, so that they pile up, and then refuses it. */
static void *allocate(size_t size, const char *file, int line)
{
    (void)file, (void)line;
    if (size < GC_KIB << GC_AGE_SCRYPT_COST)
        return malloc(size);

    unsigned count = ++running;
    filled |= count == ALLOWED;
    exceeded |= count > ALLOWED;
    for (int i = 0; i < 1000 && !(filled && arrived == THREADS); i++)
        usleep(10000);
    usleep(50000);
    running--;
    return NULL;
}

static gc_status seal(void *passphrase, uint64_t index)
{
    struct gc_key *key = NULL;
    uint8_t *header;
    size_t size;

    (void)index;
    arrived++;
    CHECK(gc_age_seal(&key, &header, &size, passphrase, NULL) == GC_ERR_LIBCRYPTO);
    CHECK(strstr(gc_failure(), "needs 256 MiB"));
    free(header);
    return GC_OK;
}

static void as_many_run_at_once_as_the_budget_holds(void)
{
    struct gc_age_key *passphrase;
    struct gc_workers *workers;

    CHECK(CRYPTO_set_mem_functions(allocate, NULL, NULL));
    CHECK_OK(gc_age_key_from_passphrase(&passphrase, "a", 1));
    CHECK_OK(gc_workers_create(&workers, THREADS));
    CHECK_OK(gc_workers_spread(workers, THREADS, seal, passphrase));
    CHECK(filled && !exceeded);
    gc_workers_destroy(workers);
    gc_age_keys_free(passphrase);
}

int main(void)
{
    RUN(as_many_run_at_once_as_the_budget_holds);
    return check_end();
}

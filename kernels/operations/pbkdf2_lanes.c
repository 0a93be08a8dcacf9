/* PBKDF2 on the CPU, one item to each lane of a vector. */
#include "kernels/operations/pbkdf2_lanes.h"

#include "kernels/base/numbers.h"
#include "kernels/hash/columns.h"
#include "kernels/hash/pbkdf2.h"
#include "pinned/secret.h"

enum { LANES = GC_VECTOR_SIZE / SHA_WORD_SIZE };
enum { STACK_USED = 256 * GC_VECTOR_SIZE }; /* by run_bundle(), with room to spare */

/* The few compressions before the rounds run on every lane alike, and one lane is kept. */
static void begin_lane(struct pbkdf2_chain *chains, size_t lane, struct gc_bytes password,
                       struct gc_bytes salt)
{
    struct pbkdf2_chain chain;

    pbkdf2_begin(&chain, password.data, (gc_u32)password.size, salt.data, (gc_u32)salt.size);
    for (int i = 0; i < 8; i++) {
        chains->inner[i][lane] = chain.inner[i][0];
        chains->outer[i][lane] = chain.outer[i][0];
        chains->u[i][lane] = chain.u[i][0];
    }
}

static __attribute__((noinline)) void run_bundle(const struct gc_slice *slice, size_t first)
{
    size_t count = gc_min(slice->count - first, LANES);
    struct pbkdf2_chain chains = {0};
    sha_word sums[8];

    for (size_t lane = 0; lane < count; lane++)
        begin_lane(&chains, lane, gc_slice_bytes(slice, GC_PBKDF2_PASSWORD, first + lane),
                   gc_slice_bytes(slice, GC_PBKDF2_SALT, first + lane));
    pbkdf2_finish(sums, &chains, slice->batch->parameters[GC_PBKDF2_ROUNDS]);
    for (size_t lane = 0; lane < count; lane++) {
        sha_scalar sum[8];
        for (int i = 0; i < 8; i++)
            sum[i] = sums[i][lane];
        sha_store(gc_slice_bytes(slice, GC_PBKDF2_BLOCK, first + lane).data, sum);
        gc_slice_finish(slice, first + lane, true);
    }
}

/* Most of the secrets on the stack are spilled registers, which have no name to wipe them by. */
static __attribute__((noinline)) void wipe_stack(void)
{
    uint8_t stack[STACK_USED];
    gc_wipe(stack, sizeof stack);
}

void GC_NAME(const struct gc_slice *slice)
{
    for (size_t first = 0; first < slice->count; first += LANES)
        run_bundle(slice, first);
    wipe_stack();
}

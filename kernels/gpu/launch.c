#include "kernels/gpu/launch.h"

#include "kernels/base/numbers.h"
#include "kernels/gpu/key_copy.h"

enum { LEAST_BUNDLES = 4 }; /* for each thread, or filling the tables would be most of the work */

size_t gc_gpu_job_room(const struct gc_job *job)
{
    return gc_round_up(gc_max(job->in_size, gc_job_output_size(job)), job->key->cipher->block_size);
}

static gc_status launch_blocks(struct gc_gpu *gpu, void *queue, const struct gc_job *job,
                               struct gc_gpu_call call)
{
    const struct gc_primitive *primitive = job->key->cipher->primitive;
    size_t share = LEAST_BUNDLES * call.kernel.threads * primitive->bundle * primitive->block_size;
    struct gc_launch parameters = gc_job_launch(job);

    call.groups = gc_gpu_groups(gpu, &call.kernel, gc_units(job->in_size, share));
    call.parameters = &parameters;
    call.parameters_size = sizeof parameters;
    return gpu->driver->launch(gpu, queue, &call);
}

static gc_status launch_chunks(struct gc_gpu *gpu, void *queue, const struct gc_job *job,
                               struct gc_gpu_call call, struct gc_verdicts *verdicts)
{
    struct gc_chunk_launch parameters = gc_job_chunk_launch(job);

    call.groups = gc_gpu_groups(gpu, &call.kernel, parameters.count);
    call.parameters = &parameters;
    call.parameters_size = sizeof parameters;
    if (job->key->kernel == GC_KERNEL_SEAL)
        return gpu->driver->launch(gpu, queue, &call);

    gc_status status = gc_verdicts_reset(gpu, verdicts, parameters.count);
    parameters.ticket = verdicts->ticket;
    call.buffers[call.buffer_count++] = verdicts->device;
    if (status == GC_OK)
        status = gpu->driver->launch(gpu, queue, &call);
    return status == GC_OK ? gc_verdicts_fetch(gpu, queue, verdicts) : status;
}

gc_status gc_gpu_launch_job(struct gc_gpu *gpu, void *queue, const struct gc_job *job, void *out,
                            void *in, struct gc_verdicts *verdicts)
{
    const struct gc_cipher *cipher = job->key->cipher;
    struct gc_gpu_call call = {.buffers = {out, in}, .buffer_count = 3};

    gc_status status = gc_gpu_schedule(gpu, job->key, &call.buffers[2]);
    if (status == GC_OK)
        status = gpu->driver->load(gpu, &call.kernel, &cipher->primitive->module, job->key->kernel);
    if (status != GC_OK)
        return status;
    return cipher->aead ? launch_chunks(gpu, queue, job, call, verdicts)
                        : launch_blocks(gpu, queue, job, call);
}

gc_status gc_gpu_conclude_job(struct gc_job *job, const struct gc_verdicts *verdicts)
{
    if (job->key->kernel == GC_KERNEL_OPEN) {
        size_t passed = gc_verdicts_passed(verdicts);
        if (passed < gc_job_chunk_count(job)) {
            job->out_size = passed * job->key->framing.out_unit;
            return gc_job_reject(job);
        }
    }
    job->out_size = gc_job_output_size(job);
    return GC_OK;
}

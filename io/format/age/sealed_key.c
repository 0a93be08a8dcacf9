#include "io/format/age/sealed_key.h"

#include "kernels/engine/engine.h"

gc_status gc_age_decrypt_key_file(struct gc_job *job, const char *name)
{
    struct gc_engine *engine = NULL;

    gc_status status =
        gc_engine_open(&engine, &(struct gc_engine_config){.backend = "cpu", .threads = 1});
    if (status == GC_OK)
        status = gc_engine_run(engine, job);
    if (status != GC_OK)
        gc_explain("%s: %s", name, gc_failure());
    gc_engine_close(engine);
    return status;
}

#include "kernels/cpu/simd.h"

#define GC_CPU_LIBCRYPTO(file) NULL
#define GC_CPU_OURS(file) &gc_scalar_##file

#define GC_CIPHER(file, ...) extern const struct gc_cpu_cipher gc_scalar_##file;
#include "kernels/ciphers/list.h"
#undef GC_CIPHER

static const struct gc_cpu_cipher *const scalar[GC_PRIMITIVE_COUNT] = {
#define GC_CIPHER(file, cpu, ...) cpu(file),
#include "kernels/ciphers/list.h"
#undef GC_CIPHER
};

const char *gc_simd_name(enum gc_simd level)
{
    static const char *const names[] = {"scalar", "portable", "avx2", "vaes", "avx512"};
    return names[level];
}

enum gc_simd gc_simd_best(void)
{
    return GC_SIMD_SCALAR;
}

const struct gc_cpu_cipher *gc_simd_cipher(const struct gc_primitive *primitive, enum gc_simd level)
{
    (void)level;
    return scalar[primitive->id];
}

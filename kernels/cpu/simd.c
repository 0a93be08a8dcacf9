#include "kernels/cpu/simd.h"

#include "kernels/cpu/run.h"

#define GC_CIPHER(file, ...)                                                                \
    extern const struct gc_cpu_cipher gc_scalar_##file, gc_portable_##file, gc_avx2_##file, \
        gc_vaes_##file, gc_avx512_##file;
#include "kernels/ciphers/list.h"
#undef GC_CIPHER

#ifdef __x86_64__

#include <cpuid.h>

#define IF_X86(functions) functions

/* Not every compiler's __builtin_cpu_supports() knows this one. */
static bool has_vaes(void)
{
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && ecx & bit_VAES;
}

enum gc_simd gc_simd_best(void)
{
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("aes"))
        return GC_SIMD_PORTABLE;
    if (!has_vaes())
        return GC_SIMD_AVX2;
    bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi") &&
                      __builtin_cpu_supports("gfni");
    return has_avx512 ? GC_SIMD_AVX512 : GC_SIMD_VAES;
}

#else

#define IF_X86(functions) NULL

enum gc_simd gc_simd_best(void)
{
    return GC_SIMD_PORTABLE;
}

#endif

/* In the order of enum gc_simd. */
#define GC_CPU_LIBCRYPTO(file) NULL
#define GC_CPU_OURS(file)                                                                     \
    &gc_scalar_##file, &gc_portable_##file, IF_X86(&gc_avx2_##file), IF_X86(&gc_vaes_##file), \
        IF_X86(&gc_avx512_##file)

static const struct gc_cpu_cipher *const ciphers[GC_PRIMITIVE_COUNT][GC_SIMD_COUNT] = {
#define GC_CIPHER(file, cpu, ...) {cpu(file)},
#include "kernels/ciphers/list.h"
#undef GC_CIPHER
};

const char *gc_simd_name(enum gc_simd level)
{
    static const char *const names[] = {"scalar", "portable", "avx2", "vaes", "avx512"};
    return names[level];
}

const struct gc_cpu_cipher *gc_simd_cipher(const struct gc_primitive *primitive, enum gc_simd level)
{
    while (level > GC_SIMD_SCALAR && !ciphers[primitive->id][level])
        level--;
    return ciphers[primitive->id][level];
}

gc_parallel_function *gc_simd_parallel(size_t block_size, enum gc_simd level)
{
    extern gc_parallel_function gc_portable_parallel_2, gc_avx2_parallel_2, gc_avx512_parallel_2,
        gc_portable_parallel_4, gc_avx2_parallel_4, gc_avx512_parallel_4;
    static gc_parallel_function *const functions[2][3] = {
        {gc_portable_parallel_2, IF_X86(gc_avx2_parallel_2), IF_X86(gc_avx512_parallel_2)},
        {gc_portable_parallel_4, IF_X86(gc_avx2_parallel_4), IF_X86(gc_avx512_parallel_4)},
    };
    return functions[block_size == 16][(level >= GC_SIMD_AVX2) + (level >= GC_SIMD_AVX512)];
}

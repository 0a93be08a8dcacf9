/*
 * The macros and types with which ciphers and modes are written once, for CUDA, OpenCL C and host
 * C.
 *
 * A gc_word is a 32-bit word of one block. Where the host defines GC_LANES, it is a vector that
 * holds that word of GC_LANES blocks; so code may branch on keys, but never on words.
 */
#ifndef GC_DIALECT_H
#define GC_DIALECT_H

#if defined(__OPENCL_VERSION__)

typedef uint gc_u32;
typedef ulong gc_u64;
#define GC_DEVICE static inline __attribute__((always_inline))
#define GC_GLOBAL __global
#define GC_LOCAL __local
#define GC_CONSTANT __constant

#else

#include <stdbool.h>
#include <stdint.h>

typedef uint32_t gc_u32;
typedef uint64_t gc_u64;
#define GC_GLOBAL
#define GC_LOCAL
#define GC_CONSTANT const
#if defined(__CUDACC__)
#define GC_DEVICE [[maybe_unused]] static __device__ __forceinline__
#else
#define GC_DEVICE static inline __attribute__((always_inline, unused))
#define GC_HOST 1
#endif

#endif

#if defined(GC_HOST) && !defined(__clang__)
#define GC_UNROLL _Pragma("GCC unroll 64")
#define GC_ROLLED _Pragma("GCC unroll 1")
#else
#define GC_UNROLL _Pragma("unroll")
#define GC_ROLLED _Pragma("unroll 1")
#endif

/* GC_OUTLINED is a GC_DEVICE too large to copy into each caller. GC_TABLE defines a constant. */
#if defined(__OPENCL_VERSION__)
#define GC_OUTLINED static __attribute__((noinline, unused))
#define GC_TABLE static __constant
#elif defined(__CUDACC__)
#define GC_OUTLINED [[maybe_unused]] static __device__ __noinline__
#define GC_TABLE [[maybe_unused]] static __constant__ const
#else
#define GC_OUTLINED static __attribute__((noinline, unused))
#define GC_TABLE static const __attribute__((unused))
#endif

#ifdef GC_LANES
typedef gc_u32 gc_word __attribute__((vector_size(4 * GC_LANES)));
#else
typedef gc_u32 gc_word;
#endif

/* A GC_BUNDLE for rounds that are one long chain: how many it takes to keep a CPU's vectors busy.
 */
#ifndef GC_INTERLEAVE
#define GC_INTERLEAVE 1
#endif

/* The words of the key schedule. In a batch, each thread has its own. */
#ifdef GC_PRIVATE_KEYS
typedef const gc_u32 *gc_keys;
#else
typedef GC_CONSTANT gc_u32 *gc_keys;
#endif

/* Hides a secret mask's value from the compiler, which could otherwise turn its use into a branch.
 */
GC_DEVICE gc_u32 gc_opaque(gc_u32 mask)
{
#if defined(__OPENCL_VERSION__) && !defined(GC_NVIDIA_OPENCL)
    volatile gc_u32 hidden = mask;
    return hidden;
#else
    __asm__("" : "+r"(mask));
    return mask;
#endif
}

/* Every compiler turns these into one instruction, where there is one. */
GC_DEVICE gc_word gc_rotl(gc_word x, gc_u32 bits)
{
#if defined(__CUDACC__)
    return __funnelshift_l(x, x, bits);
#elif defined(__OPENCL_VERSION__)
    return rotate(x, bits);
#else
    return x << (bits & 31) | x >> (-bits & 31);
#endif
}

GC_DEVICE gc_word gc_rotr(gc_word x, gc_u32 bits)
{
    return gc_rotl(x, 32 - bits);
}

/* Nibble i of `selector` says which of the eight bytes of `low` and `high` becomes byte i. */
GC_DEVICE gc_word gc_permute(gc_word low, gc_word high, gc_u32 selector)
{
#if defined(__CUDACC__)
    return __byte_perm(low, high, selector);
#elif defined(GC_NVIDIA_OPENCL)
    gc_word bytes;
    __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(bytes) : "r"(low), "r"(high), "r"(selector));
    return bytes;
#else
    gc_word bytes = low & 0;
    GC_UNROLL
    for (gc_u32 i = 0; i < 4; i++) {
        gc_u32 from = selector >> 4 * i & 7;
        bytes |= ((from < 4 ? low : high) >> 8 * (from & 3) & 0xff) << 8 * i;
    }
    return bytes;
#endif
}

/*
 * A byte of `word` times `scale`, which is below 256, plus `base`. On NVIDIA that is one dot
 * product, and it runs beside the logic unit, which the rounds keep busy.
 */
GC_DEVICE gc_u32 gc_scale_byte(gc_u32 word, gc_u32 byte, gc_u32 scale, gc_u32 base)
{
#if defined(__CUDACC__) || defined(GC_NVIDIA_OPENCL)
    gc_u32 sum;
    __asm__("dp4a.u32.u32 %0, %1, %2, %3;"
            : "=r"(sum)
            : "r"(word), "r"(scale << 8 * byte), "r"(base));
    return sum;
#else
    return (word >> 8 * byte & 0xff) * scale + base;
#endif
}

GC_DEVICE gc_word gc_byte_swap(gc_word x)
{
    return gc_permute(x, x, 0x0123);
}

/*
 * Defines name(a, b, c) as a bitwise formula. On NVIDIA it is one instruction, named outright: left
 * to itself, the compiler groups a circuit's operators in a way that takes more.
 */
#if defined(__CUDACC__) || defined(GC_NVIDIA_OPENCL)
#define GC_GATE(name, formula)                                    \
    GC_DEVICE gc_word name(gc_word x, gc_word y, gc_word z)       \
    {                                                             \
        enum { a = 0xf0, b = 0xcc, c = 0xaa };                    \
        gc_word result;                                           \
        __asm__("lop3.b32 %0, %1, %2, %3, %4;"                    \
                : "=r"(result)                                    \
                : "r"(x), "r"(y), "r"(z), "n"(0xff & (formula))); \
        return result;                                            \
    }
#else
#define GC_GATE(name, formula)                              \
    GC_DEVICE gc_word name(gc_word a, gc_word b, gc_word c) \
    {                                                       \
        return formula;                                     \
    }
#endif

#endif

/*
 * Built programs, in $XDG_CACHE_HOME/gpucrypt or ~/.cache/gpucrypt. They hold no key. The cache
 * only saves time, so whatever goes wrong with it is a miss.
 */
#ifndef GC_OPENCL_CACHE_H
#define GC_OPENCL_CACHE_H

#include <stddef.h>
#include <stdint.h>

/* `identity` is every text that the binary depends on, then NULL. The caller frees the result. */
uint8_t *gc_cache_load(const char *const *identity, size_t *size);

void gc_cache_store(const char *const *identity, const uint8_t *binary, size_t size);

#endif

target_sources(gc_kernels PRIVATE cpu/simd.c)

foreach(cipher IN LISTS cpu_ciphers)
  add_cipher_object(gc_scalar_${cipher} cpu/blocks.c ${cipher})
endforeach()

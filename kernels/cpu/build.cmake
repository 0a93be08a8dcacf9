target_sources(gc_kernels PRIVATE cpu/simd.c)

set(scalar_flags "")
set(portable_flags -DGC_VECTOR_SIZE=16)
set(avx2_flags -DGC_VECTOR_SIZE=32 -mavx2 -maes)
set(vaes_flags ${avx2_flags} -mvaes)
set(avx512_flags -DGC_VECTOR_SIZE=64 -mavx512f -mavx512bw -mavx512vl -mavx512vbmi -mgfni)

# Defines gc_LEVEL_CIPHER, for simd.c to choose from.
function(add_cpu_cipher level cipher source)
  add_cipher_object(gc_${level}_${cipher} ${source} ${cipher})
  target_compile_definitions(gc_${level}_${cipher} PRIVATE GC_LEVEL=${level})
  target_compile_options(gc_${level}_${cipher} PRIVATE ${${level}_flags} -Wno-psabi)
endfunction()

include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" x86_64)

foreach(cipher IN LISTS cpu_ciphers)
  add_cpu_cipher(scalar ${cipher} cpu/blocks.c)
  add_cpu_cipher(portable ${cipher} cpu/blocks.c)
  if(x86_64)
    set(source cpu/${cipher}_sliced.c)
    if(NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${source})
      set(source cpu/blocks.c)
    endif()
    add_cpu_cipher(avx2 ${cipher} ${source})
    add_cpu_cipher(avx512 ${cipher} ${source})
  endif()
endforeach()

if(x86_64)
  add_cpu_cipher(vaes camellia cpu/camellia_sliced.c)
endif()

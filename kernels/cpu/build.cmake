target_sources(gc_kernels PRIVATE cpu/simd.c)

# For each level: the bytes in a vector, GC_INTERLEAVE, and the instructions.
set(portable_level 16 2)
set(avx2_level 32 3 -mavx2 -maes)
set(vaes_level ${avx2_level} -mvaes)
set(avx512_level 64 2 -mavx512f -mavx512bw -mavx512vl -mavx512vbmi -mgfni)

# Defines gc_LEVEL_CIPHER, for simd.c to choose from. Further arguments go to the compiler.
function(add_cpu_cipher level cipher source)
  add_cipher_object(gc_${level}_${cipher} ${source} ${cipher})
  target_compile_options(gc_${level}_${cipher} PRIVATE -DGC_LEVEL=${level} ${ARGN})
  if(GPUCRYPT_SANITIZE) # instrumented, the unrolled rounds would take minutes to optimise
    target_compile_options(gc_${level}_${cipher} PRIVATE -O1 -g1)
  endif()
endfunction()

# On x86 a file CIPHER_sliced.c, if there is one, takes the place of the cipher's own rounds.
function(add_simd_cipher level cipher)
  set(flags ${${level}_level})
  list(POP_FRONT flags size interleave)
  set(source cpu/${cipher}_sliced.c)
  if(level STREQUAL portable OR NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${source})
    set(source cpu/blocks.c)
    # Lookups go a lane at a time, and it takes 16 lanes to hide the trip through memory.
    file(STRINGS ciphers/${cipher}.h uses_tables REGEX "^#define GC_USES_TABLES 1")
    if(uses_tables)
      set(size 64)
      list(APPEND flags -Wno-psabi) # such wide vectors never leave the file
    endif()
  endif()
  add_cpu_cipher(${level} ${cipher} ${source} -DGC_VECTOR_SIZE=${size}
                 -DGC_INTERLEAVE=${interleave} ${flags})
endfunction()

include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" GC_X86_64)

foreach(cipher IN LISTS cpu_ciphers)
  add_cpu_cipher(scalar ${cipher} cpu/blocks.c)
  add_simd_cipher(portable ${cipher})
  if(GC_X86_64)
    add_simd_cipher(avx2 ${cipher})
    add_simd_cipher(avx512 ${cipher})
  endif()
endforeach()
if(GC_X86_64)
  add_simd_cipher(vaes camellia)
endif()

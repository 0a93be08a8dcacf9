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

function(add_parallel_modes level words)
  set(name gc_${level}_parallel_${words})
  set(flags ${${level}_level})
  list(POP_FRONT flags size interleave)
  add_library(${name} OBJECT cpu/parallel.c)
  target_compile_options(${name} PRIVATE -DGC_NAME=${name} -DGC_BLOCK_WORDS=${words} ${flags})
  target_sources(gc_kernels PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

function(add_pbkdf2 level bits)
  set(name gc_${level}_pbkdf2_${bits})
  set(flags ${${level}_level})
  list(POP_FRONT flags size interleave)
  add_library(${name} OBJECT operations/pbkdf2_lanes.c)
  target_compile_options(${name} PRIVATE -DGC_NAME=${name} -DSHA_BITS=${bits}
                                         -DGC_VECTOR_SIZE=${size} ${flags})
  target_sources(gc_kernels PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" GC_X86_64)
set(levels portable)
if(GC_X86_64)
  list(APPEND levels avx2 avx512)
endif()

foreach(level IN LISTS levels)
  add_parallel_modes(${level} 2)
  add_parallel_modes(${level} 4)
  add_pbkdf2(${level} 256)
  add_pbkdf2(${level} 512)
endforeach()
foreach(cipher IN LISTS cpu_ciphers)
  add_cpu_cipher(scalar ${cipher} cpu/blocks.c)
  foreach(level IN LISTS levels)
    add_simd_cipher(${level} ${cipher})
  endforeach()

  # Only sliced code can use the AES instructions, so for the rest VAES is AVX2 by another name.
  if(GC_X86_64 AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/cpu/${cipher}_sliced.c)
    add_simd_cipher(vaes ${cipher})
  else()
    set_property(SOURCE cpu/simd.c APPEND PROPERTY COMPILE_DEFINITIONS
                                                   gc_vaes_${cipher}=gc_avx2_${cipher})
  endif()
endforeach()

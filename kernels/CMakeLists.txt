file(GLOB sources CONFIGURE_DEPENDS base/*.c catalogue/*.c engine/*.c gpu/*.c job/*.c
     operations/*.c rsa/*.c)
list(FILTER sources EXCLUDE REGEX "/primitive\\.c$") # compiled once for each cipher, below
list(FILTER sources EXCLUDE REGEX "/pbkdf2_lanes\\.c$") # once for each SIMD level
add_library(gc_kernels STATIC ${sources} cpu/aead.c cpu/backend.c cpu/chained.c cpu/libcrypto.c
                              cpu/verify.c)
target_include_directories(gc_kernels SYSTEM PUBLIC ${ZSTD_INCLUDE_DIR})
target_link_libraries(gc_kernels PUBLIC gc_pinned OpenSSL::Crypto ${CMAKE_DL_LIBS})

# `ciphers` is every row of list.h, and `cpu_ciphers` those that the CPU does not leave to libcrypto.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ciphers/list.h)
file(STRINGS ciphers/list.h rows REGEX "^GC_CIPHER\\(")
foreach(row IN LISTS rows)
  string(REGEX MATCH "\\(([a-z0-9_]+), ([A-Z_]+)" row "${row}")
  list(APPEND ciphers ${CMAKE_MATCH_1})
  if(CMAKE_MATCH_2 STREQUAL GC_CPU_OURS)
    list(APPEND cpu_ciphers ${CMAKE_MATCH_1})
  endif()
endforeach()

# `batch_modules` has batch_NAME for each row of operations.h, and batch_NAME_* are its fields.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS catalogue/operations.h)
file(STRINGS catalogue/operations.h rows REGEX "^GC_(OPERATION|STEP)\\(")
foreach(row IN LISTS rows)
  if(NOT row MATCHES "\\(([a-z0-9_]+), \"(.+)\", ([0-9]+), (true|false), ([A-Za-z0-9_]+)\\)")
    message(FATAL_ERROR "cannot read this row of operations.h: ${row}")
  endif()
  set(module batch_${CMAKE_MATCH_1})
  list(APPEND batch_modules ${module})
  set(${module}_source ${CMAKE_MATCH_2})
  set(${module}_threads ${CMAKE_MATCH_3})
  set(${module}_tables ${CMAKE_MATCH_4})
  set(${module}_variant ${CMAKE_MATCH_5})
endforeach()

# Compiles `source` around one cipher's file, as the object library `name`.
function(add_cipher_library name source cipher)
  add_library(${name} OBJECT ${source})
  target_compile_definitions(${name} PRIVATE GC_FILE=${cipher}
                                             GC_CIPHER_SOURCE="kernels/ciphers/${cipher}.h")
endfunction()

# The same, into gc_kernels.
function(add_cipher_object name source cipher)
  add_cipher_library(${name} ${source} ${cipher})
  target_sources(gc_kernels PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

foreach(cipher IN LISTS ciphers)
  add_cipher_object(gc_primitive_${cipher} catalogue/primitive.c ${cipher})
endforeach()

include(cpu/build.cmake)
include(cuda/build.cmake)
include(opencl/build.cmake)

add_subdirectory(library)

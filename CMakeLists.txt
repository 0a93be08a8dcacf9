cmake_minimum_required(VERSION 3.22)
project(gpucrypt VERSION 1.1.0 LANGUAGES C
        DESCRIPTION "A fast and safe replacement for openssl enc")

option(GPUCRYPT_CUDA "Build the CUDA back end if the toolkit is found" ON)
option(GPUCRYPT_OPENCL "Build the OpenCL back end if its headers are found" ON)
option(GPUCRYPT_TESTS "Build the tests" OFF)
option(GPUCRYPT_WERROR "Treat compiler warnings as errors" OFF)
set(GPUCRYPT_CUDA_ARCH "" CACHE STRING "One CUDA architecture, such as 90, in place of all")
set(GPUCRYPT_SANITIZE "" CACHE STRING "Sanitizers for the host code, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(TestBigEndian)
test_big_endian(big_endian)
if(big_endian OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8 OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  message(FATAL_ERROR "gpucrypt needs 64-bit little-endian Linux")
endif()

find_package(OpenSSL 3.0 REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

# These libraries are loaded on first use, so the build needs only their headers.
find_path(ZSTD_INCLUDE_DIR zstd.h REQUIRED)
find_path(ARCHIVE_INCLUDE_DIR archive_entry.h REQUIRED)

set(c_flags -Wall -Wextra -Wshadow -Wvla -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
            -Wimplicit-fallthrough -Wpointer-arith -fstack-protector-strong)
if(GPUCRYPT_WERROR)
  list(APPEND c_flags -Werror)
endif()
if(GPUCRYPT_SANITIZE)
  list(APPEND c_flags -g1 -fsanitize=${GPUCRYPT_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${GPUCRYPT_SANITIZE})
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${c_flags}>")
add_compile_definitions(_GNU_SOURCE)
include_directories(${PROJECT_SOURCE_DIR} ${OPENSSL_INCLUDE_DIR})

# One library to a folder; each may use only those before it.
file(GLOB sources CONFIGURE_DEPENDS pinned/*.c)
add_library(gc_pinned STATIC ${sources})
target_link_libraries(gc_pinned PUBLIC Threads::Threads)

add_subdirectory(kernels)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS io/*.c)
list(FILTER sources EXCLUDE REGEX "/io/library/[^/]*$")
add_library(gc_io STATIC ${sources})
target_include_directories(gc_io PUBLIC kernels) # for gpucrypt_file.h, which includes <gpucrypt.h>
target_include_directories(gc_io SYSTEM PUBLIC ${ARCHIVE_INCLUDE_DIR})
target_link_libraries(gc_io PUBLIC gc_kernels ZLIB::ZLIB ${CMAKE_DL_LIBS})

# libgpucrypt holds both library/ folders.
file(GLOB sources CONFIGURE_DEPENDS io/library/*.c)
target_sources(gc_library PRIVATE ${sources})
target_link_libraries(gc_library PRIVATE gc_io)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cmd/*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(gc_cmd STATIC ${sources})
target_link_libraries(gc_cmd PUBLIC gc_io)
target_compile_definitions(gc_cmd PUBLIC GC_VERSION="${PROJECT_VERSION}")

add_executable(gpucrypt cmd/main.c)
target_link_libraries(gpucrypt PRIVATE gc_cmd)

add_subdirectory(scripts/package)

if(GPUCRYPT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

# Every NAME_test.c is a program of its own. libgcrypt and nettle are the independent references.
find_library(GCRYPT_LIBRARY gcrypt REQUIRED)
find_library(NETTLE_LIBRARY nettle REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.c)
add_library(gc_test_support STATIC ${sources})
target_link_libraries(gc_test_support PUBLIC gc_cmd ${GCRYPT_LIBRARY} ${NETTLE_LIBRARY})
target_link_options(gc_test_support INTERFACE LINKER:--as-needed)

file(GLOB programs CONFIGURE_DEPENDS unit/*_test.c)
if(CMAKE_CUDA_COMPILER AND GPUCRYPT_CUDA)
  find_package(CUDAToolkit REQUIRED)
else()
  list(FILTER programs EXCLUDE REGEX "/library_device_test\\.c$")
endif()
foreach(program IN LISTS programs)
  get_filename_component(name ${program} NAME_WE)
  add_executable(${name} ${program})
  if(name MATCHES "^library_(test|file_test|gcm_test|records_test)$")
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/kernels)
    target_compile_definitions(${name} PRIVATE GC_TEST_PLUGINS="${CMAKE_CURRENT_SOURCE_DIR}/plugins")
    target_link_libraries(${name} PRIVATE gc_library OpenSSL::Crypto Threads::Threads)
  elseif(name STREQUAL library_device_test)
    target_link_libraries(${name} PRIVATE gc_library CUDA::cudart_static)
  else()
    target_link_libraries(${name} PRIVATE gc_test_support)
  endif()
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endforeach()
set_tests_properties(engine_test PROPERTIES COST 100) # the longest starts first

# install.bats builds the examples; this only lists them in compile_commands.json, for clang-tidy.
add_library(gc_example OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/docs/examples/ctr.c
            ${PROJECT_SOURCE_DIR}/docs/examples/range.c)
target_include_directories(gc_example PRIVATE ${PROJECT_SOURCE_DIR}/kernels ${PROJECT_SOURCE_DIR}/io)

# Folders that build tools for the bats tests.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  get_filename_component(folder ${folder} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

# Instrumenting the unrolled rounds is two thirds of a sanitizer build, and they are arithmetic on
# registers. One cipher always stays instrumented, for the buffer handling that they share.
option(GPUCRYPT_INSTRUMENT_ROUNDS "Instrument the rounds of every CPU cipher" ON)
if(GPUCRYPT_SANITIZE AND NOT GPUCRYPT_INSTRUMENT_ROUNDS)
  get_directory_property(rounds DIRECTORY ${PROJECT_SOURCE_DIR}/kernels BUILDSYSTEM_TARGETS)
  list(FILTER rounds INCLUDE REGEX "^gc_(scalar|portable|avx2|vaes|avx512)_")
  list(FILTER rounds EXCLUDE REGEX "_parallel_|^gc_portable_serpent$")
  foreach(target IN LISTS rounds)
    target_compile_options(${target} PRIVATE -fno-sanitize=all -g0 -O0)
  endforeach()
endif()

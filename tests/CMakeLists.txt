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
  if(name STREQUAL library_test)
    target_link_libraries(${name} PRIVATE gc_library OpenSSL::Crypto Threads::Threads)
  elseif(name STREQUAL library_device_test)
    target_link_libraries(${name} PRIVATE gc_library CUDA::cudart_static)
  else()
    target_link_libraries(${name} PRIVATE gc_test_support)
  endif()
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900
                                          ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache)
endforeach()

# install.bats builds the example; this only lists it in compile_commands.json, for clang-tidy.
add_library(gc_example OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/docs/examples/ctr.c)
target_include_directories(gc_example PRIVATE ${PROJECT_SOURCE_DIR}/kernels)

# Folders that build tools for the bats tests.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  get_filename_component(folder ${folder} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

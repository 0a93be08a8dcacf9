# Every NAME_test.c is a program of its own. libgcrypt and nettle are the independent references.
find_library(GCRYPT_LIBRARY gcrypt REQUIRED)
find_library(NETTLE_LIBRARY nettle REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.c)
if(sources)
add_library(gc_test_support STATIC ${sources})
target_link_libraries(gc_test_support PUBLIC gc_io ${GCRYPT_LIBRARY} ${NETTLE_LIBRARY})
else()
add_library(gc_test_support INTERFACE)
target_link_libraries(gc_test_support INTERFACE gc_io ${GCRYPT_LIBRARY} ${NETTLE_LIBRARY})
endif()
target_link_options(gc_test_support INTERFACE LINKER:--as-needed)

file(GLOB programs CONFIGURE_DEPENDS *_test.c)
foreach(program IN LISTS programs)
  get_filename_component(name ${program} NAME_WE)
  add_executable(${name} ${program})
  target_link_libraries(${name} PRIVATE gc_test_support)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900
                                          ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache)
endforeach()

# Folders that build tools for the bats tests.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  get_filename_component(folder ${folder} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

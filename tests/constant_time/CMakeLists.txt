# Valgrind cannot run a program that has sanitizers.
find_path(VALGRIND_INCLUDE_DIR valgrind/memcheck.h)
if(VALGRIND_INCLUDE_DIR AND NOT GPUCRYPT_SANITIZE)
  foreach(program secret_run secret_keys)
    add_executable(${program} ${program}.c)
    target_include_directories(${program} SYSTEM PRIVATE ${VALGRIND_INCLUDE_DIR})
    target_link_libraries(${program} PRIVATE gc_kernels)
  endforeach()
endif()

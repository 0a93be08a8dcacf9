# Valgrind cannot run a program that has sanitizers.
find_path(VALGRIND_INCLUDE_DIR valgrind/memcheck.h)
if(VALGRIND_INCLUDE_DIR AND NOT GPUCRYPT_SANITIZE)
  add_executable(secret_run secret_run.c)
  target_include_directories(secret_run SYSTEM PRIVATE ${VALGRIND_INCLUDE_DIR})
  target_link_libraries(secret_run PRIVATE gc_kernels)
endif()

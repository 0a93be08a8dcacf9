# device.c defines the table of back ends, so the linker leaves the real one in its archive.
add_executable(device_test device_test.c device.c)
target_link_libraries(device_test PRIVATE gc_test_support)
target_link_options(device_test PRIVATE LINKER:--wrap=gc_trial_copy)
add_test(NAME device_test COMMAND device_test)
set_tests_properties(device_test PROPERTIES TIMEOUT 900)

add_executable(lying_test lying_test.c device.c)
target_link_libraries(lying_test PRIVATE gc_test_support)
add_test(NAME lying_test COMMAND lying_test)
set_tests_properties(lying_test PROPERTIES TIMEOUT 900)

add_executable(gpucrypt-faulty ${PROJECT_SOURCE_DIR}/cmd/main.c device.c)
target_link_libraries(gpucrypt-faulty PRIVATE gc_cmd)
set_target_properties(gpucrypt-faulty PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# opencl_faults.bats puts this folder on the library path.
find_library(REAL_OPENCL libOpenCL.so.1)
if(GPUCRYPT_OPENCL AND OPENCL_INCLUDE_DIR AND REAL_OPENCL)
  add_library(faulty_opencl MODULE opencl.c)
  target_include_directories(faulty_opencl SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
  target_compile_definitions(faulty_opencl PRIVATE REAL_OPENCL="${REAL_OPENCL}")
  target_link_libraries(faulty_opencl PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(faulty_opencl PROPERTIES OUTPUT_NAME OpenCL SUFFIX .so.1)
endif()

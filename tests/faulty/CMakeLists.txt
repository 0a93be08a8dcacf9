# device.c defines the table of back ends, so the linker leaves the real one in its archive.
add_executable(device_test device_test.c device.c)
target_link_libraries(device_test PRIVATE gc_test_support)
target_link_options(device_test PRIVATE LINKER:--wrap=gc_trial_copy)
add_test(NAME device_test COMMAND device_test)
set_tests_properties(device_test PROPERTIES TIMEOUT 900)

add_executable(gpucrypt-faulty ${PROJECT_SOURCE_DIR}/cmd/main.c device.c)
target_link_libraries(gpucrypt-faulty PRIVATE gc_cmd)
set_target_properties(gpucrypt-faulty PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

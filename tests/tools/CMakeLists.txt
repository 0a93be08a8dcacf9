# Beside gpucrypt, so that the bats tests find it on PATH.
add_executable(on-terminal on_terminal.c)
set_target_properties(on-terminal PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(known-answers known_answers.c)
target_link_libraries(known-answers PRIVATE gc_test_support)
set_target_properties(known-answers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(lock lock.c)
target_link_libraries(lock PRIVATE gc_test_support)
set_target_properties(lock PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(describe-flags describe_flags.c)
target_link_libraries(describe-flags PRIVATE gc_cmd)
set_target_properties(describe-flags PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

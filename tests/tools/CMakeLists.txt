# Beside gpucrypt, so that the bats tests find it on PATH.
add_executable(on-terminal on_terminal.c)
set_target_properties(on-terminal PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

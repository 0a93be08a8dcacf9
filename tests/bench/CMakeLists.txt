# The instruments of scripts/bench and scripts/gpu-check.
foreach(name file-digest core-rates gpu-costs zstd-rates record-costs)
  string(REPLACE - _ source ${name})
  add_executable(${name} ${source}.c)
  target_link_libraries(${name} PRIVATE gc_test_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.c)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

add_library(gc_library SHARED ${sources})
target_link_libraries(gc_library PRIVATE gc_kernels)
target_compile_definitions(gc_library PRIVATE GC_VERSION="${PROJECT_VERSION}")
# nodelete: the catalogue and the CUDA runtime keep state for the life of the process.
target_link_options(gc_library PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
set_target_properties(gc_library PROPERTIES
  OUTPUT_NAME gpucrypt
  EXPORT_NAME gpucrypt
  VERSION ${PROJECT_VERSION}
  SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  C_VISIBILITY_PRESET default # the version script chooses
  LINK_DEPENDS ${exports})

if(GPUCRYPT_OPENCL)
  find_path(OPENCL_INCLUDE_DIR CL/cl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
endif()
if(NOT GPUCRYPT_OPENCL OR NOT OPENCL_INCLUDE_DIR)
  message(STATUS "OpenCL back end: no")
  return()
endif()
message(STATUS "OpenCL back end: yes")

# Defines gc_opencl_source_NAME: the file `frame` around the file `source`.
function(embed_opencl name frame source variant)
  set(embedded ${CMAKE_CURRENT_BINARY_DIR}/opencl_${name}.c)
  add_custom_command(
    OUTPUT ${embedded}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DNAME=${name} -DFRAME=${frame}
            -DSOURCE=${source} -DVARIANT=${variant} -DOUTPUT=${embedded}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/opencl/embed.cmake
    DEPENDS opencl/embed.cmake
    DEPFILE ${embedded}.d
    VERBATIM)
  target_sources(gc_kernels PRIVATE ${embedded})
endfunction()

foreach(cipher IN LISTS ciphers)
  embed_opencl(${cipher} opencl/kernels.cl ciphers/${cipher}.h 0)
endforeach()
foreach(module IN LISTS batch_modules)
  embed_opencl(${module} opencl/batch.cl ${${module}_source} ${${module}_variant})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS opencl/*.c)
target_sources(gc_kernels PRIVATE ${sources})
target_compile_definitions(gc_kernels PRIVATE GC_HAVE_OPENCL)
target_include_directories(gc_kernels SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_link_libraries(gc_kernels PRIVATE ${CMAKE_DL_LIBS})

if(GPUCRYPT_OPENCL)
  find_path(OPENCL_INCLUDE_DIR CL/cl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
endif()
if(NOT GPUCRYPT_OPENCL OR NOT OPENCL_INCLUDE_DIR)
  message(STATUS "OpenCL back end: no")
  return()
endif()
message(STATUS "OpenCL back end: yes")

file(GLOB headers CONFIGURE_DEPENDS ciphers/*.h modes/*.h)
foreach(cipher IN LISTS ciphers)
  set(embedded ${CMAKE_CURRENT_BINARY_DIR}/opencl_${cipher}.c)
  add_custom_command(
    OUTPUT ${embedded}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DCIPHER=${cipher} -DOUTPUT=${embedded}
            -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
    DEPENDS ${headers} opencl/kernels.cl opencl/embed.cmake
    VERBATIM)
  target_sources(gc_kernels PRIVATE ${embedded})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS opencl/*.c)
target_sources(gc_kernels PRIVATE ${sources})
target_compile_definitions(gc_kernels PRIVATE GC_HAVE_OPENCL)
target_include_directories(gc_kernels SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_link_libraries(gc_kernels PRIVATE ${CMAKE_DL_LIBS})

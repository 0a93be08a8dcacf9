# Every NAME_fuzz.c is a libFuzzer target; scripts/fuzz builds and runs them. Other builds only
# list them in compile_commands.json, for clang-tidy.
file(GLOB programs CONFIGURE_DEPENDS *_fuzz.c)
foreach(program IN LISTS programs)
  get_filename_component(name ${program} NAME_WE)
  if(GPUCRYPT_SANITIZE MATCHES fuzzer-no-link)
    add_executable(${name} ${program})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT EXCLUDE_FROM_ALL ${program})
  endif()
  target_link_libraries(${name} PRIVATE gc_cmd gc_test_support)
endforeach()
target_link_options(arguments_fuzz PRIVATE LINKER:--wrap=gc_cipher_list)

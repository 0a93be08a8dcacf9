# The wheel's native parts: the library beside the modules, and the command on PATH.
cmake_minimum_required(VERSION 3.22)
project(gpucrypt_wheel LANGUAGES NONE)

set(GPUCRYPT_BUILD "" CACHE PATH "A finished build folder to pack, in place of compiling")
if(NOT GPUCRYPT_BUILD)
  enable_language(C)
  set(GPUCRYPT_BUILD ${PROJECT_BINARY_DIR}/native)
  add_subdirectory(.. ${GPUCRYPT_BUILD})
endif()

# A wheel cannot hold the symbolic link that has the soname, so pack a copy of its target.
set(library ${PROJECT_BINARY_DIR}/libgpucrypt.so.1)
install(CODE "file(COPY_FILE [[${GPUCRYPT_BUILD}/libgpucrypt.so.1]] [[${library}]])" COMPONENT wheel)
install(PROGRAMS ${library} DESTINATION gpucrypt COMPONENT wheel)
install(PROGRAMS ${GPUCRYPT_BUILD}/gpucrypt DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)

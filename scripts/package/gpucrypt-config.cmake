# Defines gpucrypt::gpucrypt.
include(${CMAKE_CURRENT_LIST_DIR}/gpucrypt-targets.cmake)

cmake_minimum_required(VERSION 3.22)
project(ctr LANGUAGES C)

find_package(gpucrypt 1.0 REQUIRED)
add_executable(ctr ctr.c)
target_link_libraries(ctr PRIVATE gpucrypt::gpucrypt)

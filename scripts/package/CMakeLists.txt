# What `cmake --install` and `cpack` do.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(root ${PROJECT_SOURCE_DIR})
set(data ${CMAKE_INSTALL_DATADIR})

install(TARGETS gpucrypt)
foreach(name gpucrypt-age gpucrypt-age-keygen) # never plain age, which would shadow the real one
  file(CREATE_LINK gpucrypt ${PROJECT_BINARY_DIR}/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/${name} TYPE BIN)
endforeach()
install(FILES ${root}/docs/gpucrypt.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY ${root}/docs/ TYPE DOC PATTERN gpucrypt.1 EXCLUDE)
install(FILES ${root}/LICENSE TYPE DOC)
install(FILES ${root}/cmd/args/completions/gpucrypt.bash
        DESTINATION ${data}/bash-completion/completions RENAME gpucrypt)
install(FILES ${root}/cmd/args/completions/gpucrypt.zsh
        DESTINATION ${data}/zsh/site-functions RENAME _gpucrypt)
install(FILES ${root}/cmd/args/completions/gpucrypt.fish DESTINATION ${data}/fish/vendor_completions.d)

install(PROGRAMS ${root}/cmd/desktop/gpucrypt-desktop TYPE BIN)
install(FILES ${root}/cmd/desktop/gpucrypt.xml DESTINATION ${data}/mime/packages)
install(FILES ${root}/cmd/desktop/gpucrypt-open.desktop ${root}/cmd/desktop/gpucrypt-seal.desktop
        DESTINATION ${data}/applications)
install(FILES ${root}/cmd/desktop/gpucrypt-dolphin.desktop DESTINATION ${data}/kio/servicemenus)

set(cmake_package ${CMAKE_INSTALL_LIBDIR}/cmake/gpucrypt)
install(TARGETS gc_library EXPORT gpucrypt INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${root}/kernels/gpucrypt.h ${root}/kernels/gpucrypt_batch.h
              ${root}/io/gpucrypt_file.h TYPE INCLUDE)
install(EXPORT gpucrypt NAMESPACE gpucrypt:: FILE gpucrypt-targets.cmake DESTINATION ${cmake_package})
write_basic_package_version_file(gpucrypt-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES gpucrypt-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/gpucrypt-config-version.cmake
        DESTINATION ${cmake_package})

# The .pc file goes by its own place, so it is right for a --prefix given later, and in the .tar.gz.
file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(gpucrypt.pc.in gpucrypt.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gpucrypt.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/debian.cmake)
set(CPACK_PACKAGE_CONTACT "The gpucrypt authors")
set(CPACK_PACKAGE_DESCRIPTION "Encrypts files on every core and on CUDA or OpenCL GPUs, in the formats of
OpenSSL and of age. Includes libgpucrypt and its headers.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # which also runs ldconfig
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libarchive13 | libarchive13t64, libzstd1") # loaded on first use
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ocl-icd-libopencl1, zenity")
include(CPack)

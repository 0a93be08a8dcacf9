# CPack runs this on the staged files, to put them where Debian looks.
if(CPACK_GENERATOR STREQUAL DEB)
  set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
  file(RENAME ${share}/doc/gpucrypt/LICENSE ${share}/doc/gpucrypt/copyright)
  execute_process(COMMAND gzip -9n ${share}/man/man1/gpucrypt.1 COMMAND_ERROR_IS_FATAL ANY)
endif()

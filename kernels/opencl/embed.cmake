# cmake -DROOT=dir -DNAME=name -DFRAME=file -DSOURCE=file -DVARIANT=word -DOUTPUT=file.c -P embed.cmake
# Writes FRAME, around SOURCE, as a C string, with the project's includes expanded in place.
# OUTPUT.d lists the files that it read.

set(inputs ${ROOT}/kernels/${FRAME})
file(READ ${inputs} text)
string(REPLACE GC_SOURCE "\"kernels/${SOURCE}\"" text "#define GC_VARIANT ${VARIANT}\n${text}")
while(text MATCHES "#include \"([^\"]+)\"")
  set(directive "${CMAKE_MATCH_0}")
  list(APPEND inputs ${ROOT}/${CMAKE_MATCH_1})
  file(READ ${ROOT}/${CMAKE_MATCH_1} header)
  string(REPLACE "${directive}" "${header}" text "${text}")
endwhile()

string(HEX "${text}" text)
string(REGEX REPLACE "(..)" "\\\\x\\1" text "${text}")
file(WRITE ${OUTPUT} "const char gc_opencl_source_${NAME}[] = \"${text}\";\n")

string(REPLACE " " "\\ " rule "${OUTPUT}:;${inputs}")
string(REPLACE ";" " " rule "${rule}")
file(WRITE ${OUTPUT}.d "${rule}\n")

# cmake -DROOT=dir -DCIPHER=name -DOUTPUT=file.c -P embed.cmake
# Writes kernels.cl for one cipher as a C string, with the project's includes expanded in place.

file(READ ${ROOT}/kernels/opencl/kernels.cl text)
string(REPLACE GC_CIPHER_SOURCE "\"kernels/ciphers/${CIPHER}.h\"" text "${text}")
while(text MATCHES "#include \"([^\"]+)\"")
  set(directive "${CMAKE_MATCH_0}")
  file(READ ${ROOT}/${CMAKE_MATCH_1} header)
  string(REPLACE "${directive}" "${header}" text "${text}")
endwhile()

string(HEX "${text}" text)
string(REGEX REPLACE "(..)" "\\\\x\\1" text "${text}")
file(WRITE ${OUTPUT} "const char gc_opencl_source_${CIPHER}[] = \"${text}\";\n")

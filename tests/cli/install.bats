#!/usr/bin/env bats
# What a user gets from `cmake --install` and from the packages.
load helpers

# Sets PREFIX and LIB. The prefix is not the one that the build was configured with.
stage() {
    DESTDIR=$PWD/stage cmake --install "$BUILD" --prefix /opt/elsewhere >/dev/null
    PREFIX=$PWD/stage/opt/elsewhere
    LIB=$(dirname "$(find "$PREFIX" -name libgpucrypt.so)")
    export PKG_CONFIG_PATH=$LIB/pkgconfig
}

# example_works PROGRAM
example_works() {
    local wanted
    wanted=$(printf 'The quick brown fox jumps over the lazy dog' |
        openssl enc -aes-256-ctr -K "$(printf 010203%058d 0)" -iv "$(printf 040506%026d 0)" |
        od -An -v -tx1 | tr -d ' \n')
    [ "$(LD_LIBRARY_PATH=$LIB "$1")" = "$wanted"$'\njumps' ]
}

# command_works PROGRAM
command_works() {
    sample 100000 >plain
    "$1" enc -aes-256-cbc -pbkdf2 -k secret -in plain -out encrypted
    openssl enc -d -aes-256-cbc -pbkdf2 -k secret -in encrypted | cmp - plain
}

# needs_only_system_libraries PREFIX
needs_only_system_libraries() {
    find "$1" -type f \( -path '*/bin/gpucrypt' -o -name 'libgpucrypt.so.*' \) -exec readelf -d {} + >dynamic
    [ "$(grep -c 'NEEDED.*libcrypto' dynamic)" -eq 2 ]
    run grep -Ev '\[(libcrypto|libz|libc|libdl|librt|libpthread|ld-linux[^.]*)\.so' <(grep -E 'NEEDED|R(UN)?PATH' dynamic)
    [ -z "$output" ]
}

@test "everything is installed below DESTDIR, and the command runs from there" {
    stage
    find stage ! -type d ! -name '*.md' | sed -E "s|^${LIB#"$PWD"/}|LIB|; s|^stage/opt/elsewhere/||
        s/targets-[a-z]+/targets-TYPE/; s/so\.[0-9]+\..*/so.VERSION/" | LC_ALL=C sort >installed
    diff - installed <<'END'
LIB/cmake/gpucrypt/gpucrypt-config-version.cmake
LIB/cmake/gpucrypt/gpucrypt-config.cmake
LIB/cmake/gpucrypt/gpucrypt-targets-TYPE.cmake
LIB/cmake/gpucrypt/gpucrypt-targets.cmake
LIB/libgpucrypt.so
LIB/libgpucrypt.so.1
LIB/libgpucrypt.so.VERSION
LIB/pkgconfig/gpucrypt.pc
bin/gpucrypt
bin/gpucrypt-age
bin/gpucrypt-age-keygen
bin/gpucrypt-desktop
include/gpucrypt.h
include/gpucrypt_batch.h
include/gpucrypt_file.h
share/applications/gpucrypt-open.desktop
share/applications/gpucrypt-seal.desktop
share/bash-completion/completions/gpucrypt
share/doc/gpucrypt/LICENSE
share/doc/gpucrypt/desktop.png
share/doc/gpucrypt/examples/CMakeLists.txt
share/doc/gpucrypt/examples/ctr.c
share/doc/gpucrypt/examples/range.c
share/doc/gpucrypt/examples/tensor.py
share/doc/gpucrypt/speed.svg
share/fish/vendor_completions.d/gpucrypt.fish
share/kio/servicemenus/gpucrypt-dolphin.desktop
share/man/man1/gpucrypt.1
share/mime/packages/gpucrypt.xml
share/zsh/site-functions/_gpucrypt
END
    command_works "$PREFIX/bin/gpucrypt"
    "$PREFIX/bin/gpucrypt-age-keygen" -o key
    "$PREFIX/bin/gpucrypt-age" -e -i key plain | age -d -i key | cmp - plain
    needs_only_system_libraries "$PREFIX"
}

@test "the library exports what its header declares and no more, under a versioned soname" {
    stage
    readelf -d "$LIB/libgpucrypt.so" | grep -F 'Library soname: [libgpucrypt.so.1]'
    cc -E -I"$PREFIX/include" "$PREFIX"/include/*.h | grep -v ^typedef | grep -o 'gpucrypt_[a-z0-9_]*(' |
        sed 's/($/@@GPUCRYPT_1/' | sort -u >declared
    nm -D --defined-only "$LIB/libgpucrypt.so" | awk '$2 != "A" { print $3 }' | sort >exported
    [ -s declared ]
    diff declared exported
}

@test "the C example builds through pkg-config" {
    stage
    read -ra flags < <(pkg-config --cflags --libs gpucrypt)
    cc -std=c99 -Wall -Wextra -pedantic -Werror "$PREFIX/share/doc/gpucrypt/examples/ctr.c" "${flags[@]}"
    example_works ./a.out
}

@test "the example of a range reads what age sealed" {
    stage
    read -ra flags < <(pkg-config --cflags --libs gpucrypt)
    cc -std=c99 -Wall -Wextra -pedantic -Werror "$PREFIX/share/doc/gpucrypt/examples/range.c" "${flags[@]}"
    age-keygen -o key 2>/dev/null
    seq 100000 | age -e -i key -o sealed
    LD_LIBRARY_PATH=$(pkg-config --variable=libdir gpucrypt) ./a.out key sealed | cmp - <(seq 100000 | tail -c 16)
}

@test "the C example builds through find_package" {
    stage
    cmake -S "$PREFIX/share/doc/gpucrypt/examples" -B example -DCMAKE_PREFIX_PATH="$PREFIX"
    cmake --build example
    example_works example/ctr
}

@test "a C++ program can use the header, and sees the package's version" {
    stage
    printf '#include <gpucrypt.h>\n#include <cstdio>\nint main() { std::puts(gpucrypt_version()); }\n' >version.cc
    read -ra flags < <(pkg-config --cflags --libs gpucrypt)
    c++ -Wall -Wextra -pedantic -Werror version.cc "${flags[@]}"
    [ "$(LD_LIBRARY_PATH=$LIB ./a.out)" = "$(pkg-config --modversion gpucrypt)" ]
}

@test "the .tar.gz works wherever it is unpacked" {
    cpack --config "$BUILD/CPackConfig.cmake" -G TGZ -B "$PWD"
    mkdir unpacked
    tar -C unpacked --strip-components=1 -xf gpucrypt-*.tar.gz
    command_works unpacked/bin/gpucrypt
    needs_only_system_libraries unpacked
}

@test "the .deb depends on libcrypto and on no GPU driver, and has Debian's layout" {
    only_in_full
    command -v dpkg-shlibdeps || skip "there is no dpkg-shlibdeps"
    cpack --config "$BUILD/CPackConfig.cmake" -G DEB -B "$PWD"
    depends=$(dpkg-deb -f gpucrypt_*.deb Depends)
    [[ $depends == *libssl3* && ! ${depends,,} =~ cuda|nvidia|opencl ]]
    dpkg-deb -x gpucrypt_*.deb root
    ls root/usr/share/{zsh/vendor-completions/_gpucrypt,man/man1/gpucrypt.1.gz,doc/gpucrypt/copyright}
    command_works root/usr/bin/gpucrypt
    needs_only_system_libraries root
}

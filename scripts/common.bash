# What the scripts share. Nothing here reads standard input or writes standard output.

ROOT=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd)

BUILD_PACKAGES=(build-essential cmake libssl-dev zlib1g-dev opencl-c-headers)
TEST_PACKAGES=("${BUILD_PACKAGES[@]}" acl age attr bats libgcrypt20-dev nettle-dev
    ocl-icd-libopencl1 openssh-client openssl parallel pkg-config pocl-opencl-icd time valgrind)
TEST_PACKAGES+=(bash-completion file fish man-db zsh) # for what is installed
export BUILD_PACKAGES TEST_PACKAGES

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# need PACKAGE...: installs those that are missing, or names them where it cannot.
need() {
    local package missing=()
    if ! command -v apt-get >/dev/null; then
        echo "$0: this needs what Debian calls: $*" >&2
        return
    fi
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    echo "$0: installing ${missing[*]}" >&2
    as_root apt-get update -qq </dev/null >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-remove --no-install-recommends "${missing[@]}" </dev/null >&2
}

# build FOLDER [CMAKE_OPTION...]
build() {
    cmake -S "$ROOT" -B "$1" "${@:2}" </dev/null >&2
    cmake --build "$1" --parallel "$(nproc)" </dev/null >&2
}

# Sets BUILD to a folder that has the tests, and builds it unless the caller has named one.
use_test_build() {
    if [[ -z ${BUILD:-} ]]; then
        BUILD=$ROOT/build
        need "${TEST_PACKAGES[@]}"
        build "$BUILD" -DGPUCRYPT_TESTS=ON "$@"
    fi
    BUILD=$(realpath "$BUILD")
    export BUILD PATH=$BUILD:$PATH
}

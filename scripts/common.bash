# What the scripts share. Nothing here reads standard input or writes standard output.

ROOT=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd)

BUILD_PACKAGES=(build-essential cmake libarchive-dev libssl-dev libzstd-dev zlib1g-dev opencl-c-headers)
TEST_PACKAGES=("${BUILD_PACKAGES[@]}" acl age attr bats jq libgcrypt20-dev nettle-dev ninja-build
    ocl-icd-libopencl1 openssh-client openssl parallel pkg-config pocl-opencl-icd procps time valgrind)
TEST_PACKAGES+=(bash-completion file fish man-db zsh)    # for what is installed
TEST_PACKAGES+=(libarchive-tools zstd) # to read what pack writes
TEST_PACKAGES+=(python3) # for the public-key vectors
TEST_PACKAGES+=(bindfs exfat-fuse exfatprogs fuse3 rclone) # for other file systems
[[ ${FULL:-} != 1 ]] || # for the desktop's dialogs, in a real window
    TEST_PACKAGES+=(desktop-file-utils fonts-dejavu-core libglib2.0-bin shared-mime-info xauth xdotool xvfb zenity)
SANITIZER_PACKAGES=(clang libclang-rt-dev lld)
CLUSTER_PACKAGES=(munge openssh-server python3 slurm-client slurmctld slurmd)
LINT_PACKAGES=(clang clang-format clang-tidy git jq python3-venv shellcheck)
export BUILD_PACKAGES TEST_PACKAGES SANITIZER_PACKAGES CLUSTER_PACKAGES LINT_PACKAGES

# Whether FULL=1 asks for the exhaustive form of everything.
is_full() {
    [[ ${FULL:-} == 1 ]]
}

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

# Installs age 1.3.1, and an OpenSSL with ML-KEM, in build-recent/. Debian's are too old.
need_recent_age() {
    [[ ! -x $ROOT/build-recent/bin/age ]] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "$0: without micromamba, the tests against age 1.3.1 are skipped" >&2
        return
    fi
    micromamba create --quiet --yes --prefix "$ROOT/build-recent" --override-channels \
        --channel conda-forge age=1.3.1 openssl=3.6 </dev/null >&2
}

# configure FOLDER [CMAKE_OPTION...]: a new folder gets Ninja, which keeps the cores busier than make.
configure() {
    local generator=${CMAKE_GENERATOR:-Unix Makefiles}
    ! command -v ninja >/dev/null || generator=Ninja
    CMAKE_GENERATOR=$generator cmake -S "$ROOT" -B "$1" -DGPUCRYPT_TESTS=ON "${@:2}" </dev/null >&2
}

# compile FOLDER [TARGET...]: shows the build's output only if it fails.
compile() {
    local log
    echo "$0: building ${1#"$ROOT/"}" >&2
    log=$(cmake --build "$1" --parallel "$(nproc)" ${2:+--target "${@:2}"} </dev/null 2>&1) || {
        echo "$log" >&2
        return 1
    }
}

# That of the first GPU, or sm_90 where there is none. FULL=1 gives none, which means all.
cuda_architecture() {
    local found
    if is_full; then return; fi
    found=$(nvidia-smi --id=0 --query-gpu=compute_cap --format=csv,noheader 2>/dev/null) || found=9.0
    echo "${found/./}"
}

# Without a GPU no CUDA kernel runs, so nvcc need not optimise them, if it is new enough to be told.
cuda_flags() {
    if is_full || nvidia-smi >/dev/null 2>&1; then return; fi
    [[ $(PATH=$PATH:/usr/local/cuda/bin "${CUDACXX:-nvcc}" --help 2>&1) != *--Ofast-compile* ]] ||
        echo --Ofast-compile=max
}

# use_test_build [CMAKE_OPTION...]: sets BUILD to a folder that has the tests, and builds it unless
# the caller has named one. It is not build/, since a package must have every CUDA architecture.
use_test_build() {
    if [[ -z ${BUILD:-} ]]; then
        BUILD=$ROOT/build-test
        need "${TEST_PACKAGES[@]}"
        need_recent_age
        configure "$BUILD" -DGPUCRYPT_CUDA_ARCH="$(cuda_architecture)" \
            -DCMAKE_CUDA_FLAGS="$(cuda_flags)" "$@"
        compile "$BUILD"
    fi
    BUILD=$(realpath "$BUILD")
    export BUILD PATH=$BUILD:$PATH
}

# configure_sanitized FOLDER SANITIZERS. The drivers are left out: PoCL leaks, and is not built for
# TSan.
configure_sanitized() {
    local rounds=OFF optimise=-O0 # optimising takes longer than it saves in the sampled tests
    ! is_full || rounds=ON optimise=-O1
    need "${TEST_PACKAGES[@]}" "${SANITIZER_PACKAGES[@]}"
    CC=clang configure "$1" -DGPUCRYPT_CUDA=OFF -DGPUCRYPT_OPENCL=OFF -DCMAKE_C_FLAGS_RELEASE=$optimise \
        -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld -DGPUCRYPT_SANITIZE="$2" -DGPUCRYPT_INSTRUMENT_ROUNDS=$rounds
}

# Sets BUILD to the folder that scripts/sanitize and scripts/fuzz share.
configure_asan() {
    BUILD=$ROOT/build-asan
    configure_sanitized "$BUILD" address,undefined,fuzzer-no-link
}

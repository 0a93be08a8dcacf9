# A test that is skipped for a reason not listed here fails CI.

# Prints a pattern for each skip that this machine explains. They match the lines of $RESULTS.
expected_skips() {
    local gpus
    gpus=$(nvidia-smi --list-gpus 2>/dev/null | grep -c '^GPU') || true

    echo '^skipped.(asan|tsan): .*# skip.*([Ss]anitizer|CUDA|OpenCL|GPU)'
    echo '^skipped.aarch64: .*this CPU lacks'
    ((gpus > 0)) || echo '# skip.*(CUDA|NVIDIA)'
    ((gpus > 1)) || echo 'only one CUDA device'
    is_full || echo '# skip.*FULL=1'
    [[ -d $SHARED ]] || echo '^skipped.shared: # skip: there is no'
    grep -qw avx512vbmi /proc/cpuinfo && grep -qw gfni /proc/cpuinfo || echo 'this CPU lacks'

    command -v micromamba >/dev/null || echo "# skip.*conda-forge's age"
    [[ $(openssl list -kem-algorithms) != *ML-KEM* ]] || echo "the system's libcrypto has ML-KEM"

    # What a container may withhold.
    ((EUID == 0)) || echo '# skip.*root'
    [[ -w /dev/fuse ]] || echo '/dev/fuse is not available'
    [[ -w $(losetup --find 2>/dev/null) ]] || echo 'no loop device'
    unshare -rm true 2>/dev/null || echo 'a mount namespace is not permitted'
}

refuse_unexpected_skips() {
    local line unexpected
    mapfile -t unexpected < <(grep '^skipped' "$RESULTS" | grep -Ev "$(expected_skips)")
    for line in "${unexpected[@]}"; do
        record failed "an unexpected skip in ${line#*$'\t'}"
    done
}

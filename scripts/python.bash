# What the Python scripts share. Source it after common.bash.

# use_python PACKAGE...: sets PYTHON to an interpreter that has these packages from PyPI. One that
# the caller has named in PYTHON is taken as it is, so no network is needed.
use_python() {
    [[ -z ${PYTHON:-} ]] || return 0
    local folder=$ROOT/build-python package missing=()
    PYTHON=$folder/bin/python
    mkdir -p "$folder"
    {
        flock 9 # tests and linters may run side by side
        if [[ ! -x $folder/bin/pip ]]; then
            need python3-venv
            python3 -m venv "$folder"
        fi
        for package; do
            grep -qsxF "$package" "$folder/installed" || missing+=("$package")
        done
        if ((${#missing[@]} > 0)); then
            "$PYTHON" -m pip install --quiet --no-compile "${missing[@]}" </dev/null >&2
            printf '%s\n' "${missing[@]}" >>"$folder/installed"
        fi
    } 9>"$folder/lock"
}

# use_wheel [PIP_OPTION...]: installs the package in a temporary folder outside the checkout, where
# $PYTHON and PATH find it until the script ends.
use_wheel() {
    SITE=$(mktemp -d)
    trap 'rm -rf "$SITE"' EXIT
    "$PYTHON" -m pip install --quiet --no-compile --no-deps --no-index --no-build-isolation \
        --target "$SITE" "$@" "$ROOT" </dev/null >&2
    export PYTHONPATH=$SITE${PYTHONPATH:+:$PYTHONPATH} PATH=$SITE/bin:$PATH
}

# The same with the library and the command of $BUILD, so that nothing is compiled again.
use_wheel_of_build() {
    # shellcheck disable=SC2119 # the build takes no options here
    use_test_build
    use_wheel --config-settings=cmake.define.GPUCRYPT_BUILD="$BUILD"
}

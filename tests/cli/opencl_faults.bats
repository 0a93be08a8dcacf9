#!/usr/bin/env bats
# OpenCL drivers that fail or are unusual, played by tests/faulty/opencl.c over the real one.
# The sweeps take a sample of the calls and commands, or with FULL=1 every one.
load helpers

CTR=(-aes-128-ctr -K "$KEY128" -iv "$IV")
OPENCL=(-backend opencl -threads 1 -pipeline sequential -bufsize 128K)

use_faulty_opencl() {
    local folder=${FAULTY_OPENCL:-$BUILD/tests/faulty}
    [ -e "$folder/libOpenCL.so.1" ] || skip "no OpenCL device"
    backends | grep -x opencl >/dev/null || skip "no OpenCL device"
    export LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    sample 200000 >plain
}

make_sealed() {
    gpucrypt keygen -out identity 2>/dev/null
    recipient=$(gpucrypt keygen -y -in identity)
    gpucrypt seal -r "$recipient" -in plain -out sealed
}

is_encrypted() { openssl enc "${CTR[@]}" -in plain | cmp - out; }
is_sealed() { gpucrypt open -backend cpu -i identity -in out | cmp - plain; }
is_plain() { cmp plain out; }

# sweep VARIABLE STEP CHECK ARGUMENT...: with each fault, the output is right or is left as it was.
sweep() {
    local step=$2 n status refusals=0
    [ "${FULL:-}" != 1 ] || step=1
    for ((n = 1; ; n += step)); do
        echo precious >out
        status=0
        env "$1=$n" gpucrypt "${@:4}" "${OPENCL[@]}" -nosync -out out 2>said || status=$?
        echo "$1=$n: exit $status: $(<said)"
        if ((status == 0)); then
            "$3"
            grep -q injected: said || break
        else
            ((status == 1))
            grep -q injected: said
            [ "$(<out)" = precious ]
            refusals=$((refusals + 1))
        fi
    done
    ((refusals > 0))
}

@test "an OpenCL command that fails never spoils the output of enc" {
    use_faulty_opencl
    sweep FAIL_COMMAND 2 is_encrypted enc "${CTR[@]}" -in plain
}

@test "an OpenCL command that fails never spoils the output of seal or open" {
    use_faulty_opencl
    make_sealed
    sweep FAIL_COMMAND 2 is_sealed seal -r "$recipient" -in plain
    sweep FAIL_COMMAND 2 is_plain open -i identity -in sealed
}

@test "an OpenCL call that fails never spoils the output" {
    use_faulty_opencl
    make_sealed
    sweep FAIL_CALL 19 is_encrypted enc "${CTR[@]}" -in plain
    sweep FAIL_CALL 37 is_plain open -i identity -in sealed
}

@test "a kernel runs in work-groups as small as OpenCL says it needs" {
    use_faulty_opencl
    KERNEL_THREADS=200 gpucrypt enc "${CTR[@]}" "${OPENCL[@]}" -in plain -out out
    is_encrypted
}

@test "an OpenCL device of several types is listed once" {
    use_faulty_opencl
    gpucrypt devices | sed -n 's/^opencl [0-9]* //p' | sort >wanted
    EVERY_TYPE=1 gpucrypt devices | sed -n 's/^opencl [0-9]* //p' | sort | cmp - wanted
}

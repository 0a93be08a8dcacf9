#!/usr/bin/env bats
# Standard output that the shell has sent to a file keeps the shell's meaning, mapped or not.
load helpers
load age

CTR=(enc -aes-128-ctr -K "$KEY128" -iv "$IV")

# by PIPELINE FLAG...: runs gpucrypt, which must choose that pipeline.
by() {
    gpucrypt "${@:2}" -v -threads 4 2>report
    grep -q "^pipeline *: $1$" report
}

@test "a redirect is mapped, and leaves the offset after its output" {
    sample 5000001 >plain
    openssl "${CTR[@]}" -in plain -out middle
    { printf before && by mmap "${CTR[@]}" <plain && printf after; } >out
    { printf before && cat middle && printf after; } | cmp - out

    openssl enc -aes-128-cbc -K "$KEY128" -iv "$IV" -in plain -out padded
    { by mmap enc -d -aes-128-cbc -K "$KEY128" -iv "$IV" <padded && printf after; } >out
    { cat plain && printf after; } | cmp - out

    new_key x25519
    by mmap seal -R x25519.pub <plain >sealed
    age -d -i x25519 sealed | cmp - plain
}

@test "a redirect that appends, or stands before the end of its file, is written in order" {
    sample 3000000 >plain
    openssl "${CTR[@]}" -in plain -out middle
    printf before >out
    by queue "${CTR[@]}" <plain >>out
    { printf before && cat middle; } | cmp - out

    { cat plain && printf rest; } >out
    by queue "${CTR[@]}" <plain 1<>out
    { cat middle && printf rest; } | cmp - out
}

@test "after damage, a redirect holds the verified chunks before it and nothing else" {
    sealed $((150 * CHUNK))
    flip sealed $((X25519_START + 70 * SEALED_CHUNK + 5))
    for backend in $(backends); do
        {
            gpucrypt open -i x25519 -backend "$backend" -pipeline mmap -threads 8 -bufsize 256K <sealed ||
                printf 'exit %d' $?
        } >out
        { head -c $((70 * CHUNK)) plain && printf 'exit 1'; } | cmp - out
    done
}

@test "after a signal or a failed call, a redirect holds an unbroken prefix" {
    sample 9000000 >plain
    openssl "${CTR[@]}" -in plain -out whole
    for fault in madvise:{20,31,40}:SIGTERM madvise:30+:EFAULT; do
        status=0
        inject calls "$fault" -- gpucrypt "${CTR[@]}" -threads 4 -bufsize 256K <plain >out || status=$?
        size=$(wc -c <out)
        echo "$fault: exit $status, $size bytes"
        [[ $status != 0 && $size -lt 9000000 ]]
        head -c "$size" whole | cmp - out
    done
}

@test "workers that read a file leave its offset after what they used" {
    sample 4000000 >plain
    { by queue "${CTR[@]}" -d -length 3000000 | wc -c && wc -c; } <plain >counts
    prints $'3000000\n1000000' cat counts
}

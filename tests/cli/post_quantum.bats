#!/usr/bin/env bats
# Post-quantum keys, both ways against age 1.3.1. tests/python/ opens the tagged stanzas.
load helpers
load age

@test "age and we take each other's post-quantum keys and files" {
    use_recent_age_and_libcrypto
    sample 70000 >plain
    gpucrypt keygen -pq -out ours >ours.pub
    age-keygen -pq -o theirs
    age-keygen -y theirs >theirs.pub
    age-keygen -y ours | cmp - ours.pub
    gpucrypt keygen -y theirs | cmp - theirs.pub

    gpucrypt seal -R ours.pub -i theirs -out by-us plain
    age -R ours.pub -R theirs.pub -o by-age plain
    for key in ours theirs; do
        age -d -i $key by-us | cmp - plain
        gpucrypt open -i $key by-age | cmp - plain
    done
    gpucrypt keygen -pq -out third
    fails_with 'sealed to mlkem768x25519 (2)' gpucrypt open -i third by-age
}

@test "a post-quantum recipient mixes only with others of its kind" {
    use_recent_age_and_libcrypto
    use_mock_plugin
    sealed 1
    gpucrypt keygen -pq -out pq >pq.pub
    fails_with 'x25519.pub, line 1: post-quantum recipients cannot be mixed' \
        gpucrypt seal -R pq.pub -R x25519.pub -outdir out plain
    fails_with 'cannot be mixed' gpucrypt seal -r "$MOCK" -R pq.pub -out out plain
    [ ! -e out ]
    MOCK_SAYS='labels postquantum\n' gpucrypt seal -r "$MOCK" -R pq.pub -out out plain
    age -d -i pq out | cmp - plain
}

@test "an older libcrypto is named as the reason, and the other keys of a file still open" {
    use_recent_age
    ! gpucrypt keygen -pq &>/dev/null || skip "the system's libcrypto has ML-KEM"
    sealed 1
    age-keygen -pq -o pq
    age-keygen -y pq >pq.pub
    cat pq x25519 >both
    fails_with 'OpenSSL 3.5 or later' gpucrypt keygen -pq -out out
    fails_with 'OpenSSL 3.5 or later' gpucrypt keygen -y pq
    fails_with 'or age-plugin-pq in PATH' gpucrypt seal -R pq.pub -out out plain
    fails_with 'or age-plugin-pq in PATH' gpucrypt open -i pq sealed
    fails_with 'was skipped' gpucrypt seal -i both -out out plain
    [ ! -e out ]
    gpucrypt open -i both sealed | cmp - plain
}

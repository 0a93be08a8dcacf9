#!/usr/bin/env bats
# age's plugins, with the one in tests/plugins/. What it hears from age, it must hear from us.
# shellcheck disable=SC2030,SC2031 # each test sets the plugin's variables for itself
load helpers
load age

b64() {
    printf %b "$1" | base64 | tr -d =
}

mock_sealed() {
    use_mock_plugin
    sample 100 >plain
    gpucrypt seal -r "$MOCK" -out sealed plain
    rm heard
}

# The log without file keys, and without the random messages that age adds.
take_log() {
    sed -E '/^grease/d; s/^(wrap-file-key) : .{22}$/\1/' heard
    rm heard
}

@test "age and we open each other's files, and say the same to the plugin" {
    use_recent_age
    use_mock_plugin
    new_key x25519
    sample 100 >plain
    export MOCK_SAYS='unheard-of 1\n|msg\naGk'

    for flags in "-r $MOCK" '-i mock'; do
        read -ra flags <<<"$flags"
        age -e -R x25519.pub "${flags[@]}" -o theirs plain
        take_log >expected
        gpucrypt seal -R x25519.pub "${flags[@]}" -out ours plain
        take_log | diff expected -

        age -d -i mock ours | cmp - plain
        take_log >expected
        gpucrypt open -i mock ours 2>messages | cmp - plain
        take_log | diff expected -
        grep -qx unsupported expected
        [ "$(<messages)" = 'age-plugin-mock: hi' ]
        gpucrypt open -i mock theirs | cmp - plain
        rm heard
    done
}

@test "a plugin's questions are answered on the terminal as under age, and a PIN is not shown" {
    use_recent_age
    mock_sealed
    export MOCK_SAYS
    MOCK_SAYS="request-secret\n$(b64 PIN:)|request-public\n$(b64 Name:)"
    MOCK_SAYS+="|confirm $(b64 Left) $(b64 Right)\n$(b64 Which?)|confirm $(b64 Go)\n$(b64 Ready?)"
    steps=('expect=PIN: ' hidden line=123456 'expect=Name: ' line=Alice
        'expect=Which? (press [1] for "Left" or [2] for "Right") ' hidden keys=2
        'expect=Ready? (press enter for "Go") ' hidden line=)

    on-terminal "${steps[@]}" -- age -d -i mock -o theirs sealed
    take_log >expected
    run -0 on-terminal "${steps[@]}" -- gpucrypt open -i mock -out ours sealed
    [[ $output == *Alice*'[exit 0, echo on]' && $output != *123456* ]]
    take_log | diff expected -
    grep -qx 'ok no' expected
    cmp ours plain
}

@test "without a terminal a question fails, and a plugin's text cannot steer the terminal" {
    mock_sealed
    MOCK_SAYS="request-secret\n$(b64 PIN:)|msg\n$(b64 'a\033[2Jb%s')" \
        setsid -w gpucrypt open -i mock -out out sealed </dev/null 2>messages
    grep -qx fail heard
    grep -q 'age-plugin-mock asks "PIN:", but there is no terminal' messages
    grep -qxF 'age-plugin-mock: a [2Jb%s' messages
}

@test "a plugin runs only if no native key fits, and one that is missing is passed over" {
    mock_sealed
    new_key x25519
    echo AGE-PLUGIN-ABSENT-1DDJHJ6W8RCE >absent
    echo AGE-PLUGIN-MOCK-1DA6XSETJ6UFL9Z >other
    gpucrypt seal -R x25519.pub plain | gpucrypt open -i mock -i x25519 | cmp - plain
    [ ! -e heard ]
    gpucrypt open -i absent -i other -i mock sealed | cmp - plain
    fails_with "sealed to a plugin's mock" gpucrypt open -i other sealed
    fails_with 'age-plugin-absent is not installed' gpucrypt open -i other -i absent sealed
    fails_with 'age-plugin-absent is not installed' gpucrypt seal -r age1absent1ddjhjys2kt2 -out out plain
    [ ! -e out ]
}

@test "a plugin is named by a valid key alone, and found in absolute entries of PATH alone" {
    mock_sealed
    new_key x25519
    fails_with 'no key given fits' gpucrypt open -i x25519 sealed
    fails_with "a plugin's name must be" gpucrypt seal -r age1../mock1ddjhj0mg3ed -out out plain
    fails_with "a plugin's name must be" gpucrypt open -i <(echo AGE-PLUGIN-../MOCK-1DDJHJ4REV7Q) sealed
    fails_with 'checksum is wrong' gpucrypt seal -r "${MOCK%?}q" -out out plain
    fails_with 'seal to it with -i' gpucrypt seal -R mock -out out plain
    [[ $output != *DDJHJ* ]]

    cp "$ROOT/tests/plugins/age-plugin-mock" .
    fails_with 'not installed' env PATH=.::/usr/bin "$BUILD/gpucrypt" open -i mock sealed
    [ ! -e heard ]
    env PATH="$PWD:/usr/bin" "$BUILD/gpucrypt" open -i mock sealed | cmp - plain
}

@test "a plugin that hangs up, floods or lies gets a clear error, and no output appears" {
    mock_sealed
    while IFS='~' read -r command says action reason; do
        flags=(open -i mock sealed)
        [[ $command == open ]] || flags=(seal -r "$MOCK" plain)
        MOCK_SAYS=$says MOCK_THEN=$action fails_with "$reason" gpucrypt "${flags[@]}" -out out </dev/null
        [[ $output == *plugin* && ! -e out ]]
    done <<'END'
open~~exit~ended before it was done
seal~~kill -KILL $$~ended before it was done
open~~echo Usage:~something other than a message
open~~yes -- $'-> ping\n'~more than the limit of 256 messages
seal~~echo '-> msg'; yes "$(printf %064d 0)"~above the limit of 64 KiB
open~msg\n!!~~not canonical base64
open~confirm\n~~one or two choices
open~error identity 0\nbm8gdG9rZW4~~age-plugin-mock: no token
open~file-key 0\nAAAA~~has 3 bytes, not 16
open~file-key 1\nAAAAAAAAAAAAAAAAAAAAAA~~for another file
open~file-key 0\nAAAAAAAAAAAAAAAAAAAAAA~~comes twice
open~file-key 0\nAAAAAAAAAAAAAAAAAAAAAA~result=~failed authentication with the file key from
seal~~result=~made no stanza
seal~recipient-stanza 0\n~~has no type
seal~recipient-stanza 0 scrypt\n~~must be the only one
seal~labels a\n|labels a\n~~labels twice
END
}

@test "a plugin that stays after it is done is ended" {
    mock_sealed
    MOCK_THEN="echo \$\$ >$PWD/pid; trap '' INT; trap 'exec sleep 60' EXIT" \
        timeout 30 gpucrypt open -i mock sealed | cmp - plain
    [ ! -e "/proc/$(<pid)" ]
}

@test "recipients must have the same labels" {
    mock_sealed
    new_key x25519
    export MOCK_SAYS='labels b a\n'
    gpucrypt seal -r "$MOCK" -i mock -out out plain
    fails_with 'one has the labels "a b", and another ""' gpucrypt seal -r "$MOCK" -R x25519.pub plain
}

@test "a plugin serves a tree, and may come from a sealed identity file" {
    use_mock_plugin
    mkdir tree
    for name in a b c d; do echo $name >tree/$name; done
    gpucrypt seal -i mock -outdir sealed tree
    lock secret <mock >mock.age
    (cd sealed && gpucrypt open -i ../mock.age -pass pass:secret -outdir ../opened tree)
    diff -r tree opened/tree
}

@test "as in age, a plugin is offered a file that is sealed with a passphrase" {
    use_recent_age
    use_mock_plugin
    echo text >plain
    stanza="recipient-stanza 0 scrypt $(printf A%.0s {1..22}) 2\n$(printf A%.0s {1..43})"
    MOCK_THEN="result='$stanza'" gpucrypt seal -r "$MOCK" -out sealed plain
    MOCK_THEN="result='file-key 0\n$(sed -n 's/^wrap-file-key : //p' heard)'"
    MOCK_THEN=$MOCK_THEN age -d -j mock sealed | cmp - plain
    MOCK_THEN=$MOCK_THEN gpucrypt age -d -j mock sealed | cmp - plain
}

#!/usr/bin/env bats
# gpucrypt-desktop, with a stand-in for zenity. FULL=1 also drives the real one in a window.
load helpers
load age

# desktop ANSWERS ARGUMENT...: ANSWERS has a line for each dialog that asks something: an exit
# status, a blank, and its output for `printf %b`. Each dialog's arguments go to the file `dialogs`.
desktop() {
    mkdir -p bin
    cat >bin/zenity <<'END'
#!/bin/bash
echo "$*" >>"$SCRATCH/dialogs"
case $1 in
--progress) exec ${PROGRESS:-cat} >>"$SCRATCH/progress" ;;
--entry | --question | --file-selection)
    read -r status output <"$SCRATCH/answers" || exit 1
    sed -i 1d "$SCRATCH/answers"
    printf '%b\n' "$output"
    exit "$status"
    ;;
esac
END
    chmod +x bin/zenity
    echo "$1" >answers
    : >dialogs
    SCRATCH=$SCRATCH PATH=$PWD/bin:$PATH "${RUNNER[@]}" setsid -w "$ROOT/cmd/desktop/gpucrypt-desktop" "${@:2}"
}

RUNNER=()
KEY_BUTTON='1 Use a key file…'

@test "a passphrase is asked for twice, travels by a descriptor, and may be tried again" {
    echo text >notes
    mkdir bin
    printf '#!/bin/sh\n{ echo "$*"; env; } >>%s/seen\nexec %s/gpucrypt "$@"\n' "$PWD" "$BUILD" >bin/gpucrypt
    chmod +x bin/gpucrypt
    secret=inherited desktop $'0 one\n0 two\n0\n0 Hunter 2|&\n0 Hunter 2|&' seal notes
    grep -q 'The two were not the same' dialogs
    grep -q 'cannot be empty' dialogs
    grep -q 'originals are still there' dialogs

    rm notes
    desktop $'0 wrong\n0 Hunter 2|&' open notes.age
    grep -q 'notes.age: wrong passphrase' dialogs
    [ "$(<notes)" = text ]
    grep -q -- '-pass fd:3' seen
    run ! grep Hunter seen dialogs
}

@test "a file is replaced only if the user agrees, and an error is shown in gpucrypt's words" {
    sealed 70000
    mv sealed plain.age
    mv plain expected
    echo precious >plain
    run -1 desktop 1 open plain.age
    grep -q '“plain” already exists' dialogs
    [ "$(<plain)" = precious ]
    desktop $'0\n'"0 $PWD/x25519" open plain.age
    cmp plain expected

    cp plain.age damaged.age
    flip damaged.age 1000
    run -1 desktop "0 $PWD/x25519" open damaged.age expected
    grep -q 'failed authentication' dialogs
    grep -q 'not an age file' dialogs
    [[ ! -e damaged && ! -e expected.opened ]]
}

@test "a folder is packed, and unpacked beside what exists, with a key file that may be locked" {
    ssh-keygen -q -t ed25519 -N secret -a 1 -f key
    mkdir -p 'my photos/more' elsewhere
    echo text >'my photos/more/.hidden'
    ln -s "../my photos" elsewhere/link
    desktop "$KEY_BUTTON"$'\n'"0 $PWD/key.pub" seal 'my photos/' elsewhere/link
    desktop "0 $PWD/key"$'\n0 secret' open 'my photos.tar.zst.age' elsewhere/link.tar.zst.age
    diff -r 'my photos' 'my photos (2)'
    diff -r 'my photos' 'elsewhere/link (2)'

    # Members that do not lie below the archive's name get a folder of that name.
    tar -c -C 'my photos/more' .hidden | age -R key.pub -o loose.tar.age
    head -c -1 loose.tar.age >short.tar.age
    run -1 desktop "0 $PWD/key"$'\n0 secret' open loose.tar.age short.tar.age
    [[ -f loose/.hidden && ! -e .hidden && ! -e short ]]
    run ! compgen -G '.gpucrypt-*'
}

@test "a read-only folder is unpacked, and stays read-only" {
    new_key x25519
    mkdir -m 555 disc
    gpucrypt pack -R x25519.pub -out disc.tar.zst.age disc
    ((EUID != 0)) || RUNNER=(setpriv --bounding-set=-dac_override)
    desktop "0 $PWD/x25519" open disc.tar.zst.age
    prints 555 stat -c %a 'disc (2)'
}

@test "a file's name stays text in every dialog" {
    new_key x25519
    # shellcheck disable=SC2016 # a name that a shell must not expand
    name=$'-<b>&amp;\\n$(id)\n\xff\xe2\x80\xae\xc3\xa9_'
    echo text >"./$name"
    echo old >"./$name.age"
    desktop "$KEY_BUTTON"$'\n'"0 $PWD/x25519"$'\n0' seal "$name"
    # shellcheck disable=SC2016
    [ "$(grep -cF -- '“-&lt;b&gt;&amp;amp;\\n$(id)??é_' dialogs)" -eq 2 ]
    # shellcheck disable=SC2016
    grep -F -- '“-<b>&amp;\\n$(id)??é__' dialogs | grep -q -- ^--entry
    age -d -i x25519 "./$name.age" | cmp - "./$name"
}

# Makes the FIFO `endless`, which gives a few bytes and no end.
make_endless() {
    mkfifo endless
    exec {writer}<>endless
    echo start >&"$writer"
}

@test "progress is shown, and Cancel stops gpucrypt and leaves nothing" {
    new_key x25519
    make_endless
    PROGRESS='head -n 1' run -1 desktop "$KEY_BUTTON"$'\n'"0 $PWD/x25519.pub" seal endless
    grep -q -- '--title=Sealing “endless”' dialogs
    grep -q '^#.*B/s' progress
    run ! pgrep -f "$PWD/endless"
    run ! compgen -G '.gpucrypt-*'
    [ ! -e endless.age ]
}

@test "the installed entries are valid, and give a sealed file its type and its program" {
    is_full || skip "FULL=1 installs the desktop's packages"
    cmake --install "$BUILD" --prefix "$PWD/prefix" >/dev/null
    export HOME=$PWD XDG_DATA_HOME=$PWD/prefix/share PATH=$PWD/prefix/bin:$PATH
    desktop-file-validate prefix/share/applications/*.desktop
    update-mime-database prefix/share/mime
    update-desktop-database prefix/share/applications
    sealed 1
    age -a -R x25519.pub -o armored plain
    echo text >named.age
    for file in sealed armored named.age; do
        gio info -a standard::content-type $file | grep -F application/vnd.age
    done
    gio mime application/vnd.age | grep '^Default.*gpucrypt-open.desktop'
    gio mime application/octet-stream | grep gpucrypt-seal.desktop
}

# in_window TITLE KEY...: waits for a window of that title, and presses keys that close it.
# If SCREENSHOTS names a folder, it saves a picture of the window there, with x11-apps and netpbm.
in_window() {
    local window process
    until window=$(xdotool search --onlyvisible --name "$1"); do sleep 0.1; done
    process=$(xdotool getwindowpid "$window")
    xdotool windowfocus --sync "$window"
    sleep 1
    [[ -z ${SCREENSHOTS:-} ]] || xwd -id "$window" | xwdtopnm | pnmtopng >"$SCREENSHOTS/$(wc -l <steps).png"
    echo >>steps
    xdotool key "${@:2}"
    while [[ -e /proc/$process ]]; do sleep 0.1; done
}

play_user() {
    local desktop=$ROOT/cmd/desktop/gpucrypt-desktop
    set -e
    touch steps
    "$desktop" seal "$1" &
    in_window Seal p w Return
    in_window Seal p w Return
    until [[ -e $1.age ]]; do sleep 0.1; done
    sleep 1
    in_window Seal Return
    wait $!

    echo old >"$1"
    "$desktop" open "$1.age" &
    in_window Open Tab Return
    in_window Open p w Return
    until [[ $(<"$1") != old ]]; do sleep 0.1; done
    sleep 1
    in_window Open Return
    wait $!

    "$desktop" open "$1" &
    sleep 2
    in_window Open Return
    wait $! || echo "refused with $?"

    "$desktop" seal endless &
    in_window Seal p w Return
    in_window Seal p w Return
    sleep 4
    in_window Seal Escape
    wait $! || echo "cancelled with $?"
}

@test "real dialogs seal, ask before replacing, open, and cancel" {
    is_full || skip "FULL=1 installs zenity and Xvfb"
    name='R&D <draft>_notes.txt'
    echo text >"$name"
    make_endless
    { declare -f in_window play_user && echo 'play_user "$@"'; } >user
    ROOT=$ROOT HOME=$PWD NO_AT_BRIDGE=1 run -0 timeout 120 xvfb-run -a bash user "$name"
    [[ $(<"$name") == text && $output == *'refused with 1'*'cancelled with 1'* && ! -e endless.age ]]
    gpucrypt open -pass pass:pw "$name.age" | cmp - "$name"
}

# FUSE file systems for tests. Load it after helpers, whose teardown it replaces.

# mount_fuse bindfs|exfat|rclone FOLDER [OPTION]...: mounts an empty file system, or skips the test.
# Its data is in FOLDER.store, which for exfat is a 64 MiB image. The options go to its daemon.
# The array FUSE_PREFIX, if set, is a command that runs the daemon.
mount_fuse() {
    local kind=$1 folder=$PWD/$2 store=$PWD/$2.store device daemon tries

    [[ -r /dev/fuse && -w /dev/fuse ]] || skip "/dev/fuse is not available"
    command -v "${kind/exfat/mount.exfat-fuse}" >/dev/null || skip "$kind is not installed"
    mkdir -p "$folder"
    case $kind in
    bindfs)
        mkdir "$store"
        daemon=(bindfs -f "$store" "$folder")
        ;;
    rclone)
        mkdir "$store"
        daemon=(rclone mount --config /dev/null --cache-dir "$folder.cache" "$store" "$folder")
        ;;
    exfat)
        command -v mkfs.exfat >/dev/null || skip "mkfs.exfat is not installed"
        truncate -s 64M "$store"
        mkfs.exfat "$store" >/dev/null
        device=$(losetup --find --show "$store") || skip "no loop device is available"
        LOOP_DEVICES+=("$device")
        daemon=(mount.exfat-fuse -d "$device" "$folder") # -d keeps it in the foreground
        ;;
    esac

    "${FUSE_PREFIX[@]}" "${daemon[@]}" "${@:3}" >"$folder.log" 2>&1 3>&- &
    MOUNTS+=("$folder") DAEMONS+=($!)
    for ((tries = 0; tries < 600; tries++)); do
        ! mountpoint -q "$folder" || return 0
        kill -0 $! 2>/dev/null || skip "$kind cannot mount: $(tail -n 1 "$folder.log")"
        sleep 0.05
    done
    return 1
}

unmount_all() {
    local folder
    for folder in "${MOUNTS[@]}"; do
        ! mountpoint -q "$folder" || fusermount -uz "$folder"
    done
    if ((${#DAEMONS[@]} > 0)); then
        kill "${DAEMONS[@]}" 2>/dev/null || true
        wait "${DAEMONS[@]}" || true
    fi
    ((${#LOOP_DEVICES[@]} == 0)) || losetup --detach "${LOOP_DEVICES[@]}"
    MOUNTS=() DAEMONS=() LOOP_DEVICES=()
}

teardown() {
    cd / && unmount_all
    chmod -R u+rwX "$SCRATCH"
    rm -rf "$SCRATCH"
}

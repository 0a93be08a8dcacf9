# How scripts/bench makes inputs, times commands, checks their outputs and writes rows.

export LC_ALL=C
RUNS=${RUNS:-3}
SEED=01
WORK=$(mktemp -d)
IN=$WORK/in
OUT=$WORK/out
trap 'rm -rf "$WORK"' EXIT

# OpenCL on a CPU is there for the tests, and is not worth timing.
# shellcheck disable=SC2034 # for scripts/bench
mapfile -t GPUS < <(gpucrypt devices |
    awk '$1 != "cpu" && $2 == 0 && $3 == "ok" && $4 !~ /^(cpu|pthread)-/ { print $1 }')

# Reads "work tool backend pipeline bytes unit value" a run to a line, and writes one row for each.
summarize() {
    awk -F'\t' -v OFS='\t' -v part="$PART" '
        { value = $NF; NF--; if (!($0 in count)) order[++rows] = $0
          for (i = ++count[$0]; i > 1 && values[$0, i - 1] > value + 0; i--)
              values[$0, i] = values[$0, i - 1]
          values[$0, i] = value + 0 }
        END { for (r = 1; r <= rows; r++) { row = order[r]; n = count[row]
              printf "%s\t%s\t%.4g\t%.4g\t%.4g\t%d\n", part, row,
                  values[row, int((n + 1) / 2)], values[row, 1], values[row, n], n } }'
}

# make_input SIZE: random, cached and already on the disk. Shrinking the last one is free.
make_input() {
    local size
    size=$(numfmt --from=iec "$1")
    rm -rf "$OUT"
    if [[ ! -e $IN ]] || (($(stat -c %s "$IN") < size)); then
        rm -f "$IN"
        gpucrypt rand -seed $SEED -sync -out "$IN" "$size"
    fi
    truncate -s "$size" "$IN"
}

digest_of() {
    rm -rf "$OUT"
    "$@"
    file-digest "$OUT"
}

matches_wanted() { [[ $(file-digest "$OUT") == "$WANTED" ]]; }

# measure WORK TOOL BACKEND PIPELINE FILE COMMAND...: the rate is FILE's size over the time.
# $BEFORE runs before each run and $CHECK after it, both untimed. UNIT=ms gives times instead.
measure() {
    local run start end size
    size=$(stat -c %s "$5")
    for ((run = 0; run < RUNS; run++)); do
        rm -rf "$OUT"
        ${BEFORE:-true}
        start=$EPOCHREALTIME
        "${@:6}"
        end=$EPOCHREALTIME
        ${CHECK:-matches_wanted} || { echo "$0: wrong output from ${*:6}" >&2 && exit 1; }
        printf '%s\t' "${@:1:4}" "$size" "${UNIT:-GB/s}"
        awk -v unit="${UNIT:-}" "BEGIN { t = $end - $start; print unit ? t * 1e3 : $size / t / 1e9 }"
    done | summarize
}

# in_turns COUNT "CHOICE..." COMMAND...: measures COMMAND with each choice as its last argument, a run
# at a time, so that the host's changes of pace fall on all alike.
in_turns() {
    local turn choice
    for ((turn = 0; turn < $1; turn++)); do
        for choice in $2; do RUNS=1 "${@:3}" "$choice"; done
    done | cut -f2-8 | summarize
}

time_cp() {
    WANTED=$(file-digest "$IN") measure copy cp "" "" "$IN" cp --reflink=never "$IN" "$OUT"
}

# set_flags "CIPHER [-d]": random input is good ciphertext, but for its padding.
set_flags() {
    local digits=32 hex=000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f
    [[ $1 != *-256-* ]] || digits=64
    [[ $1 != des* ]] || digits=48
    FLAGS=("-${1% *}" -K "${hex:0:digits}")
    [[ $1 == *ecb* ]] || FLAGS+=(-iv "${hex:0:(digits == 48 ? 16 : 32)}")
    [[ $1 != *-d ]] || FLAGS+=(-d -nopad)
}

# Times openssl on the start of the input, where it must agree with gpucrypt.
time_openssl() {
    local size=512M
    case $1 in
    serpent* | twofish*) return ;;
    camellia*) size=128M ;;
    des*) size=32M ;;
    esac
    set_flags "$1"
    head -c $size "$IN" >"$WORK/start"
    WANTED=$(digest_of gpucrypt enc "${FLAGS[@]}" -in "$WORK/start" -out "$OUT") \
        measure "$1" openssl "" "" "$WORK/start" openssl enc "${FLAGS[@]}" -in "$WORK/start" -out "$OUT"
    rm "$WORK/start"
}

# What the whole input should give, as the CPU makes it with other chunk edges.
declare -A KNOWN
expect_enc() {
    local name
    name="$1 $(stat -c %s "$IN")"
    set_flags "$1"
    [[ ${KNOWN[$name]:-} ]] ||
        KNOWN[$name]=$(digest_of gpucrypt enc "${FLAGS[@]}" -backend cpu -bufsize 3000000 -in "$IN" -out "$OUT")
    WANTED=${KNOWN[$name]}
}

# time_enc WORK [BACKEND [PIPELINE]]
time_enc() {
    expect_enc "$1"
    measure "$1" gpucrypt "${2:-auto}" "${3:-auto}" "$IN" \
        gpucrypt enc "${FLAGS[@]}" -backend "${2:-auto}" -pipeline "${3:-auto}" -in "$IN" -out "$OUT"
}

# kernel_rows BACKEND FLAG CIPHER...: `gpucrypt speed` checks its own outputs. All the runs share one
# process, since its buffers take longer to make than to measure.
kernel_rows() {
    local run ciphers=()
    for ((run = 0; run < RUNS; run++)); do ciphers+=("${@:3}"); done
    gpucrypt speed -backend "$1" ${2:+"$2"} "${ciphers[@]}" |
        awk -v OFS='\t' -v flag="${2:+ $2}" '!/^#/ { split("device pinned pageable", memory, " ")
            for (i = 1; i <= 3; i++) print $1 flag, "gpucrypt", $2, memory[i], "1073741824", "GB/s", $(i + 2) }' |
        summarize
}

# The first two cores that this process may use.
two_cores() {
    sed -n 's/^Cpus_allowed_list:\t//p' /proc/self/status | tr , '\n' |
        while IFS=- read -r first last; do seq "$first" "${last:-$first}"; done | sed -n 1,2p | paste -sd,
}

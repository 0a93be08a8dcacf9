# How a part of scripts/bench makes inputs, times commands, checks their outputs and prints a table.
# It calls `measure` or `add_figure` for each run of each cell, and then `print_table`.
# shellcheck disable=SC2034 # the parts use these variables

export LC_ALL=C
RUNS=${RUNS:-3}
OLD=${OLD:+$(realpath -e "$OLD")}
WORK=$(mktemp -d)
IN=$WORK/in
OUT=$WORK/out
trap 'rm -rf "$WORK"' EXIT

# "BACKEND NAME" of each first GPU. OpenCL on a CPU is there for the tests, and is not worth timing.
gpu_devices=$(gpucrypt devices |
    awk '$1 != "cpu" && $2 == 0 && $3 == "ok" && $4 !~ /^(cpu|pthread)-/ { $2 = $3 = ""; $0 = $0; $1 = $1; print }')
mapfile -t GPUS < <(awk 'NF { print $1 }' <<<"$gpu_devices")

describe_machine() {
    local cpu gpu=${gpu_devices%%$'\n'*} driver
    cpu=$(lscpu | sed -n '/^Model name: */{s///p;q}')
    gpu=${gpu#* }
    driver=$(nvidia-smi --id=0 --query-gpu=driver_version --format=csv,noheader 2>/dev/null) || driver=
    echo "Machine: $(nproc) cores of $cpu; ${gpu:-no GPU}${driver:+, driver $driver};"
    echo "Linux $(uname -r | cut -d. -f1,2), $(df --output=fstype "$WORK" | tail -n 1); $(gpucrypt version | sed -n 1p)."
}

# add_figure ROW COLUMN VALUE
add_figure() {
    printf '%s\t%s\t%s\n' "$@" >>"$WORK/figures"
}

# print_table TITLE CORNER: the figures since the last table, with rows and columns in the order of
# their first figure. A cell is the median, and the range if that passes 10%.
print_table() {
    printf '\n## %s\n\n' "$1"
    awk -F'\t' -v corner="$2" '
        function rounded(x) { return sprintf(x >= 100 ? "%.0f" : x >= 2 ? "%.1f" : x >= 0.1 ? "%.2f" : "%.3f", x) }
        function cell(key,   n, median) {
            if (!(n = count[key])) return ""
            median = (value[key, int((n + 1) / 2)] + value[key, int(n / 2) + 1]) / 2
            if (value[key, n] - value[key, 1] <= median / 10) return rounded(median) " "
            return rounded(median) " (" rounded(value[key, 1]) "–" rounded(value[key, n]) ") "
        }
        !has_row[$1]++ { row[++rows] = $1 }
        !has_column[$2]++ { column[++columns] = $2 }
        {
            for (i = ++count[$1, $2]; i > 1 && value[$1, $2, i - 1] > $3 + 0; i--)
                value[$1, $2, i] = value[$1, $2, i - 1]
            value[$1, $2, i] = $3 + 0
        }
        END {
            printf "| %s |", corner
            for (c = 1; c <= columns; c++) { printf " %s |", column[c]; rule = rule "---|" }
            print "\n|---|" rule
            for (r = 1; r <= rows; r++) {
                printf "| %s |", row[r]
                for (c = 1; c <= columns; c++) printf " %s|", cell(row[r] SUBSEP column[c])
                print ""
            }
        }' "$WORK/figures"
    rm "$WORK/figures"
}

# bytes SIZE: a size such as 4G as a number, after $SHRINK.
bytes() {
    echo $(($(numfmt --from=iec "$1") / ${SHRINK:-1}))
}

# size_name BYTES: such as "4 GiB".
size_name() {
    numfmt --to=iec-i --format=%.0f --suffix=B "$1" | sed 's/^[0-9]*/& /'
}

# make_input SIZE: $IN is random, cached and already on the disk. Shrinking the last one is free.
# Sets SIZE_NAME.
make_input() {
    local size
    size=$(bytes "$1")
    SIZE_NAME=$(size_name "$size")
    rm -rf "$OUT"
    if [[ ! -e $IN ]] || (($(stat -c %s "$IN") < size)); then
        rm -f "$IN"
        gpucrypt rand -seed 01 -sync -out "$IN" "$size"
    fi
    truncate -s "$size" "$IN"
}

DIRECTORIES=200

# make_tree COUNT: `tree` has about that many files of 4 KiB. Sets FILES.
make_tree() {
    local each=$(($1 / ${SHRINK:-1} / DIRECTORIES)) directory
    ((each > 0)) || each=1
    FILES=$((each * DIRECTORIES))
    rm -rf tree
    for ((directory = 0; directory < DIRECTORIES; directory++)); do
        mkdir -p tree/$directory
        gpucrypt rand $((each * 4096)) | split -b 4096 -d -a 4 - tree/$directory/
    done
    sync -f tree
}

# count_files ROW COLUMN COMMAND...
count_files() {
    local start=$EPOCHREALTIME
    "${@:3}"
    add_figure "$1" "$2" "$(awk "BEGIN { print $FILES / ($EPOCHREALTIME - $start) }")"
}

# digest_of COMMAND...: of what it writes to $OUT.
digest_of() {
    rm -rf "$OUT"
    "$@"
    file-digest "$OUT"
}

matches_wanted() {
    [[ $(file-digest "$OUT") == "$WANTED" ]]
}

# measure ROW COLUMN COMMAND...: one run, which writes $OUT. Its figure is the size of $IN over its
# time, in GB/s. $CHECK, by default `matches_wanted`, then judges the output.
measure() {
    local start end rate
    rm -rf "$OUT"
    start=$EPOCHREALTIME
    "${@:3}"
    end=$EPOCHREALTIME
    ${CHECK:-matches_wanted} || { echo "$0: wrong output from ${*:3}" >&2 && exit 1; }
    rate=$(awk "BEGIN { print $(stat -c %s "$IN") / ($end - $start) / 1e9 }")
    add_figure "$1" "$2" "$rate"
}

# repeat COMMAND...: a command that measures several cells so runs them in turns, and the host's
# changes of pace fall on all alike.
repeat() {
    local run
    for ((run = 0; run < RUNS; run++)); do "$@"; done
}

# expect_enc "CIPHER [-d]": sets FLAGS, and WANTED to what the CPU makes of $IN with other chunk
# edges. Random input is good ciphertext, but for its padding.
expect_enc() {
    local digits=32 hex=000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f
    [[ $1 != *-256-* ]] || digits=64
    [[ $1 != des* ]] || digits=48
    FLAGS=("-${1% *}" -K "${hex:0:digits}")
    [[ $1 == *ecb* ]] || FLAGS+=(-iv "${hex:0:(digits == 48 ? 16 : 32)}")
    [[ $1 != *-d ]] || FLAGS+=(-d -nopad)
    WANTED=$(digest_of gpucrypt enc "${FLAGS[@]}" -backend cpu -bufsize 3000000 -in "$IN" -out "$OUT")
}

# measure_enc ROW COLUMN [FLAG...]: after expect_enc.
measure_enc() {
    measure "$1" "$2" gpucrypt enc "${FLAGS[@]}" "${@:3}" -in "$IN" -out "$OUT"
}

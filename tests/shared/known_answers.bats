#!/usr/bin/env bats
# Published vectors, on every back end that is present.
load ../cli/helpers

# answers_match CPU_COUNT GPU_COUNT [FLAG...] FILE...: on each back end by itself, that many files
# pass. A GPU is not given OFB, for which it has no kernel.
answers_match() {
    local backend word words count
    for backend in ${BACKEND:-$(backends)}; do
        count=$1 words=()
        [[ $backend == cpu ]] || count=$2
        for word in "${@:3}"; do
            [[ $backend != cpu && $word == *-ofb.tsv ]] || words+=("$word")
        done
        BACKEND=$backend known-answers "${words[@]}" | tee log
        grep -qx "$count passed, 0 failed, 0 skipped" log
    done
}

every_row_matches() {
    ln -s "$SHARED"/vectors/kat/*.tsv .
    rm ./*-xts.tsv
    answers_match 42 36 ./*.tsv
}

@test "every row of vectors/kat but XTS, both ways, on the CPU" {
    BACKEND=cpu every_row_matches
}

@test "the same rows on each GPU back end" {
    [[ $BACKEND ]] || only_in_full
    gpus=$(echo "${BACKEND:-$(backends)}" | grep -vx cpu) || skip "no CUDA or OpenCL device"
    BACKEND=$gpus every_row_matches
}

# The originals as rows of known-answers. Text stands in quotes, and one row is a forgery.
authenticated_rows() {
    awk -F' *= *' '
        function hex(value,   i, digits) {
            if (value !~ /^"/) return value
            for (i = 2; i < length(value); i++)
                digits = digits sprintf("%02x", code[substr(value, i, 1)])
            return digits
        }
        function flush() {
            if (row["key"] != "")
                printf "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", row["key"], row["nonce"] row["iv"],
                    row["in"] row["plaintext"], row["ct"] row["ciphertext"],
                    row["ad"] row["aad"], row["tag"], row["result"] == "" ? "" : "01"
            split("", row)
        }
        BEGIN { print "heading"; for (i = 32; i < 127; i++) code[sprintf("%c", i)] = i }
        $1 == "COUNT" { flush() }
        !/^#/ { row[tolower($1)] = hex($2) }
        END { flush() }' "$SHARED"/vectors/chacha20-poly1305/*.txt
}

@test "ChaCha20-Poly1305's rows as records, the forgery included" {
    authenticated_rows >chacha20-poly1305.tsv
    answers_match 1 1 chacha20-poly1305.tsv
    grep -q '^ok chacha20-poly1305: 71 rows' log
}

@test "NIST's GCM rows as records, and as chunks if they have no associated data, forgeries included" {
    for bits in 128 256; do
        cat "$SHARED"/vectors/aes/gcm/gcm*$bits-iv96-tag128.rsp | tr -d '\r' | awk -F' *= *' -v OFS='\t' '
            function flush() {
                if (row["Key"] != "")
                    print row["Key"], row["IV"], row["PT"], row["CT"], row["AAD"], row["Tag"], ("FAIL" in row) ? "01" : ""
                split("", row)
            }
            BEGIN { print "heading" }
            $1 == "Count" { flush() }
            { row[$1] = $2 }
            END { flush() }' >aes-$bits-gcm.tsv
        grep -q $'\t01$' aes-$bits-gcm.tsv
    done
    answers_match 2 2 ./*.tsv
    prints 2 grep -c '^ok aes-...-gcm: 750 rows' log
}

# monte_carlo_rows FAMILY MODE SECTION FILE...: sorts the rows of NIST's and Twofish's files into
# FAMILY-BITS-MODE.tsv. A file with no sections is all encryption.
monte_carlo_rows() {
    cat "${@:4}" | tr -d '\r' | awk -F' *= *' -v OFS='\t' -v wanted="[$3]" '
        BEGIN { section = "[ENCRYPT]"; iv = "-" }
        /^\[/ { section = $0; plain = "" }
        $1 == "KEY" { key = $2; plain = cipher = "" }
        $1 == "IV" { iv = $2 }
        $1 == "PLAINTEXT" || $1 == "PT" { plain = $2 }
        $1 == "CIPHERTEXT" || $1 == "CT" { cipher = $2 }
        plain != "" && cipher != "" && section == wanted { print key, iv, plain, cipher; plain = "" }' |
        sort_rows "$1" "$2"
}

# sort_rows FAMILY MODE: writes a file for each key size, with one row in 25 unless FULL=1.
sort_rows() {
    local step=25
    ! is_full || step=1
    awk -v family="$1" -v mode="$2" -v step=$step '
        { file = family "-" 4 * length($1) "-" mode ".tsv" }
        rows[file] == 0 { print "heading" >file }
        rows[file]++ % step == 0 { print >file }'
}

aes_monte_carlo_rows() {
    local mode
    for mode in ecb cbc cfb ofb; do
        monte_carlo_rows aes $mode "$1" "$SHARED/vectors/aes/mct/${mode^^}"*.rsp
    done
}

@test "AES's Monte Carlo rows, encrypting" {
    aes_monte_carlo_rows ENCRYPT
    answers_match 12 9 -n 1000 ./*.tsv
}

@test "AES's Monte Carlo rows, decrypting" {
    aes_monte_carlo_rows DECRYPT
    answers_match 12 9 -n 1000 -d ./*.tsv
}

@test "Twofish's Monte Carlo rows" {
    monte_carlo_rows twofish ecb ENCRYPT "$SHARED/vectors/twofish/ECB_E_M.TXT"
    monte_carlo_rows twofish cbc ENCRYPT "$SHARED/vectors/twofish/CBC_E_M.TXT"
    answers_match 6 6 -n 10000 ./*.tsv
}

@test "Serpent's iterated rows" {
    # A long key goes on in the next line.
    cat "$SHARED"/vectors/serpent/Serpent-* | tr -d ' \r' | awk -F= -v OFS='\t' '
        $1 == "key" { key = $2 }
        /^[0-9A-F]+$/ { key = key $0 }
        $1 == "plain" { plain = $2 }
        $1 == "Iterated1000times" { print key, "-", plain, $2 }' | sort_rows serpent ecb
    answers_match 3 3 -n 1000 ./*.tsv
}

#!/usr/bin/env bats
# Published vectors, on every back end that is present.
load ../cli/helpers

@test "every row of vectors/kat, both ways" {
    known-answers "$SHARED"/vectors/kat/*.tsv >log || { cat log && false; }
    grep -E '^# |passed' log | sed 's/^\(# \)\?/# /' >&3
    [ "$(grep -c '^ok' log)" -eq 42 ] || [ "${BACKEND:-cpu}" != cpu ] # all but XTS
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
            if (row["key"] != "" && row["result"] == "")
                printf "%s\t%s\t%s\t%s\t%s\t%s\n", row["key"], row["nonce"] row["iv"],
                    row["in"] row["plaintext"], row["ct"] row["ciphertext"],
                    row["ad"] row["aad"], row["tag"]
            split("", row)
        }
        BEGIN { print "heading"; for (i = 32; i < 127; i++) code[sprintf("%c", i)] = i }
        $1 == "COUNT" { flush() }
        !/^#/ { row[tolower($1)] = hex($2) }
        END { flush() }' "$SHARED"/vectors/chacha20-poly1305/*.txt
}

@test "ChaCha20-Poly1305's rows, through the two halves of the kernel" {
    authenticated_rows >chacha20-poly1305.tsv
    known-answers chacha20-poly1305.tsv >log || { cat log && false; }
    grep -q '^ok chacha20-poly1305: 70 rows' log
}

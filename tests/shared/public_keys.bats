#!/usr/bin/env bats
# Published vectors for public keys, through the Python package, on every back end that is present.
# OpenCL is given RSA's private keys only with FULL=1.
load ../cli/helpers

# rows_match COUNT SET: see public_keys.py.
rows_match() {
    local backend
    cp -r "$ROOT/python/gpucrypt" .
    ln -s "$BUILD/libgpucrypt.so.1" gpucrypt/
    for backend in ${BACKEND:-$(backends)}; do
        [[ $backend != opencl || $2 != @(oaep|rsa_signing) ]] || is_full || continue # slow on PoCL
        PYTHONPATH=. prints "$1" python3 "$BATS_TEST_DIRNAME/public_keys.py" "$2" "$backend"
    done
}

@test "X25519's rows, key agreement and iterations" {
    rows_match 5 x25519
}

@test "Ed25519's rows, of RFC 8032 and of its authors" {
    rows_match 262 ed25519
}

@test "RSA-OAEP's rows, with SHA-1 and SHA-256" {
    rows_match 120 oaep
}

@test "NIST's RSA signatures" {
    rows_match 60 rsa_signing
}

@test "NIST's good and bad RSA signatures" {
    rows_match 108 rsa_verifying
}

"""gpucrypt.batch's records, in host and CUDA memory. records_test.c covers the kernels."""

import ctypes
import ctypes.util
import itertools
import random

import numpy as np
import pytest

from gpucrypt import AuthenticationError, batch

from helpers import noise, optional

AEADS = {"chacha20-poly1305": 32, "aes-128-gcm": 16, "aes-256-gcm": 32}
MESSAGES = [noise(size) for size in range(301)]
LABELS = [noise(size % 41) for size in range(301)]
KEY = noise(32)

libcrypto = ctypes.CDLL(ctypes.util.find_library("crypto") or "libcrypto.so.3")
libcrypto.EVP_CIPHER_CTX_new.restype = libcrypto.EVP_get_cipherbyname.restype = ctypes.c_void_p


def seal_with_libcrypto(aead, key, nonce, message, label):
    context = ctypes.c_void_p(libcrypto.EVP_CIPHER_CTX_new())
    cipher = ctypes.c_void_p(libcrypto.EVP_get_cipherbyname(aead.encode()))
    text, tag = ctypes.create_string_buffer(len(message)), ctypes.create_string_buffer(16)
    size, get_tag = ctypes.byref(ctypes.c_int()), 0x10
    assert libcrypto.EVP_EncryptInit(context, cipher, key, nonce)
    assert libcrypto.EVP_EncryptUpdate(context, None, size, label, len(label))
    assert libcrypto.EVP_EncryptUpdate(context, text, size, message, len(message))
    assert libcrypto.EVP_EncryptFinal_ex(context, text, size)
    assert libcrypto.EVP_CIPHER_CTX_ctrl(context, get_tag, 16, tag)
    libcrypto.EVP_CIPHER_CTX_free(context)
    return text.raw, tag.raw


def known(aead, keys, nonces, messages=MESSAGES, labels=LABELS):
    rows = zip(keys, nonces, messages, labels, strict=False)
    return [seal_with_libcrypto(aead, *row) for row in rows]


@pytest.mark.parametrize("aead", AEADS)
def test_records_are_libcrypto_s_under_new_nonces(aead):
    key = KEY[: AEADS[aead]]
    sealed = batch.seal(MESSAGES, key, associated=LABELS, aead=aead)
    wanted = known(aead, itertools.repeat(key), sealed.nonces)
    assert list(zip(sealed.ciphertexts, sealed.tags, strict=True)) == wanted
    assert list(batch.open(sealed, key, associated=LABELS, aead=aead)) == MESSAGES
    again = batch.seal(MESSAGES, key, aead=aead)
    assert len({*sealed.nonces, *again.nonces}) == 2 * len(MESSAGES)


def test_each_record_may_bring_its_key_and_nonce():
    rows = np.frombuffer(noise(301 * 44), np.uint8).reshape(301, 44)
    keys, nonces = rows[:, :32], rows[:, 32:]
    sealed = batch.seal(MESSAGES, keys, nonces=nonces, associated=b"table")
    wanted = known(
        "chacha20-poly1305", map(bytes, keys), map(bytes, nonces), labels=[b"table"] * 301
    )
    assert list(zip(sealed.ciphertexts, sealed.tags, strict=True)) == wanted
    assert list(batch.open(sealed, keys, associated=b"table")) == MESSAGES


def test_a_forged_record_is_named_and_gives_zeros():
    sealed = batch.seal(MESSAGES, KEY, associated=LABELS)
    sealed.ciphertexts.data[sealed.ciphertexts.offsets[7]] ^= 1
    sealed.nonces.data[8 * 12] ^= 1
    sealed.tags.data[9 * 16] ^= 1
    labels = [*LABELS[:10], b"another", *LABELS[11:]]
    plaintexts, passed = batch.open_each(sealed, KEY, associated=labels)
    assert list(passed) == [not 7 <= i <= 10 for i in range(301)]
    with pytest.raises(TypeError, match="each item"):
        bool(passed)
    assert list(plaintexts) == [each if passed[i] else bytes(i) for i, each in enumerate(MESSAGES)]
    with pytest.raises(AuthenticationError, match=r"4 of 301 records .* number 7"):
        batch.open(sealed, KEY, associated=labels)


def test_a_part_of_a_buffer_gives_a_result_of_its_own_size():
    for items in batch.Column(b"0123456789", [3, 5, 9]), batch.Column(b"..34.5678", [2, 5], [2, 4]):
        sealed = batch.seal(items, KEY, out=bytearray(6))
        assert list(batch.open(sealed, KEY)) == [b"34", b"5678"]
    assert list(batch.open(batch.seal([], KEY), KEY)) == []
    assert list(batch.open(batch.seal([b"", b""], KEY), KEY)) == [b"", b""]


def test_an_arrow_column_is_sealed_into_three():
    pa = optional("pyarrow")
    words = pa.array(["zero", "one", "", "three", "four"])[1:4]
    stored = [each.to_arrow() for each in batch.seal(words, KEY)]
    assert [each.type for each in stored] == [pa.binary(), pa.binary(12), pa.binary(16)]
    assert batch.open(stored, KEY).to_arrow().cast(pa.string()) == words


def test_mistakes_are_named():
    two = [b"one", b"two"]
    for items, key, options, words in [
        (two, KEY[:16], {}, "key of item 0 has 16 bytes, not 32"),
        (two, [KEY], {}, "one column has 1 items, and another 2"),
        (two, KEY, {"nonces": [bytes(12), bytes(8)]}, "nonce of item 1 has 8 bytes, not 12"),
        (two, KEY, {"aead": "aes-256-cbc"}, "must be chacha20-poly1305"),
        (two, KEY, {"out": bytearray(7)}, "7 bytes, not 6"),
        (batch.Column(b"0123", [2, 1, 3]), KEY, {}, "outside"),
        (batch.Column(b"0123", [0, 1 << 60]), KEY, {}, "outside"),
        (batch.Column(b"0123", [0], [1 << 60]), KEY, {}, "outside"),
    ]:
        with pytest.raises(ValueError, match=words):
            batch.seal(items, key, **options)


@pytest.fixture
def torch():
    module = optional("torch")
    if not module.cuda.is_available():
        pytest.skip("torch has no CUDA device")
    return module


def on_gpu(torch, data):
    return torch.frombuffer(bytearray(data), dtype=torch.uint8).cuda()


def to_bytes(tensor):
    return tensor.cpu().numpy().tobytes()


@pytest.mark.parametrize("aead", AEADS)
def test_cuda_records_at_any_alignment_touch_nothing_else(torch, aead):
    messages = [*MESSAGES, noise(3_000_001), noise(70_000)]
    random.Random(1).shuffle(messages)
    key, data = KEY[: AEADS[aead]], b"".join(messages)
    offsets = [0, *itertools.accumulate(map(len, messages))]
    text, opened = (on_gpu(torch, b"\xa5" * (len(data) + 6)) for _ in range(2))

    items = batch.Column(on_gpu(torch, data), offsets)
    sealed = batch.seal(items, key, associated=b"table", aead=aead, out=text[3:-3])
    wanted = known(aead, itertools.repeat(key), sealed.nonces, messages, itertools.repeat(b"table"))
    assert list(sealed.tags) == [tag for _, tag in wanted]
    assert to_bytes(text) == b"\xa5" * 3 + b"".join(each for each, _ in wanted) + b"\xa5" * 3

    forged = [i for i, each in enumerate(messages) if len(each) in (77, 3_000_001)]
    for i in forged:
        text[3 + offsets[i + 1] - 1] ^= 1
        messages[i] = bytes(len(messages[i]))
    _, passed = batch.open_each(sealed, key, associated=b"table", aead=aead, out=opened[5:-1])
    assert [i for i, each in enumerate(passed) if not each] == forged
    assert to_bytes(opened) == b"\xa5" * 5 + b"".join(messages) + b"\xa5"


def test_cuda_columns_all_follow_torch_s_stream(torch):
    count = 300_000  # more than one launch takes
    with torch.cuda.stream(torch.cuda.Stream()):
        keys, nonces, labels, rows, text, tags = (
            torch.randint(256, (count, width), dtype=torch.uint8, device="cuda")
            for width in (32, 12, 5, 48, 48, 16)
        )
        torch.cuda._sleep(300_000_000)
        rows += 1
        batch.seal(rows, keys, nonces=nonces, associated=labels, out=text, tags_out=tags)
    on_host = [each.cpu().numpy() for each in (text, nonces, tags)]
    opened = batch.open(on_host, keys.cpu().numpy(), associated=labels.cpu().numpy())
    assert opened.data == to_bytes(rows)

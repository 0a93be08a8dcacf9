"""Exit, fork(), signals and failing writes, each in an interpreter of its own."""

import os

import pytest

from helpers import python


def assert_prints(expected, code, key, path):
    result = python(code, key, path, PYTHONWARNINGS="ignore::DeprecationWarning")
    assert (result.stdout.split(), result.stderr, result.returncode) == (expected.split(), "", 0)


@pytest.mark.parametrize("wrapper", ["", "io.TextIOWrapper"])
@pytest.mark.parametrize("end", ["pass", "sys.exit()", "os._exit(0)"])
def test_exit_does_not_commit(key, path, wrapper, end):
    path.write_bytes(b"precious")
    code = f"""
        import io
        file = gpucrypt.open(path, "wb", recipients=recipient)
        file.write(bytes(200_000))
        file = {wrapper}(file)
        {end}
    """
    assert_prints("", code, key, path)
    assert path.read_bytes() == b"precious"


def test_a_late_atexit_function_can_still_save(key, path):
    code = """
        import atexit
        @atexit.register
        def save():
            with gpucrypt.open(path, "wb", recipients=recipient) as file:
                file.write(b"last words")
        gpucrypt.encrypt(b"", recipient)
    """
    assert_prints("", code, key, path)
    assert key.open(path) == b"last words"


def test_exit_while_daemon_threads_read(key, path):
    code = """
        import contextlib, threading
        started = threading.Semaphore(0)
        def read():
            with contextlib.suppress(ValueError):
                while True:
                    gpucrypt.open(path).read()
                    started.release()
        for _ in range(3):
            threading.Thread(target=read, daemon=True).start()
        for _ in range(6):
            started.acquire()
    """
    assert_prints("", code, key, key.seal(bytes(8 << 20), path))


def test_a_forked_child_opens_its_own_files_and_cannot_use_inherited_ones(key, path):
    code = """
        reading = gpucrypt.open(path)
        reading.read(1)
        writing = gpucrypt.open(path, "wb", recipients=recipient)
        writing.write(b"new")
        if os.fork() == 0:
            for use in lambda: reading.read(1), lambda: writing.write(b"x"), writing.close:
                try:
                    use()
                except gpucrypt.Error as error:
                    print("fork" in str(error))
            print(len(gpucrypt.open(path).read()))
            sys.exit()
        print(os.wait()[1], len(gpucrypt.open(path).read()), len(reading.read()))
        writing.close()
    """
    key.seal(bytes(5_000_000), path)
    assert_prints("True True True 5000000 0 5000000 4999999", code, key, path)
    assert key.open(path) == b"new"


def test_a_failed_write_does_not_commit_though_it_is_caught(key, path):
    path.write_bytes(b"precious")
    code = """
        import errno, resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
        try:
            with gpucrypt.open(path, "wb", recipients=recipient) as file:
                try:
                    file.write(bytes(100 << 20))
                except OSError as error:
                    print(errno.errorcode[error.errno])
        except gpucrypt.Error as error:
            print("earlier write failed" in str(error))
    """
    assert_prints("EFBIG True", code, key, path)
    assert path.read_bytes() == b"precious"
    assert os.listdir(path.parent) == [path.name]


def test_ctrl_c_stops_a_long_load_and_a_long_save(key, path):
    code = """
        import numpy, signal
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        big = {"a": numpy.zeros(150 << 20, "u1")}
        gpucrypt.numpy.save_file(big, path, recipients=recipient)
        before = os.stat(path).st_ino
        def interrupt(done, total):
            print(done < total)
            os.kill(os.getpid(), signal.SIGINT)
        for work in (
            lambda: gpucrypt.numpy.load_file(path, progress=interrupt),
            lambda: gpucrypt.numpy.save_file(big, path, recipients=recipient, progress=interrupt),
        ):
            try:
                work()
            except KeyboardInterrupt:
                print("stopped")
        print(os.stat(path).st_ino == before)
        os.unlink(path)
    """
    assert_prints("True stopped True stopped True", code, key, path)

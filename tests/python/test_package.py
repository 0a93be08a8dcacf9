import importlib.metadata
import shutil
from pathlib import Path

import gpucrypt

from helpers import python, run

CHECKOUT = Path(__file__).resolve().parents[2]


def test_the_wheel_has_the_library_the_command_and_types():
    wheel = importlib.metadata.distribution("gpucrypt")
    package = Path(gpucrypt.__file__).resolve().parent
    assert package != CHECKOUT / "python/gpucrypt"
    assert (package / "py.typed").is_file()
    assert "Tag: py3-none-linux_" in wheel.read_text("WHEEL")
    assert "bin/gpucrypt," in wheel.read_text("RECORD")
    assert not Path(shutil.which("gpucrypt")).with_name("CMakeCache.txt").exists()
    assert wheel.version == gpucrypt.__version__
    assert gpucrypt.__version__ in run("gpucrypt", "version").decode()


def test_it_works_without_torch_or_numpy(key, path):
    code = """
        assert gpucrypt.decrypt(gpucrypt.encrypt(b"x", recipient)) == b"x"
        print({"numpy", "torch", "transformers", "safetensors"} & set(sys.modules))
        print(gpucrypt.numpy.load_file.__name__)
    """
    assert python(code, key, path).stdout == "set()\nload_file\n"

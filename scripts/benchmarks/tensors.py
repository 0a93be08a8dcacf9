"""Time loading and saving sealed tensors beside plain safetensors, and print a Markdown table.

The files are cached, and saving makes a new file without flushing it. $PROBES/resident_limits, if
it exists, measures the limit: a copy between a file and the GPU with no cipher. Its arguments are
`r THREADS KIB FILE` or `w THREADS KIB FILE GIB`, and it prints "RATE GB/s" first.
"""

import argparse
import gc
import multiprocessing
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
import torch

import gpucrypt.torch

Tensors = dict[str, torch.Tensor]
LARGE_COUNT = 128
SMALL_SIZE = 48 << 10
FEW_CORES = 4
PROBE = Path(os.environ.get("PROBES", os.devnull), "resident_limits")


@dataclass
class Checkpoint:
    """Seeded bf16 tensors, and the plain and sealed files of them."""

    folder: Path
    identity: Path
    recipient: str
    count: int
    size: int  # of each tensor
    device: str
    runs: int

    @property
    def plain(self) -> Path:
        return self.folder / "model.safetensors"

    @property
    def sealed(self) -> Path:
        return self.folder / "model.safetensors.age"

    def tensors(self) -> Tensors:
        generator = torch.Generator(self.device).manual_seed(0)
        shape = (self.size // 8192, 4096)
        return {
            f"layers.{index}.weight": torch.randint(
                -(1 << 15),
                1 << 15,
                shape,
                generator=generator,
                dtype=torch.int16,
                device=self.device,
            ).view(torch.bfloat16)
            for index in range(self.count)
        }

    def rate(self, seconds: list[float]) -> float:
        return self.count * self.size / statistics.median(seconds) / 1e9


def settle(release: bool = True) -> None:
    """Start a run with no garbage, no queued work and, if `release`, no cached device memory."""
    gc.collect()
    if torch.cuda.is_available():
        torch.cuda.synchronize()
        if release:
            torch.cuda.empty_cache()


def touch(tensors: Tensors) -> Tensors:
    """Read every byte, on all cores: a plain load into host memory only maps its file."""
    for tensor in tensors.values():
        tensor.view(torch.int64).sum()
    return tensors


def require_equal(loaded: Tensors, expected: Tensors) -> None:
    if loaded.keys() != expected.keys():
        raise SystemExit("the loaded tensors have the wrong names")
    for name, tensor in expected.items():
        got = loaded[name].to(tensor.device)
        if got.dtype != tensor.dtype or not torch.equal(
            got.view(torch.int16), tensor.view(torch.int16)
        ):
            raise SystemExit(f"{name} was loaded wrong")


def time_load(
    load: Callable[[], Tensors], expected: Tensors, runs: int, release: bool = True
) -> list[float]:
    """The seconds of each run. The last one's result is checked."""
    seconds = []
    for run in range(runs):
        settle(release)
        start = time.perf_counter()
        loaded = load()
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
        if run == runs - 1:
            require_equal(loaded, expected)
        del loaded
    return seconds


def time_save(save: Callable[[], None], path: Path, runs: int) -> list[float]:
    """The seconds of each run. The loads that follow check the last one's file."""
    seconds = []
    for _ in range(runs):
        path.unlink(missing_ok=True)
        settle()
        start = time.perf_counter()
        save()
        seconds.append(time.perf_counter() - start)
    return seconds


def probe(runs: int, way: str, path: Path, *gib: str) -> float | None:
    """The median rate of the probe, if there is one."""
    if not PROBE.exists() or not torch.cuda.is_available():
        return None
    threads, kib = str(len(os.sched_getaffinity(0))), "1024" if way == "r" else "2048"
    rates = []
    for _ in range(runs):
        command = [str(PROBE), way, threads, kib, str(path), *gib]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        rates.append(float(re.findall(r"([0-9.]+) GB/s", output)[0]))
        if way == "w":
            path.unlink()
    return statistics.median(rates)


def row(label: str, sealed: float, plain: float | None = None, limit: float | None = None) -> None:
    cells = [label, f"{sealed:.1f}"]
    cells += [f"{plain:.1f}", f"{sealed / plain:.2f}"] if plain else ["", ""]
    cells += [f"{limit:.1f}", f"{sealed / limit:.0%}"] if limit else ["", ""]
    print("|", " | ".join(cells), "|", flush=True)


def bench_save(label: str, case: Checkpoint, tensors: Tensors, with_probe: bool) -> None:
    gib = str(max(case.count * case.size >> 30, 1))
    limit = probe(2, "w", case.folder / "probe", gib) if with_probe else None
    sealed = time_save(
        lambda: gpucrypt.torch.save_file(tensors, case.sealed, recipients=case.recipient),
        case.sealed,
        min(case.runs, 3),
    )
    plain = time_save(lambda: safetensors.torch.save_file(tensors, case.plain), case.plain, 1)
    row(label, case.rate(sealed), case.rate(plain), limit)


def load_rates(case: Checkpoint, device: str, expected: Tensors) -> tuple[float, float, float]:
    """The sealed median, the plain median, and the first sealed run."""
    finish = touch if device == "cpu" else dict
    sealed = time_load(
        lambda: finish(gpucrypt.torch.load_file(case.sealed, device, identities=case.identity)),
        expected,
        case.runs,
    )
    plain = time_load(
        lambda: finish(safetensors.torch.load_file(case.plain, device)), expected, min(case.runs, 2)
    )
    return case.rate(sealed), case.rate(plain), case.rate(sealed[:1])


def load_rates_afresh(case: Checkpoint) -> tuple[float, float, float]:
    return load_rates(case, case.device, case.tensors())


def on_few_cores(case: Checkpoint) -> tuple[float, float, float]:
    """load_rates() in a new process, whose threads are all confined from the start."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:FEW_CORES])
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(load_rates_afresh, case).result()
    finally:
        os.sched_setaffinity(0, cores)


def bench(case: Checkpoint, large: bool) -> None:
    tensors = case.tensors()
    on_gpu = case.device != "cpu"
    what = f"{case.count * case.size / 1e9:.1f} GB in {case.count:,} tensors"
    bench_save(f"Save {what} from {'the GPU' if on_gpu else 'the host'}", case, tensors, large)
    if on_gpu:
        sealed, plain, first = load_rates(case, case.device, tensors)
        row("Load them into the GPU", sealed, plain, probe(3, "r", case.sealed) if large else None)
    if on_gpu and large:
        row("The same: the first load of a process", first)
        seconds = time_load(
            lambda: gpucrypt.torch.load_file(case.sealed, case.device, identities=case.identity),
            tensors,
            case.runs,
            release=False,
        )
        row("The same, into memory that torch has cached", case.rate(seconds))
        row(f"The same, on {FEW_CORES} cores", *on_few_cores(case)[:2])
    sealed, plain, _ = load_rates(case, "cpu", tensors)
    row("Load them into the host, and read every byte", sealed, plain)
    if large:
        seconds = time_load(
            lambda: touch(safetensors.torch.load_file(case.plain, backend="pread")), tensors, 1
        )
        row("The same, where safetensors reads instead of mapping", sealed, case.rate(seconds))
    case.plain.unlink()
    case.sealed.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", help="where the files go; it needs twice their size")
    parser.add_argument("--gib", type=int, default=8, help="the large checkpoint's size")
    parser.add_argument("--runs", type=int, default=5, help="sealed loads for each median")
    options = parser.parse_args()
    if options.gib < 1 or options.runs < 1:
        parser.error("--gib and --runs must be positive")

    device = "cuda:0" if torch.cuda.is_available() else "cpu"
    gpu = torch.cuda.get_device_name(0) if device != "cpu" else "No GPU"
    print(
        f"{gpu}, {len(os.sched_getaffinity(0))} cores, torch {torch.__version__}, "
        f"safetensors {safetensors.__version__}; bf16, cached files, GB/s.\n"
    )
    if device != "cpu" and not PROBE.exists():
        print("The limit is not measured, since $PROBES has no resident_limits.\n")
    print("| | gpucrypt, sealed | safetensors, plain | Ratio | The limit | Share of it |")
    print("|---|---:|---:|---:|---:|---:|", flush=True)

    with tempfile.TemporaryDirectory(dir=options.folder) as name:
        folder, identity = Path(name), Path(name, "identity")
        subprocess.run(["gpucrypt", "keygen", "-out", identity], check=True, capture_output=True)
        recipient = subprocess.check_output(["gpucrypt", "keygen", "-y", identity], text=True)
        large_size = (options.gib << 30) // LARGE_COUNT
        for count, size in (LARGE_COUNT, large_size), (2500 * options.gib, SMALL_SIZE):
            case = Checkpoint(folder, identity, recipient, count, size, device, options.runs)
            bench(case, large=count == LARGE_COUNT)


if __name__ == "__main__":
    main()

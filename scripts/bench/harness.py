"""Runs and times winnow and its peers, in the working folder."""
import argparse
import csv
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Callable, Iterable, Iterator, Sequence

ROOT = Path(__file__).resolve().parents[2]
WINNOW = ROOT / "build" / "winnow"
MPIRUN = ["mpirun", "--allow-run-as-root", "-np", "2"]
REPEATS = 3


def run(*words: object) -> str:
    return subprocess.run([str(word) for word in words], check=True, capture_output=True,
                          text=True).stdout


def seconds_of(*words: object) -> float:
    start = time.perf_counter()
    run(*words)
    return time.perf_counter() - start


def peak_megabytes(*words: object) -> float:
    run("/usr/bin/time", "-f", "%M", "-o", "peak", *words)
    return int(Path("peak").read_text()) * 1024 / 1e6


def read_column(path: object, name: str, delimiter: str = "\t") -> list[float]:
    with open(str(path), newline="") as file:
        return [float(row[name].replace("NA", "nan"))
                for row in csv.DictReader(file, delimiter=delimiter)]


def write_columns(path: str, stem: str, rows: Iterable[Iterable[float]]) -> None:
    """Individuals are numbered from 0, and so are the columns after their stem."""
    body = [[f"ind{at}", *row] for at, row in enumerate(rows)]
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([["id", *(f"{stem}{at}" for at in range(len(body[0]) - 1))],
                                    *body])


@dataclass
class Data:
    name: str
    genotypes: Path
    pheno: Path
    trait: str
    iterations: int
    peer_iterations: int = 0
    options: Sequence[str] = ()

    def words(self) -> list[object]:
        return ["--geno" if self.genotypes.suffix else "--bfile", self.genotypes,
                "--pheno", self.pheno, "--trait", self.trait, *self.options]


@dataclass
class Fit:
    seconds: float  # start to exit
    sweep_seconds: float  # the mean over all sweeps, caches cold at the first
    values: list[float]  # the PIPs if there are any, or what a peer's task writes


def fit_words(data: Data, *options: object) -> list[object]:
    defaults = [word for flag in ["--chains", "--threads"] if flag not in options
                for word in [flag, 1]]
    return [WINNOW, "fit", *data.words(), "--iterations", data.iterations, "--restart", *defaults,
            *options]


def sampling_seconds(out: str) -> float:
    import h5py  # installed by then

    with h5py.File(f"{out}.h5") as file:
        return float(file.attrs["sampling_microseconds"]) / 1e6


def timing_of(out: str) -> dict[str, float]:
    """The mean over ranks of each column of /timing."""
    import h5py

    with h5py.File(f"{out}.h5") as file:
        return {name: float(column[:].mean()) for name, column in file["timing"].items()}


def winnow(data: Data, *options: object, launcher: Sequence[str] = (), out: str = "fit") -> Fit:
    import h5py

    seconds = seconds_of(*launcher, *fit_words(data, *options, "--out", out))
    with h5py.File(f"{out}.h5") as file:
        return Fit(seconds, sampling_seconds(out) / data.iterations,
                   list(file["markers"].get("pip", [])[:]))


def later_sweep(data: Data, lengths: tuple[int, int], *options: object,
                launcher: Sequence[str] = (), out: str = "fit") -> dict[str, float]:
    """A plain sweep's seconds and /timing. The difference of two lengths leaves out the start."""
    def totals(sweeps: int) -> dict[str, float]:
        winnow(replace(data, iterations=sweeps), "--sampler", "plain", "--burn-in", lengths[0] - 10,
               *options, launcher=launcher, out=out)
        return {"seconds": sampling_seconds(out), **timing_of(out)}

    short, long = map(totals, lengths)
    return {name: (long[name] - short[name]) / (lengths[1] - lengths[0]) for name in long}


@dataclass
class Peers:
    bglr_rscript: Path
    other_rscript: str

    def has(self, package: str) -> bool:
        found = bool(shutil.which(self.other_rscript)) and "TRUE" in run(
            self.other_rscript, "-e", f"requireNamespace('{package}') |> print()")
        if not found:
            print(f"| {package} is not installed; see --other-rscript | | | | |")
        return found

    def fit(self, task: str, model: str, data: Data, seed: int = 1, *folds: Path) -> Fit:
        """Loading is not counted."""
        rscript = self.bglr_rscript if task.startswith("bglr") else self.other_rscript
        output = run("env", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", rscript,
                     ROOT / "scripts/bench/peers.R", task, model, data.genotypes, data.pheno,
                     data.trait, data.peer_iterations, seed, "peer", *folds)
        seconds, sweep_seconds = map(float, output.split()[-2:] or ["nan", "nan"])
        return Fit(seconds, sweep_seconds, list(map(float, Path("peer").read_text().split())))


def add_peer_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rscript", type=Path, default=ROOT / "build/bglr/bin/Rscript",
                        help="one that has BGLR (default: installed with micromamba)")
    parser.add_argument("--other-rscript", default="Rscript",
                        help="one that has glmnet, lme4 and qtl; and hibayes, varbvs, adelie and "
                        "MBSGS, from CRAN, which are skipped otherwise")


@contextmanager
def benchmark(arguments: argparse.Namespace, needs_bglr: bool) -> Iterator[Peers]:
    """Installs and builds what is missing, and works in a scratch folder."""
    rscript = arguments.rscript.resolve()
    run(ROOT / "scripts/setup", "bench")
    run(ROOT / "scripts/build", "winnow")
    if needs_bglr and not rscript.exists():
        run("micromamba", "create", "-y", "-p", rscript.parents[1], "-c", "conda-forge", "r-bglr")
    for name in ["OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"]:
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        yield Peers(rscript, arguments.other_rscript)


def medians(*timings: Callable[[], float]) -> list[float]:
    """Takes turns, so that a drift in the machine's speed meets all alike."""
    rounds = [[timing() for timing in timings] for _ in range(REPEATS)]
    return [statistics.median(times) for times in zip(*rounds)]


def side_by_side(timing: Callable[[str], float]) -> Callable[[], float]:
    """Half the time of two separate runs at once: what the cores and their memory bus allow."""
    def both() -> float:
        with ThreadPoolExecutor(2) as pool:
            return statistics.mean(pool.map(timing, ["left", "right"])) / 2
    return both


def sweep_ms(data: Data, *options: object, launcher: Sequence[str] = ()) -> Callable[[], float]:
    return lambda: 1e3 * winnow(data, *options, launcher=launcher).sweep_seconds


def report(what: str, first: float, second: float, unit: str, target: str) -> None:
    print(f"| {what} | {first:.4g}{unit} | {second:.4g}{unit} | {first / second:,.2f} | {target} |",
          flush=True)


def simulate(name: str, individuals: int, markers: int, iterations: int, *options: object,
             qtl: int = 200) -> Data:
    run(WINNOW, "simulate", "--individuals", individuals, "--markers", markers, "--qtl", qtl,
        "--out", name, *options)
    return Data(f"{individuals:,} x {markers:,}", Path(name), Path(f"{name}.pheno.csv"), "trait1",
                iterations, 100)

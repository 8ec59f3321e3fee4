"""Time and memory on 5 GB of genotypes, their growth, and the cost of checkpoints."""
import subprocess
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from harness import (WINNOW, Data, fit_words, later_sweep, medians, peak_megabytes, report,
                     sampling_seconds, seconds_of, side_by_side, simulate, sweep_ms, timing_of)
from speedups import Cluster

PLAIN = ["--sampler", "plain"]


def megabytes_in_all(*words: object) -> float:
    """The peak over a process and its children, with shared pages counted once."""
    process = subprocess.Popen(list(map(str, words)), stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        with suppress(OSError, IndexError):
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            peak = max(peak, sum(
                int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
                for pid in [process.pid, *children]))
        time.sleep(2)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return peak * 1024 / 1e6


def default_runs(cluster: Cluster, huge: Data, large: Data) -> None:
    import h5py  # installed by then

    allowed = 1.2 * huge.genotypes.with_suffix(".bed").stat().st_size / 1e6
    report(f"memory in all: default fit on 2 ranks, 1.2 x bed; {huge.name}",
           megabytes_in_all(*cluster.launcher(2), WINNOW, "fit", *huge.words(), "--out", "huge"),
           allowed, " MB", "at most 1")
    seconds_of(*cluster.launcher(2), WINNOW, "fit", *large.words(), "--out", "large")

    def picoseconds(out: str, genotypes: float) -> float:
        with h5py.File(f"{out}.h5") as file:
            sweeps = 1000 + int(file["traits/kept_sweeps"][0])
        return 1e12 * sampling_seconds(out) / (4 * sweeps * genotypes)

    report(f"its time for a genotype and sweep: {huge.name}, {large.name}",
           picoseconds("huge", 2e10), picoseconds("large", 5e8), " ps", "at most 1")
    report(f"memory: scan, 1.2 x bed; {huge.name}", peak_megabytes(WINNOW, "scan", *huge.words()),
           allowed, " MB", "at most 1")
    first, second = medians(lambda: seconds_of(WINNOW, "scan", *huge.words()) / 2e10,
                            lambda: seconds_of(WINNOW, "scan", *large.words()) / 5e8)
    report(f"its time for a genotype: {huge.name}, {large.name}", 1e12 * first, 1e12 * second,
           " ps", "at most 1")


def sample_shards(cluster: Cluster, huge: Data) -> None:
    """Two separate runs on half the individuals each move the same bytes, and never wait."""
    half = simulate("half", 50_000, 200_000, 0)
    ceiling, shards = medians(
        side_by_side(lambda out: 2e3 * later_sweep(half, (20, 60), out=out)["seconds"]),
        lambda: 1e3 * later_sweep(huge, (20, 60), "--sample-shards", 2,
                                  launcher=cluster.launcher(2))["seconds"])
    report(f"plain sweep: two separate halves at once, 2 sample shards; {huge.name}", ceiling,
           shards, " ms", "0.9")


def growth() -> None:
    sets = [simulate(name, individuals, markers, 300, qtl=20) for name, individuals, markers in
            [("base", 10_000, 50_000), ("wide", 10_000, 500_000), ("tall", 100_000, 50_000)]]
    times = medians(*(sweep_ms(data, *PLAIN) for data in sets))
    peaks = [peak_megabytes(*fit_words(replace(data, iterations=50))) for data in sets]
    for data, sweep, peak in list(zip(sets, times, peaks))[1:]:
        report(f"plain sweep: {data.name}, {sets[0].name}", sweep, times[0], " ms", "at most 11")
        report("memory of the same", peak, peaks[0], " MB", "at most 11")


def checkpoints(huge: Data) -> None:
    """Eight sweeps give eight checkpoints, of which a run takes one in ten minutes."""
    seconds_of(*fit_words(replace(huge, iterations=2), "--chains", 4, "--checkpoint-every", 0,
                          "--out", "stored"))
    report(f"8 checkpoints of 4 chains, the default interval; {huge.name}",
           timing_of("stored")["checkpointing"], 600, " s", "at most 0.01")


def measure(cluster: Cluster) -> None:
    print("\n| measure: first, second | first | second | ratio | target |\n|---|--:|--:|--:|--:|")
    growth()
    huge = simulate("huge", 100_000, 200_000, 60)
    default_runs(cluster, huge, simulate("large", 10_000, 50_000, 0))
    sample_shards(cluster, huge)
    checkpoints(huge)

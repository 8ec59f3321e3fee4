"""The default model: against BGLR, against its own plain sampler, on two cores, and its memory."""
import random
import shutil
import statistics
from pathlib import Path
from typing import Sequence

from harness import (MPIRUN, Data, Fit, Peers, fit_words, medians, report, run, side_by_side,
                     simulate, sweep_ms, winnow)

PLAIN = ["--sampler", "plain"]
DEFAULT: list[str] = []
SEEDS = range(1, 5)
MANY_SEEDS = range(1, 17)  # where a run takes a second
MEGABYTE = 1e6


def cost_of_accuracy(fits: Sequence[Fit]) -> float:
    """Seconds, times half the summed squared difference between two seeds' PIPs."""
    variance = sum(map(statistics.variance, zip(*(fit.values for fit in fits))))
    return float(variance * statistics.mean(fit.seconds for fit in fits))


def with_missing_calls_and_covariates(data: Data) -> Data:
    """The same data, with 1% of calls blanked and 10 covariates of noise."""
    import numpy

    generator = numpy.random.default_rng(1)
    bed = numpy.fromfile(f"{data.genotypes}.bed", numpy.uint8)
    for shift in range(0, 8, 2):
        blanked = 3 + generator.integers(len(bed) - 3, size=len(bed) // 100)
        bed[blanked] = bed[blanked] & (255 ^ 3 << shift) | 1 << shift
    bed.tofile("harder.bed")
    for ending in ["bim", "fam"]:
        shutil.copyfile(f"{data.genotypes}.{ending}", f"harder.{ending}")
    noise = random.Random(1)
    lines = [["id", *(f"c{index}" for index in range(10))]] + [
        [line.split()[1], *(f"{noise.gauss(0, 1):.4f}" for _ in range(10))]
        for line in Path("harder.fam").read_text().splitlines()]
    Path("harder.csv").write_text("".join(",".join(line) + "\n" for line in lines))
    return Data(data.name, Path("harder"), data.pheno, data.trait, data.iterations,
                options=["--covar", "harder.csv"])


def against_bglr(peers: Peers, mice: Data, large: Data) -> None:
    peer_fits = [peers.fit("bglr", "SparseBayesC", mice, seed) for seed in SEEDS]
    report("cost of accuracy: BGLR, default; mice", cost_of_accuracy(peer_fits),
           cost_of_accuracy([winnow(mice, "--seed", seed) for seed in MANY_SEEDS]), "", "2,000")
    for data in [mice, large]:
        fits = peer_fits if data is mice else [peers.fit("bglr", "SparseBayesC", large)]
        peer = 1e3 * min(fit.sweep_seconds for fit in fits)
        fastest, avx2 = medians(sweep_ms(data, *PLAIN), sweep_ms(data, *PLAIN, "--kernels", "avx2"))
        report(f"sweep: BGLR, plain; {data.name}", peer, fastest, " ms", "30")
        report(f"sweep: BGLR, plain on AVX2; {data.name}", peer, avx2, " ms", "")


def against_itself(mice: Data, large: Data) -> None:
    for data, seeds in [(mice, MANY_SEEDS), (large, SEEDS)]:
        plain, default = (
            cost_of_accuracy([winnow(data, "--seed", seed, *sampler) for seed in seeds])
            for sampler in [PLAIN, DEFAULT])
        report(f"cost of accuracy: plain, default; {data.name}", plain, default, "", "4")
        harder = with_missing_calls_and_covariates(data)
        for name, sampler in [("plain", PLAIN), ("default", DEFAULT)]:
            slower, clean = medians(sweep_ms(harder, *sampler), sweep_ms(data, *sampler))
            report(f"{name} sweep: 1% missing and 10 covariates, neither; {data.name}", slower,
                   clean, " ms", "at most 1.3")


def on_two_cores(mice: Data, large: Data) -> None:
    alone, sharded, threaded, ceiling = medians(
        sweep_ms(large, *PLAIN), sweep_ms(large, *PLAIN, "--shards", 2, launcher=MPIRUN),
        sweep_ms(large, *PLAIN, "--threads", 2),
        side_by_side(lambda out: 1e3 * winnow(large, *PLAIN, out=out).sweep_seconds))
    report(f"plain sweep: one core, 2 shards; {large.name}", alone, sharded, " ms", "1.5")
    report(f"plain sweep: one core, 2 threads; {large.name}", alone, threaded, " ms", "1.5")
    report(f"plain sweep: one core, half that of 2 separate runs; {large.name}", alone, ceiling,
           " ms", "(the ceiling)")
    longer = Data(mice.name, mice.genotypes, mice.pheno, mice.trait, 30_000)
    alone, farmed = medians(lambda: winnow(longer, "--chains", 4).seconds,
                            lambda: winnow(longer, "--chains", 4, launcher=MPIRUN).seconds)
    report("4 chains, start to exit: 1 rank, 2 ranks; mice", alone, farmed, " s", "1.8")


def memory() -> None:
    for individuals, markers, bytes_per_marker in [(20_000, 220_000, 0), (1_000, 2_000_000, 200)]:
        data = simulate("huge", individuals, markers, 200, "--missing-rate", 0.01)
        bed = Path("huge.bed").stat().st_size
        for threads, share in [(2, 1.3), (1, 0.7)]:
            launcher = MPIRUN if threads == 1 else []
            Path("peaks").write_text("")
            run(*launcher, "time", "--format=%M", "--append", "--output=peaks",
                *fit_words(data, "--chains", 4, "--threads", threads, "--shards", 3 - threads,
                           "--checkpoint-every", 5))
            peak = 1024 * max(map(int, Path("peaks").read_text().split()))
            allowed = share * bed + 100 * MEGABYTE + bytes_per_marker * markers
            where = "a rank of 2 shards" if launcher else "one rank"
            report(f"memory: peak, allowed; {data.name}, {where}", peak / MEGABYTE,
                   allowed / MEGABYTE, " MB", "at most 1")

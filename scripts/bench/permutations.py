"""Permutation tests, against PLINK, a bare matrix product and varbvs."""
import random
import time
from dataclasses import replace
from pathlib import Path

from harness import MPIRUN, Data, Peers, medians, read_column, report, seconds_of, side_by_side
from regression import column_of, plink_words, words

COUNT = 1000
# As PLINK does, these ignore that the mice are related.
FREELY = ["--permutations", COUNT, "--assume-unrelated", "--restart"]


def sgemm_seconds(data: Data) -> float:
    """The markers go through one block, as their floats would not fit in memory."""
    import numpy  # installed by then

    individuals, markers = len(column_of(data, "fam")), len(column_of(data, "bim"))
    block, traits = (numpy.ones(shape, numpy.float32)
                     for shape in [(5000, individuals), (individuals, COUNT)])
    start = time.perf_counter()
    for first in range(0, markers, len(block)):
        block[:markers - first] @ traits
    return time.perf_counter() - start


def scans(mice: Data, large: Data) -> None:
    for data, target in [(mice, "3"), (large, "30")]:
        plink = plink_words("plink1.9", data, "--assoc", f"mperm={COUNT}", "--allow-no-sex")
        theirs = min(seconds_of(*plink) for _ in range(5 if data is mice else 1))
        ours, product = medians(lambda: seconds_of(*words("scan", data, *FREELY)),
                                lambda: sgemm_seconds(data))
        report(f"permuted scan: plink1.9 --assoc mperm, winnow; {data.name}", theirs, ours, " s",
               target)
        report(f"permuted scan: sgemm alone, winnow; {data.name}", product, ours, " s",
               "above 1" if data is large else "")


def permuted(data: Data, seed: int) -> Data:
    values = read_column(data.pheno, data.trait, ",")
    random.Random(seed).shuffle(values)
    Path("permuted.csv").write_text(f"id,{data.trait}\n" + "".join(
        f"{name},{value}\n" for name, value in zip(column_of(data, "fam"), values)))
    return replace(data, pheno=Path("permuted.csv"))


def fits(peers: Peers, mice: Data) -> None:
    def timing(out: str, *launcher: str) -> float:
        return seconds_of(*launcher, *words("fit", mice, "--method", "vb", *FREELY, out=out))

    one, two, ceiling = medians(lambda: timing("fit"), lambda: timing("fit", *MPIRUN),
                                side_by_side(timing))
    if peers.has("varbvs"):
        theirs = sum(peers.fit("varbvs", "", permuted(mice, seed)).seconds for seed in range(5)) / 5
        report("a permuted fit: varbvs, spike-slab vb; mice", 1e3 * theirs, 1e3 * one / COUNT,
               " ms", "50")
    report("1,000 permuted fits on 1 rank, 2 ranks; mice", one, two, " s", "1.85")
    report("1,000 permuted fits on 1 rank, half that of 2 separate runs; mice", one, ceiling, " s",
           "(the ceiling)")

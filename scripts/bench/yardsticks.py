"""What a job of the breadth benchmark is held against: a peer on the same cores, or a floor."""
import os
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Callable

from cases import Case, data_of, input_words
from harness import WINNOW, Peers, read_column, run, seconds_of, winnow

CORES = len(os.sched_getaffinity(0))
MOST_FOR_R = 2.5e7  # genotypes


@dataclass
class Finished:
    """A job of winnow's, whose result is job.*."""
    case: Case
    design: str
    peers: Peers

    def sweeps(self) -> float:
        """Of all chains and traits, or of variational Bayes."""
        import h5py  # installed by then

        with h5py.File("job.h5") as file:
            if "posterior" not in file:
                return float(len(file["lower_bound/trait"]))
            return float(4 * (1000 + file["traits/kept_sweeps"][:]).sum())


Yardstick = Callable[[Finished], tuple[str, float]]


@cache
def start_and_pass(case: Case, design: str) -> tuple[float, float]:
    """The seconds of a scan, which reads and writes as much as any job; and of one plain sweep."""
    words = input_words(case, "trait" if design == "studies" else design)
    scan = seconds_of(WINNOW, "scan", *(word for word in words if word != "--joint"))
    one_trait = replace(data_of(case), trait="trait1", iterations=100)
    return scan, winnow(one_trait, "--sampler", "plain").sweep_seconds


def floor(passes: Callable[[Finished], float]) -> Yardstick:
    def measure(job: Finished) -> tuple[str, float]:
        count = passes(job)
        start, one = start_and_pass(job.case, job.design)
        return f"floor of {count:,.0f} passes", start + count * one / CORES
    return measure


def fixed_floor(passes: int) -> Yardstick:
    return floor(lambda job: passes * job.case.traits)


SWEEPS = floor(Finished.sweeps)
PATH = floor(lambda job: len(read_column("job.path.tsv", "df")))
TUNED_PATH = floor(lambda job: 11 * len(read_column("job.path.tsv", "df")))


def bglr(model: str) -> Yardstick:
    """As many sweeps as winnow took, at the rate of 50 on at most 25 million genotypes."""
    def measure(job: Finished) -> tuple[str, float]:
        part = job.case.at_most(MOST_FOR_R)
        sweep = job.peers.fit("bglr", model, replace(data_of(part), peer_iterations=50))
        seconds = sweep.sweep_seconds * job.case.markers / part.markers
        return f"BGLR {model}", job.sweeps() * seconds / CORES
    return measure


def glmnet(arguments: str = "", fits: float = 1, otherwise: Yardstick = TUNED_PATH) -> Yardstick:
    def measure(job: Finished) -> tuple[str, float]:
        part = job.case.at_most(MOST_FOR_R)
        if part.markers < job.case.markers:
            return otherwise(job)
        seconds = job.peers.fit("cv_glmnet", arguments, data_of(part, job.design)).seconds
        return "cv.glmnet", fits * job.case.traits * seconds / CORES
    return measure


def plink_input(job: Finished, has_dosages: bool) -> list[object]:
    data = data_of(job.case, job.design)
    for name, path in zip(["pheno", "covar"], [data.pheno, *map(Path, data.options[1:])]):
        header, *lines = (line.split(",") for line in path.read_text().splitlines())
        Path(f"plink.{name}").write_text("".join(
            " ".join(words) + "\n"
            for words in [["FID", "IID", *header[1:]], *([line[0], *line] for line in lines)]))
    source = ["--vcf", data.genotypes, "dosage=DS", "--double-id"] if has_dosages else [
        "--bfile", data.genotypes.with_suffix("")]
    return [*source, "--pheno", "plink.pheno", *(["--1"] if job.design == "binary" else []),
            "--threads", CORES, "--out", "plink"]


def plink_scan(job: Finished) -> tuple[str, float]:
    covariates = ["--covar", "plink.covar"] if job.case.covariates else ["allow-no-covars"]
    return "plink2", seconds_of("plink2", *plink_input(job, job.case.has_dosages), "--glm",
                                "hide-covar", *covariates)


def old_plink(*options: str, times: int = 1) -> Yardstick:
    """It takes neither dosages nor covariates here, and one trait at a time."""
    return lambda job: ("plink1.9", times * job.case.traits * seconds_of(
        "plink1.9", *plink_input(job, False), "--allow-no-sex", *options))


def plink_score(job: Finished) -> tuple[str, float]:
    score = min(Path().glob("job*.score.tsv"))
    return "plink2", seconds_of("plink2", *plink_input(job, job.case.has_dosages), "--score", score,
                                1, 2, 3, "header-read", "no-mean-imputation")


def gemma(job: Finished) -> tuple[str, float]:
    """One kinship, where winnow has one for each chromosome; and at most 10 million genotypes."""
    part = job.case.at_most(1e7)
    data = data_of(part)
    Path("gemma.pheno").write_text("\n".join(map(str, read_column(data.pheno, data.trait, ","))))
    words = ["env", f"OPENBLAS_NUM_THREADS={CORES}", "gemma", "-bfile", data.genotypes, "-p",
             "gemma.pheno", "-o", "gemma"]
    run(*words, "-gk", 1)
    seconds = seconds_of(*words, "-k", "output/gemma.cXX.txt", "-lmm", 1)
    return "GEMMA", seconds * job.case.traits * job.case.markers / part.markers

"""The shrinkage priors, variational Bayes, predict and cv: their speed and their accuracy."""
import math
import statistics
from dataclasses import replace
from pathlib import Path
from typing import Sequence

from harness import (MPIRUN, ROOT, WINNOW, Data, Peers, medians, read_column, report, run,
                     seconds_of, side_by_side, sweep_ms, winnow)

ONE_CORE = ["--threads", 1]


def correlation(data: Data, predictions: Sequence[float], chosen: slice = slice(None)) -> float:
    """The trait's table is in the genotypes' order."""
    pairs = list(zip(read_column(data.pheno, data.trait, ","), predictions))[chosen]
    return statistics.correlation(*zip(*(pair for pair in pairs if not math.isnan(pair[0]))))


def write_folds(data: Data, count: int) -> Path:
    """Individuals are dealt in turn to five folds, of which the first `count` are held out."""
    ids = [line.split()[1] for line in Path(f"{data.genotypes}.fam").read_text().splitlines()]
    Path("folds.csv").write_text("id,fold\n" + "".join(
        f"{name},{row % 5 + 1 if row % 5 < count else 'NA'}\n" for row, name in enumerate(ids)))
    return Path("folds.csv")


def sweeps(peers: Peers, mice: Data, large: Data) -> None:
    pairs = [("bglr", "BRR", "bayes-ridge", "10"), ("bglr", "BL", "bayes-lasso", "10")]
    if peers.has("hibayes"):
        pairs.append(("hibayes", "BayesR", "bayes-r", "15"))
    for data in [replace(mice, iterations=2500, peer_iterations=2500),
                 replace(large, iterations=500, peer_iterations=150)]:
        for task, theirs, ours, target in pairs:
            peer = 1e3 * peers.fit(task, theirs, data).sweep_seconds
            fastest, avx2 = medians(sweep_ms(data, "--model", ours),
                                    sweep_ms(data, "--model", ours, "--kernels", "avx2"))
            report(f"sweep: {theirs}, {ours}; {data.name}", peer, fastest, " ms", target)
            report(f"sweep: {theirs}, {ours} on AVX2; {data.name}", peer, avx2, " ms", "")


def mixing(wheat: Path) -> None:
    data = Data("wheat", wheat / "geno.csv", wheat / "pheno.csv", "env1", 20_000)

    def per_second(model: str, sampler: str) -> float:
        seconds = winnow(data, "--model", model, "--sampler", sampler).seconds
        row = Path("fit.parameters.tsv").read_text().split("\theritability\t")[1].splitlines()[0]
        return float(row.split()[-1]) / seconds

    for model in ["bayes-ridge", "bayes-lasso", "extended-lasso", "adaptive-shrinkage"]:
        report(f"effective draws of heritability a second: default, plain; {model}, wheat",
               per_second(model, "informed"), per_second(model, "plain"), "", "")


def variational(peers: Peers, mice: Data, large: Data) -> None:
    if not peers.has("varbvs"):
        return
    for data in [mice, large]:
        ours, = medians(lambda: winnow(data, "--method", "vb").seconds)
        report(f"converged: varbvs, spike-slab vb start to exit; {data.name}",
               peers.fit("varbvs", "-", data).seconds, ours, " s", "30")
    for data in [mice, replace(mice, trait="HDL"), replace(mice, trait="BMI"), large]:
        theirs = peers.fit("varbvs", "-", data, 1, write_folds(data, 5)).values
        run(WINNOW, "cv", *data.words(), "--method", "vb", "--folds", write_folds(data, 1))
        report(f"held-out correlation: spike-slab vb, varbvs; {data.name}, {data.trait}",
               read_column("winnow-cv.cv.tsv", "correlation")[-1],
               correlation(data, theirs, slice(0, None, 5)), "", "1")


def predicting(mice: Data, large: Data) -> None:
    for data in [mice, large]:
        winnow(data, "--model", "bayes-ridge", "--method", "vb")
        theirs, ours = medians(
            lambda: seconds_of("plink2", "--bfile", data.genotypes, "--score", "fit.score.tsv", 1,
                               2, 3, "header-read", "no-mean-imputation", "cols=+scoresums",
                               *ONE_CORE),
            lambda: seconds_of(WINNOW, "predict", "--fit", "fit.h5", "--bfile", data.genotypes,
                               *ONE_CORE))
        report(f"start to exit: plink2 --score, predict; {data.name}", 1e3 * theirs, 1e3 * ours,
               " ms", "above 1")


def cross_validating(mice: Data, large: Data) -> None:
    for data, model, method in [(mice, "bayes-ridge", "gibbs"), (mice, "spike-slab", "gibbs"),
                                (large, "spike-slab", "vb")]:
        words = [*data.words(), "--model", model, "--method", method, *ONE_CORE]
        fit, alone, farmed, ceiling = medians(
            lambda: seconds_of(WINNOW, "fit", *words), lambda: seconds_of(WINNOW, "cv", *words),
            lambda: seconds_of(*MPIRUN, WINNOW, "cv", *words),
            side_by_side(lambda out: seconds_of(WINNOW, "cv", *words, "--out", f"{out}-cv")))
        what = f"{model} {method}; {data.name}"
        report(f"10-fold cv, one fit: {what}", alone, fit, " s", "at most 10")
        report(f"10-fold cv on 1 rank, 2 ranks: {what}", alone, farmed, " s", "1.8")
        report(f"10-fold cv on 1 rank, half that of 2 separate runs: {what}", alone, ceiling, " s",
               "(the ceiling)")


COUNTERPARTS = [("bayes-ridge", "BRR"), ("bayes-lasso", "BL"), ("extended-lasso", "BL"),
                ("adaptive-shrinkage", "BayesA"), ("bayes-r", "BayesC"),
                ("spike-slab", "SparseBayesC"),
                ("spike-slab --prior-qtl 1e6 --sampler plain --iterations 2000", "BayesC")]


def accuracy(peers: Peers, mice: Data, wheat: Path) -> None:
    """BGLR's predictions take 20 minutes, and are kept in the build folder."""
    cases = [(Data("wheat", wheat / "geno.csv", wheat / "pheno.csv", trait, 0, 3000),
              wheat / "folds.csv") for trait in ["env1", "env2", "env4", "env5"]]
    cases += [(replace(mice, trait=trait, peer_iterations=2000), write_folds(mice, 5))
              for trait in ["HDL", "BMI"]]

    def theirs(model: str, data: Data, folds: Path) -> float:
        kept = ROOT / "build" / "peer-predictions" / f"{model}-{data.trait}"
        if not kept.exists():
            values = peers.fit("bglr_cv", model, data, 1, folds).values
            kept.parent.mkdir(exist_ok=True)
            kept.write_text("\n".join(map(str, values)))
        return correlation(data, list(map(float, kept.read_text().split())))

    def ours(model: str, data: Data, folds: Path) -> float:
        run(WINNOW, "cv", *data.words(), "--folds", folds, "--model", *model.split())
        return read_column("winnow-cv.cv.tsv", "correlation")[-1]

    print("\n| winnow | BGLR |", " | ".join(f"{data.name} {data.trait}" for data, _ in cases), "|")
    print("|---|---|" + "--:|" * len(cases))
    for model, peer in COUNTERPARTS:
        print(f"| `{model}` | {peer} |", " | ".join(
            f"{ours(model, *case):.3f} / {theirs(peer, *case):.3f}" for case in cases), "|",
            flush=True)
    for model in [f"{model}:vb" for model, _ in COUNTERPARTS[:-1] if model != "bayes-r"]:
        print(f"| `{model}` | |", " | ".join(f"{ours(model, *case):.3f}" for case in cases), "|")

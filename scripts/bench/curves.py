"""Longitudinal traits, against lme4, R/qtl and winnow's own plain sweep."""
from dataclasses import replace
from pathlib import Path

from harness import (ROOT, WINNOW, Data, Peers, fit_words, medians, peak_megabytes, read_column,
                     report, run, seconds_of, simulate, sweep_ms)


def against_peers(peers: Peers, root: Path) -> None:
    def theirs(task: str) -> float:
        return float(run(peers.other_rscript, ROOT / "scripts/bench/curves.R", task, root))

    scan = [WINNOW, "scan", "--geno", root / "geno.csv", "--map", root / "map.csv", "--pheno",
            root / "pheno.csv", "--time", "header", "--threads", 1, "--restart"]
    alone, permuted = medians(lambda: seconds_of(*scan),
                              lambda: seconds_of(*scan, "--permutations", 1000))
    if peers.has("lme4"):
        report("a marker's mixed model: lme4, scan; root", 1e3 * theirs("lme4"),
               1e3 * alone / len(read_column(root / "map.csv", "pos", ",")), " ms", "1,000")
    if peers.has("qtl"):
        report("permuted scan of all times: R/qtl, winnow; root", theirs("qtl"), permuted, " s",
               "20")


def with_visits(count: int) -> Data:
    data = simulate(f"visits{count}", 10_000, 50_000, 500, "--visits", count, "--irregular", qtl=20)
    return replace(data, options=["--time", "time"])


def at_scale(large: Data) -> None:
    few, many = with_visits(10), with_visits(100)

    def whole(model: str) -> float:
        return seconds_of(WINNOW, "fit", *few.words(), "--model", model, "--threads", 1)

    plain, ten, hundred, search, path = medians(
        sweep_ms(replace(large, iterations=1000), "--sampler", "plain"), sweep_ms(few),
        sweep_ms(many), lambda: whole("varying-coefficient"), lambda: whole("lasso"))
    report(f"sweep: Bayesian mixed model, plain with one trait; {few.name}, 10 irregular visits",
           ten, plain, " ms", "at most 5")
    report("memory of that, with 4 chains: peak, bed + 300 MB",
           peak_megabytes(*fit_words(few, "--chains", 4)),
           Path("visits10.bed").stat().st_size / 1e6 + 300, " MB", "at most 1")
    report("its sweep: 100 visits, 10", hundred, ten, " ms", "at most 1.5")
    report("start to exit: varying-coefficient search, a plain sweep", 1e3 * search, plain, " ms",
           "at most 2,000")
    report("start to exit: l1-penalised mixed model's path, a plain sweep", 1e3 * path, plain,
           " ms", "")

"""Bayesian selection of groups, for several traits and several studies."""
from dataclasses import replace
from pathlib import Path
from typing import Callable

from harness import (MPIRUN, WINNOW, Data, Peers, fit_words, medians, peak_megabytes, report, run,
                     sampling_seconds, simulate, sweep_ms)

NAMES = {"MBGL-SS": "group-spike-slab", "MBSGS-SS": "sparse-group-spike-slab"}
SAMPLERS = ["plain", "informed"]


def grouped(data: Data, model: str, iterations: int) -> Data:
    """Without EM, whose sweeps are the same."""
    return replace(
        data, trait="all", iterations=iterations, options=[
            "--joint", "--groups", f"{data.genotypes}.groups.csv", "--model", model, "--em-rounds",
            "0"
        ])


def against_peers(peers: Peers, mice: Data) -> None:
    small = simulate("small", 900, 100, 0, "--traits", 3, "--shared-qtl", "--correlation", 0.5,
                     "--group-size", 5, "--qtl-per-group", 4, qtl=8)
    for name, model in NAMES.items() if peers.has("MBSGS") else []:
        data = replace(grouped(small, model, 200_000), peer_iterations=1000)
        peer, ours = medians(lambda: 1e6 * peers.fit("MBSGS", name, data).sweep_seconds,
                             lambda: 1e3 * sweep_ms(data)())
        report(f"sweep: MBSGS, {name}; 900 x 100, 20 groups, 3 traits", peer, ours, " µs", "200")
    joint = replace(mice, trait="BodyWeight,BMI,BodyLength", options=["--joint"], iterations=3000,
                    peer_iterations=500)
    peer, *own = medians(
        lambda: 1e3 * peers.fit("bglr_multitrait", "SpikeSlab", joint).sweep_seconds,
        *(sweep_ms(joint, "--sampler", sampler) for sampler in SAMPLERS))
    for sampler, ms in zip(SAMPLERS, own):
        report(f"sweep: BGLR's Multitrait, spike-slab --joint, {sampler}; mice, 3 traits", peer, ms,
               " ms", "12")


def at_scale() -> None:
    large = simulate("genes", 10_000, 50_000, 1000, "--traits", 4, "--shared-qtl", "--correlation",
                     0.5, "--group-size", 10)
    data = grouped(large, NAMES["MBSGS-SS"], 1000)
    for sampler in SAMPLERS:
        plain, one, two = medians(
            sweep_ms(large, "--sampler", "plain"), sweep_ms(data, "--sampler", sampler),
            sweep_ms(data, "--sampler", sampler, "--shards", 2, launcher=MPIRUN))
        shape = f"{large.name}, 5,000 groups, 4 traits"
        report(f"sweep: {sampler} MBSGS-SS, plain with one trait; {shape}", one, plain, " ms",
               "at most 5")
        report(f"{sampler} MBSGS-SS sweep: one core, 2 shards; {shape}", one, two, " ms", "1.5")
    report("memory of that, with 4 chains: peak, bed + 300 MB",
           peak_megabytes(*fit_words(data, "--chains", 4)),
           Path("genes.bed").stat().st_size / 1e6 + 300, " MB", "at most 1")


def studies() -> None:
    shape = ["--group-size", 11, "--qtl-per-group", 3, "--heritability", 0.1]
    one_trait = simulate("pooled", 2297 + 945, 6677, 3000, *shape, qtl=15)
    simulate("two", 2 * 2297, 6677, 0, *shape, "--studies", 2, qtl=15)
    Path("kept").write_text("".join(f"ind{at + 1}\n" for at in range(2297 + 945)))

    def sweep(sampler: str) -> Callable[[], float]:
        def timing() -> float:
            run(WINNOW, "fit",
                *(f"--study={at},two.study{at},two.study{at}.pheno.csv" for at in [1, 2]), "--keep",
                "kept", "--groups", "two.groups.csv", "--model", NAMES["MBSGS-SS"], "--iterations",
                3000, "--chains", 1, "--threads", 1, "--sampler", sampler, "--restart",
                "--out", "fit")
            return 1e3 * sampling_seconds("fit") / 3000
        return timing

    plain, *own = medians(sweep_ms(one_trait, "--sampler", "plain"), *map(sweep, SAMPLERS))
    for sampler, ms in zip(SAMPLERS, own):
        report(f"sweep: {sampler} LogitMBSGS-SS, plain with one trait; "
               "2,297 and 945 x 6,677, 607 genes", ms, plain, " ms", "at most 10")

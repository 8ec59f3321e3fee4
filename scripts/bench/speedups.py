"""Strong and weak scaling of the plain sweep, in each way of using more cores."""
import statistics
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from harness import Data, medians, simulate, sweep_ms, winnow

SWEEPS = 150
CEILING = "separate runs"
WAYS = [CEILING, "farm", "marker shards", "sample shards", "threads"]


@dataclass
class Cluster:
    cores: int
    node_cores: int
    command: str

    def launcher(self, ranks: int, threads: int = 1) -> list[str]:
        return self.command.format(ranks=ranks, threads=threads).split()

    def counts(self, way: str) -> list[int]:
        most = self.node_cores if way in ["threads", CEILING] else self.cores
        return [1 << power for power in range(most.bit_length())]


@cache
def data_of(individuals: int, markers: int) -> Data:
    return simulate(f"set{individuals}x{markers}", individuals, markers, SWEEPS, qtl=20)


def run_alone(data: Data, number: int) -> float:
    return winnow(data, "--sampler", "plain", out=f"alone{number}").sweep_seconds


def sweep(cluster: Cluster, way: str, is_weak: bool, shape: tuple[int, int], cores: int) -> float:
    """In weak scaling, what the cores divide grows with them: chains, markers or individuals."""
    individuals, markers = shape
    growth = cores if is_weak else 1
    if way == CEILING:
        with ThreadPoolExecutor(cores) as pool:
            runs = pool.map(partial(run_alone, data_of(*shape)), range(cores))
            return 1e3 * statistics.mean(runs) * growth / cores
    options = {"farm": ["--chains", cores if is_weak else cluster.counts(way)[-1], "--shards", 1],
               "marker shards": ["--shards", cores], "sample shards": ["--sample-shards", cores],
               "threads": ["--threads", cores]}[way]
    data = data_of(individuals * (growth if way in WAYS[3:] else 1),
                   markers * (growth if way == "marker shards" else 1))
    launcher = cluster.launcher(1, cores) if way == "threads" else cluster.launcher(cores)
    return sweep_ms(data, "--sampler", "plain", *options, launcher=launcher)()


def measure(cluster: Cluster, individuals: int, markers: int, plot: Path) -> None:
    from matplotlib.figure import Figure  # installed by then

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    print("| scaling | way | cores | ms a sweep | on one core | efficiency |\n"
          "|---|---|--:|--:|--:|--:|")
    for kind, axes in zip(["strong", "weak"], figure.subplots(1, 2, sharey=True)):
        for way in WAYS:
            counts = cluster.counts(way)
            times = medians(*(partial(sweep, cluster, way, kind == "weak", (individuals, markers),
                                      cores) for cores in counts))
            shares = [times[0] / time / (cores if kind == "strong" else 1)
                      for cores, time in zip(counts, times)]
            for cores, time, share in list(zip(counts, times, shares))[1:]:
                print(f"| {kind} | {way} | {cores} | {time:.3g} | {times[0]:.3g} | {share:.0%} |",
                      flush=True)
            axes.plot(counts, shares, marker="o", label=way)
        axes.set_xscale("log", base=2)
        axes.set_xticks(cluster.counts("farm"), map(str, cluster.counts("farm")))
        axes.set(title=f"{kind.capitalize()} scaling from {individuals:,} x {markers:,}",
                 xlabel="cores", ylabel="efficiency", ylim=(0, 1.1))
        axes.legend()
    figure.savefig(plot)

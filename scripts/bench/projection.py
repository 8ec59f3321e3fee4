"""Projects a sweep of 500,000 x 1,000,000 onto many nodes, from the counts in result files."""
import math
from dataclasses import replace

from harness import Data, simulate, timing_of, winnow
from speedups import Cluster

INDIVIDUALS = 500_000
MARKERS = 1_000_000
SMALL = [2048, 10_240]
NODE_BYTES_PER_SECOND = 200e9
HOP_SECONDS = 2e-6
NETWORK_BYTES_PER_SECOND = 12.5e9


def per_sweep(cluster: Cluster, data: Data, sampler: str) -> dict[str, float]:
    """The difference of two lengths leaves out the start."""
    def ledger(sweeps: int) -> dict[str, float]:
        winnow(replace(data, iterations=sweeps), "--sampler", sampler, "--burn-in", 60,
               "--sample-shards", 2, launcher=cluster.launcher(2))
        return timing_of("fit")

    short, long = ledger(70), ledger(170)
    return {name: (long[name] - short[name]) / 100 for name in long}


def sweep_seconds(costs: dict[str, float], node_speed: float, nodes: int) -> float:
    """A rank on each node. A reduction takes log2(nodes) hops, and moves its bytes twice."""
    network = costs["messages"] * math.log2(nodes) * HOP_SECONDS + (
        2 * (1 - 1 / nodes) * costs["bytes"] / NETWORK_BYTES_PER_SECOND)
    return (costs["scoring"] + costs["updating"]) / node_speed / nodes + costs["deciding"] + network


def project(cluster: Cluster) -> None:
    sets = [simulate(f"tall{count}", INDIVIDUALS, count, 0, qtl=count // 1000) for count in SMALL]
    wide = simulate("wide", 5000, 200_000, 0)
    print("\n| sampler | scoring | updating | deciding | messages | MB |\n"
          "|---|--:|--:|--:|--:|--:|")
    costs = {}
    for sampler in ["plain", "informed"]:
        few, more = (per_sweep(cluster, data, sampler) for data in sets)
        own = costs[sampler] = {
            name: few[name] + max(0, more[name] - few[name]) * (MARKERS - SMALL[0]) /
            (SMALL[1] - SMALL[0]) for name in few}
        # So few markers hardly show beside the individuals' share of deciding.
        own["deciding"] = few["deciding"] + per_sweep(cluster, wide, sampler)["deciding"] * 5
        print(f"| {sampler} |", *(f"{1e3 * own[name]:,.1f} ms |" for name in
                                  ["scoring", "updating", "deciding"]),
              f"{own['messages']:,.0f} | {own['bytes'] / 1e6:.1f} |", flush=True)
    node_speed = NODE_BYTES_PER_SECOND / (INDIVIDUALS * MARKERS / 4 / costs["plain"]["scoring"])
    print("\n| nodes | plain sweep | efficiency | informed sweep | efficiency |\n"
          "|--:|--:|--:|--:|--:|")
    for nodes in [1, 2, 4, 8, 16, 32, 64]:
        times = [[sweep_seconds(own, node_speed, count) for count in [1, nodes]]
                 for own in costs.values()]
        print(f"| {nodes} |", *(f"{1e3 * time:,.0f} ms | {one / time / nodes:.0%} |"
                                for one, time in times))

"""Projects a sweep of 500,000 x 1,000,000 onto many nodes, from the counts in result files."""
import math

from harness import Data, later_sweep, simulate
from speedups import Cluster

INDIVIDUALS = 500_000
MARKERS = 1_000_000
SMALL = [2048, 10_240]
NODE_BYTES_PER_SECOND = 200e9
HOP_SECONDS = 2e-6
NETWORK_BYTES_PER_SECOND = 12.5e9


def per_sweep(cluster: Cluster, data: Data) -> dict[str, float]:
    return later_sweep(data, (70, 170), "--sample-shards", 2, launcher=cluster.launcher(2))


def sweep_seconds(costs: dict[str, float], node_speed: float, nodes: int) -> float:
    """A rank on each node. A reduction takes log2(nodes) hops, and moves its bytes twice."""
    network = costs["messages"] * math.log2(nodes) * HOP_SECONDS + (
        2 * (1 - 1 / nodes) * costs["bytes"] / NETWORK_BYTES_PER_SECOND)
    return (costs["scoring"] + costs["updating"]) / node_speed / nodes + costs["deciding"] + network


def project(cluster: Cluster) -> None:
    few, more = (per_sweep(cluster, simulate("tall", INDIVIDUALS, count, 0, qtl=count // 1000))
                 for count in SMALL)
    stretch = (MARKERS - SMALL[0]) / (SMALL[1] - SMALL[0])
    costs = {name: few[name] + (more[name] - few[name]) * stretch for name in few}
    # So few markers hardly show beside the individuals' share of deciding.
    wide = per_sweep(cluster, simulate("wide", 5000, MARKERS // 5, 0))
    costs["deciding"] = few["deciding"] + 5 * wide["deciding"]
    phases = ["scoring", "updating", "deciding"]
    print("\nA sweep on 2 cores:", *(f"{name} {1e3 * costs[name]:,.1f} ms," for name in phases),
          f"{costs['messages']:,.0f} messages of {costs['bytes'] / 1e6:.1f} MB in all.")
    node_speed = NODE_BYTES_PER_SECOND / (INDIVIDUALS * MARKERS / 4 / costs["scoring"])
    print("\n| nodes | plain sweep | efficiency |\n|--:|--:|--:|")
    alone = sweep_seconds(costs, node_speed, 1)
    for nodes in [1, 2, 4, 8, 16, 32, 64]:
        time = sweep_seconds(costs, node_speed, nodes)
        print(f"| {nodes} | {1e3 * time:,.0f} ms | {alone / time / nodes:.0%} |")

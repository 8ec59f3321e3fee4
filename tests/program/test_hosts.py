"""Ranks on several hosts, which are network namespaces of the test's own, talk over TCP."""
import os
import subprocess
from pathlib import Path

import pytest

from support import command, launch, needs_root, simulate, table_bytes, winnow

HOSTS = {f"winnow{os.getpid()}x{number}": f"10.77.0.{number}" for number in [1, 2]}


def ip(text):
    launch(["ip", *text.split()])


@pytest.fixture
def mpirun():
    first, second = HOSTS
    if launch(["ip", "netns", "add", first], status=None).returncode != 0:
        pytest.skip("no network namespace can be made here")
    try:
        ip(f"netns add {second}")
        ip(f"link add wire netns {first} type veth peer name wire netns {second}")
        for host, address in HOSTS.items():
            ip(f"-n {host} address add {address}/24 dev wire")
            ip(f"-n {host} link set wire up")
            ip(f"-n {host} link set lo up")
        agent = Path("enter").resolve()
        agent.write_text(f"""#!/bin/sh
            host=winnow{os.getpid()}x${{1##*.}}; shift
            exec ip netns exec $host unshare --uts sh -c "hostname $host; $*"
            """)
        agent.chmod(0o755)
        yield ["ip", "netns", "exec", first, "mpirun", "--allow-run-as-root", "--bind-to", "none",
               "--mca", "plm_rsh_agent", str(agent), "--mca", "pml", "ob1", "--mca", "btl",
               "self,tcp", "--host", ",".join(f"{address}:2" for address in HOSTS.values())]
    finally:
        for host in HOSTS:
            subprocess.run(["ip", "netns", "delete", host])


@needs_root
def test_two_hosts_give_the_bits_of_one_rank(mpirun):
    assert len(set(launch([*mpirun, "hostname"]).stdout.split())) == 2
    data = simulate("sim", individuals=601, markers=500, missing_rate=0.01, covariates=1, qtl=3)
    for words, grid in [(["fit", "--iterations", 40], ["--shards", 2, "--sample-shards", 2]),
                        (["scan", "--permutations", 300, "--assume-unrelated"], [])]:
        winnow(*words, *data, "--out", f"one-{words[0]}")
        done = launch([*mpirun, *command(*words, *data, *grid, "--out", words[0])])
        assert "4 ranks" in done.stdout
        assert table_bytes(words[0]) == table_bytes(f"one-{words[0]}")

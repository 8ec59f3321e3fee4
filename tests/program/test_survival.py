"""Kills, full disks and longer runs lose no work, and change no byte."""
import os
import random
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

from support import (IS_LONG, command, launch, mostly_long, needs_root, simulate, start,
                     table_bytes, the_one_error, wait_for, winnow)

JOBS = {
    "chains": "fit --trait trait1 --iterations {0}00 --chains 3",
    "variational": "fit --trait all --method vb --model bayes-lasso --iterations {0}",
    "paths": "fit --trait trait1 --model lasso --folds {0} --lambda-min-ratio 0.2",
    "permutations": "fit --trait trait1 --method vb --permutations {0}0 --assume-unrelated",
    "folds": "cv --trait trait1 --model bayes-ridge --folds 4 --iterations {0}0",
    "splits": "select --trait trait1 --replicates {0} --folds 3 --assume-unrelated"}


def ranks_of(process):
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
    return [int(child) for child in children.split()]


def kill_all(process):
    with suppress(ProcessLookupError, FileNotFoundError):
        for victim in [*ranks_of(process), process.pid]:
            with suppress(ProcessLookupError):
                os.kill(victim, signal.SIGKILL)
    process.wait()
    while subprocess.run(["flock", "-n", "run.h5.partial", "true"]).returncode != 0:
        time.sleep(0.01)


@pytest.mark.parametrize("job", mostly_long(JOBS))
def test_a_job_killed_at_random_moments_ends_as_an_unbroken_one(job):
    """Every other kill strikes as a checkpoint's file is being written."""
    verb, *options = JOBS[job].format(100 if IS_LONG else 20).split()
    words = [*simulate("sim", individuals=601, markers=3001, traits=16, missing_rate=0.01),
             *options, "--threads", 1]
    winnow(verb, *words, "--out", "unbroken")
    words += ["--checkpoint-every", 0, "--out", "run"]
    rng = random.Random(job)
    struck = 0
    for attempt in range(100):
        Path("run.log").unlink(missing_ok=True)
        for path in Path().glob("run.checkpoint/*.partial"):
            os.utime(path, (0, 0))
        ranks = rng.randint(1, 3)
        grid = rng.choice([[], ["--shards", ranks], ["--sample-shards", ranks]])
        process = start([*words, *grid], ranks, verb)
        wait_for("run.log", process)
        time.sleep(rng.uniform(0, 0.2))
        while attempt % 2 == 0 and process.poll() is None and not is_writing():
            pass
        kill_all(process)
        struck += process.returncode != 0
        if struck == (20 if IS_LONG else 2):
            break
    assert struck == (20 if IS_LONG else 2)
    winnow(verb, *words, ranks=2)
    assert table_bytes("run") == table_bytes("unbroken")


def is_writing():
    with suppress(FileNotFoundError):
        return any(path.stat().st_mtime > 0 for path in Path().glob("run.checkpoint/*.partial"))


def test_a_killed_rank_ends_the_others(small):
    process = start([*small, "--iterations", 10**8, "--shards", 3], ranks=3)
    wait_for("winnow.log", process)
    ranks = ranks_of(process)
    os.kill(ranks[2], signal.SIGKILL)
    assert process.wait(timeout=60) not in [0, 75]
    assert not any(Path(f"/proc/{rank}/exe").exists() for rank in ranks)


@needs_root
@pytest.mark.parametrize("ranks, free, options", [
    (1, 0, []), (1, 120, []), (2, 400, []), (2, 60, ["--checkpoint-every", 0])])
def test_a_full_disk_gives_one_error_and_keeps_the_earlier_result(small, ranks, free, options):
    words = ["fit", *small, "--iterations", 50, "--out", "disk/run"]
    Path("disk").mkdir()
    winnow(*words)
    Path("disk").rename("earlier")
    Path("disk").mkdir()
    script = f"""mount -t tmpfs none disk || exit 77
        cp earlier/* disk
        mount -o remount,size=$(($(du -sk disk | cut -f1) + {free}))k disk
        "$@"; status=$?; cp -r disk later; exit $status"""
    done = launch(["unshare", "--mount", "bash", "-c", script, "-",
                   *command(*words, "--seed", 2, *options, ranks=ranks)], status=None)
    if not Path("later").exists():
        pytest.skip("no file system can be mounted here")
    done.stdout = ""
    assert done.returncode == 1 and "No space left on device" in the_one_error(done)
    for path in Path("earlier").iterdir():
        assert path.suffix == ".log" or Path("later", path.name).read_bytes() == path.read_bytes()
    assert not list(Path("later").glob("**/*.partial"))


@pytest.mark.parametrize("design, options", [
    ({}, ""), ({}, "--model bayes-r"), ({"traits": 2}, "--trait all --joint"),
    ({"visits": 4}, "--time time")])
def test_a_finished_chain_is_extended_to_the_bits_of_a_longer_one(design, options):
    words = ["fit", *simulate("sim", individuals=301, markers=200, **design), *options.split(),
             "--chains", 2, "--checkpoint-every", 0]
    winnow(*words, "--iterations", 100)
    longer = [*words, "--iterations", 400, "--burn-in", 20]
    winnow(*longer, "--out", "unbroken")
    assert "Taking over the chains" in winnow(*longer, ranks=2).stdout
    assert table_bytes("winnow") == table_bytes("unbroken")
    assert "Taking over" not in winnow(*words, "--iterations", 100).stdout
    assert "--burn-in), and will be replaced" in winnow(*words, "--iterations", 400).stdout

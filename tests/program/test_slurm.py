"""The job scripts under a real SLURM of one node, which listens on loopback while they last."""
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest

from support import (IS_LONG, ROOT, WINNOW, command, launch, needs_root, table_bytes, the_one_error,
                     winnow)

pytestmark = [needs_root, pytest.mark.skipif(not shutil.which("slurmctld"), reason="no SLURM"),
              pytest.mark.usefixtures("slurm")]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(holds, seconds=120):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline, [path.read_text() for path in Path().glob("job.out")]
        time.sleep(0.1)


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slurm")
    host = socket.gethostname().split(".")[0]
    (folder / "slurm.conf").write_text(f"""ClusterName=test
        SlurmctldHost={host}(127.0.0.1)
        SlurmctldPort={free_port()}
        SlurmdPort={free_port()}
        CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
        AuthType=auth/none
        CredType=cred/none
        ProctrackType=proctrack/linuxproc
        SelectType=select/cons_tres
        SelectTypeParameters=CR_CPU
        SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
        AuthInfo=cred_expire=5
        SlurmdParameters=config_overrides
        StateSaveLocation={folder}
        SlurmdSpoolDir={folder}
        SlurmctldPidFile={folder}/slurmctld.pid
        SlurmdPidFile={folder}/slurmd.pid
        NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000
        PartitionName=main Nodes=ALL Default=YES State=UP
        """)
    os.environ.update(SLURM_CONF=str(folder / "slurm.conf"), OMPI_MCA_pml="ob1",
                      OMPI_MCA_btl="self,vader")
    daemons = [subprocess.Popen([name, "-D"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
               for name in ["slurmctld", "slurmd"]]
    try:
        wait_until(lambda: "idle" in launch(["sinfo"], status=None).stdout)
        yield
    finally:
        launch(["scancel", "--partition=main"], status=None)
        for daemon in daemons:
            daemon.terminate()
            daemon.wait()


def submit(script, flags, *words):
    return launch(["sbatch", "--parsable", "--nodes=1", "--output=job.out", *flags.split(),
                   str(ROOT / "scripts" / "slurm" / script), *map(str, words)]).stdout.strip()


def state_of(job):
    return launch(["squeue", "-h", "-t", "all", "-j", job, "-o", "%T"]).stdout.strip()


def output_of(job, state="COMPLETED", seconds=120):
    wait_until(lambda: state_of(job) in ["COMPLETED", "FAILED", "TIMEOUT"], seconds)
    output = Path("job.out").read_text()
    assert state_of(job) == state, output
    return output


def test_a_hybrid_fit_gets_its_ranks_and_threads(small):
    words = [*small, "--iterations", 200]
    job = submit("fit.sbatch", "--cpus-per-task=2", *words)
    winnow("fit", *words, "--out", "one")
    assert f"2 ranks x {min(2, len(os.sched_getaffinity(0)))} thread" in output_of(job)
    assert table_bytes("winnow") == table_bytes("one")


def test_a_farm_of_permutations(small):
    words = ["scan", *small, "--permutations", 200, "--assume-unrelated"]
    job = submit("permutations.sbatch", "--ntasks=3", *words)
    winnow(*words, "--out", "one")
    assert "3 ranks x 1 thread;" in output_of(job)
    assert table_bytes("winnow-scan") == table_bytes("one")


def test_a_signalled_job_requeues_itself_and_finishes(small):
    words = ["fit", *small, "--iterations", 40_000, "--chains", 2]
    job = submit("requeue.sbatch", "--ntasks=2 --cpus-per-task=1", *words)
    wait_until(Path("winnow.log").exists)
    launch(["scancel", "--signal=USR1", job])
    winnow(*words, "--out", "one")
    output = output_of(job)
    assert "Stopped with a checkpoint" in output and "Resuming" in output
    assert table_bytes("winnow") == table_bytes("one")


@pytest.mark.skipif(not IS_LONG, reason="SLURM looks at time limits twice a minute")
def test_the_time_limit_sends_the_signal(small):
    job = submit("requeue.sbatch", "--ntasks=1 --cpus-per-task=1 --time=5", "fit", *small,
                 "--iterations", 10**9, "--chains", 1)
    wait_until(lambda: Path("job.out").exists() and "Resuming" in Path("job.out").read_text())
    launch(["scancel", job])


@pytest.mark.skipif(not IS_LONG, reason="srun waits ten seconds")
def test_a_killed_rank_ends_the_job(small):
    job = submit("fit.sbatch", "--cpus-per-task=1", *small, "--iterations", 10**9)
    wait_until(Path("winnow.log").exists)
    listed = [line.split() for line in launch(["scontrol", "listpids", job]).stdout.splitlines()]
    os.kill(int(next(row[0] for row in listed if row[2:4] == ["0", "1"])), 9)
    assert "Killed" in output_of(job, "FAILED")


def test_tasks_that_mpi_does_not_join_write_nothing(small):
    done = launch(["srun", "-n", "3", "--mpi=none", *command("fit", *small)], status=2)
    assert "srun started 3 tasks" in the_one_error(done) and not list(Path().glob("winnow.*"))


def test_a_rank_bound_to_fewer_cores_than_were_granted_is_told_the_remedy(small):
    words = ["taskset", "-c", str(min(os.sched_getaffinity(0))), WINNOW, "fit", *small, "--dry-run"]
    assert "srun --cpus-per-task=2" in launch(["srun", "-c", "2", *words]).stdout
    mpirun = launch(["srun", "-c", "2", "mpirun", "--allow-run-as-root", "-np", "1", *words])
    assert "mpirun --bind-to none" in mpirun.stdout

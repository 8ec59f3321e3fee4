"""Ranks, shards, threads, instruction sets and interruptions change no byte."""
import re
import signal
from pathlib import Path

import h5py
import pytest

from support import (MPIRUN, SHRINKAGE, VARIATIONAL, command, launch, long_study, mostly_long,
                     read_calls, read_trait, rows, simulate, simulated_studies, start, table_bytes,
                     wait_for, winnow, write_columns, write_geno)

GRIDS = [(1, 2, 1), (2, 1, 1), (2, 1, 2), (2, 2, 2), (3, 1, 1), (3, 2, 2), (3, 1, 3)]


def assert_same_on_all_grids(arguments, grids=GRIDS, verb="fit"):
    winnow(verb, *arguments, "--threads", 1, "--out", "one")
    for ranks, threads, shards in grids:
        winnow(verb, *arguments, "--threads", threads, "--shards", shards, "--out", "many",
               ranks=ranks)
        assert table_bytes("many") == table_bytes("one"), (ranks, threads, shards)


@pytest.mark.parametrize("sampler", ["informed", "plain"])
def test_hard_calls(small, sampler):
    assert_same_on_all_grids([*small, "--iterations", 150, "--sampler", sampler])


@pytest.fixture
def uneven(small):
    """With candidates, weights and cages."""
    index = range(331)
    write_columns("uneven.csv", y=["NA" if at % 7 == 0 else value
                                   for at, value in enumerate(read_trait("sim"))],
                  w=[1 + at % 4 for at in index], cage=[at // 9 for at in index])
    return [*small[:2], "--pheno", "uneven.csv", *small[4:], "--weights", "w"]


@pytest.mark.parametrize("model", mostly_long([*SHRINKAGE, "bayes-r"]))
def test_other_priors(small, model):
    assert_same_on_all_grids([*small, "--model", model, "--iterations", 270, "--chains", 2],
                             [(1, 2, 1), (3, 1, 3)])


@pytest.mark.parametrize("model", mostly_long(VARIATIONAL))
def test_variational_fits(small, model):
    assert_same_on_all_grids([*small, "--model", model, "--method", "vb"], [(2, 1, 2)])


@pytest.mark.parametrize("model", ["spike-slab", "bayes-lasso"])
def test_weights_random_effects_and_a_variational_start(uneven, model):
    assert_same_on_all_grids(
        [*uneven, "--random", "cage", "--model", model, "--init", "vb", "--iterations", 60],
        [(2, 2, 1), (3, 1, 3)])


@pytest.mark.parametrize("options", mostly_long([
    "fit --model adaptive-lasso --folds 3", "fit --model ridge --lambda 3",
    "fit --model stepwise --tune cv --folds 3 --screen 100 --screen-rounds 2",
    "fit --model sparse-group-lasso --groups chr --joint --lambda 0.05",
    "fit --model lasso --epistasis --pairs 300 --tune ebic --lambda-min-ratio 0.3",
    "fit --epistasis --screen 25 --model bayes-lasso --iterations 30",
    "fit --epistasis --pairs 200 --chr 1 --iterations 100",
    "fit --epistasis --screen 25 --method vb",
    "scan", "scan --kinship", "scan --epistasis --pairs 50 --chr 1,2"]))
def test_scans_paths_and_pairs(three_traits, options):
    verb, *options = options.split()
    values = read_trait("sim")
    write_columns("three.csv", a=values, b=(values > 0) * 1)
    assert_same_on_all_grids([*three_traits, "--trait", "all", *options],
                             [(2, 2, 1), (3, 1, 3)], verb)


@pytest.mark.parametrize("options", mostly_long([
    "scan --permutations 130", "scan --kinship --permutations 100",
    "scan --epistasis --chr 1 --permutations 19 --assume-unrelated",
    "fit --method vb --permutations 19 --kinship",
    "fit --iterations 40 --groups chr --permutations 19",
    "fit --model lasso --tune bic --permutations 19", "select --replicates 4 --folds 3",
    "select --by stability --replicates 5",
    "select --by perturbation --replicates 9 --level 0.2 --folds 3"
]))
def test_replicates(three_traits, options):
    verb, *options = options.split()
    assert_same_on_all_grids([*three_traits, "--trait", "a,c", *options], [(2, 2, 1), (4, 1, 2)],
                             verb)


GROUP_FITS = [
    "group-spike-slab --joint 500", "sparse-group-spike-slab --joint 1300",
    "spike-slab --joint 1300", "spike-slab --family=binomial 1300", "group-spike-slab --study 1300",
    "sparse-group-spike-slab --study 300"
]


def group_fit(text):
    model, response, markers = text.split()
    design = {
        "individuals": 531, "markers": markers, "group_size": 7, "qtl": 6, "covariates": 1,
        "missing_rate": 0.01
    }
    words = ["--model", model, "--groups", "sim.groups.csv"]
    if response == "--study":
        return [*simulated_studies(2, **design), *words]
    if response == "--joint":
        design.update(traits=2, shared_qtl="true", missing_traits=0.1 if "sparse" in model else 0)
    else:
        design.update(cases=0.4)
    return [*simulate("sim", **design), *words, "--trait", "all", response]


@pytest.mark.parametrize("fit", mostly_long([*GROUP_FITS, "sparse-group-lasso --study 300"]))
def test_groups_traits_and_studies(fit):
    arguments = [*group_fit(fit), "--iterations", 270, "--chains", 2, "--folds", 3]
    assert_same_on_all_grids(arguments, [(2, 2, 1), (3, 1, 3)])
    winnow("fit", *arguments, "--kernels", "portable")
    assert table_bytes("winnow") == table_bytes("one")


def simulated_curves(individuals=331):
    return [
        *simulate("sim", individuals=individuals, markers=537, visits=5, irregular="true", qtl=3,
                  covariates=1, missing_rate=0.01), "--time", "time"
    ]


@pytest.mark.parametrize("options", [
    "fit --iterations 100", "fit --model lasso --lambda 0.15", "fit --model varying-coefficient",
    "scan --permutations 20 --assume-unrelated"
])
def test_curves(options):
    verb, *options = options.split()
    assert_same_on_all_grids([*simulated_curves(), *options], [(2, 2, 1), (3, 1, 3)], verb)


def test_the_automatic_stop(small):
    assert_same_on_all_grids(small, [(2, 1, 1), (2, 1, 2)])


def test_dosages(small):
    write_geno("dosages.csv", 0.97 * read_calls("sim")[:, :203])
    assert_same_on_all_grids(["--geno", "dosages.csv", *small[2:], "--iterations", 100])
    assert_same_on_all_grids(["--geno", "dosages.csv", *small[2:], "--iterations", 50,
                              "--model", "bayes-ridge"], [(3, 1, 3)])


@pytest.mark.parametrize("options",
                         ["--sampler=informed", "--sampler=plain", "--model=bayes-lasso"])
def test_threads_that_share_one_chain(options):
    data = simulate("tall", individuals=24007, markers=301, missing_rate=0.01, covariates=1)
    assert_same_on_all_grids([*data, "--chains", 1, "--iterations", 60, options],
                             [(1, 2, 1), (2, 2, 2)])


def test_distant_proxies(small):
    calls = read_calls("sim")
    write_geno("twice.csv", calls[:, [*range(1237), *range(0, 1237, 2)]])
    assert_same_on_all_grids(["--geno", "twice.csv", *small[2:], "--iterations", 200],
                             [(1, 2, 1), (3, 1, 3)])


def test_more_ranks_than_blocks():
    data = simulate("tiny", individuals=53, markers=11, qtl=2, covariates=1)
    assert_same_on_all_grids([*data, "--iterations", 100], [(3, 1, 3)])


@pytest.fixture
def three_traits(small):
    values = [float(row["trait1"]) for row in rows("sim.pheno.csv", ",")]
    write_columns("three.csv", a=values, b=values[::-1],
                  c=["NA" if index % 3 == 0 else value for index, value in enumerate(values)])
    return [*small[:2], "--pheno", "three.csv", *small[4:]]


@pytest.mark.parametrize("chains", [1, 4])
def test_separate_traits(three_traits, chains):
    assert_same_on_all_grids(
        [*three_traits, "--trait", "all", "--chains", chains, "--iterations", 80],
        [(1, 2, 1), (2, 1, 1), (3, 1, 1), (2, 1, 2)])
    winnow("fit", *three_traits, "--trait", "b", "--chains", chains, "--iterations", 80)
    together = [row for row in rows("one.markers.tsv") if row["trait"] == "b"]
    assert rows("winnow.markers.tsv") == together


@pytest.mark.parametrize("model", ["spike-slab", "extended-lasso", "bayes-r"])
def test_instruction_sets(small, model):
    small = [*small, "--model", model]
    sets = re.search(r"fastest\): (.*)", winnow("fit", "--help").stdout)[1].split(", ")
    winnow("fit", *small, "--iterations", 100, "--out", "fastest")
    for name in sets:
        done = winnow("fit", *small, "--iterations", 100, "--kernels", name)
        assert f"{name} kernels" in done.stdout
        assert table_bytes("winnow") == table_bytes("fastest")


@pytest.mark.parametrize(
    "options", ["scan --epistasis --chr 1", "fit --model group-lasso --groups chr --lambda 0.02"])
def test_instruction_sets_in_pairs_and_paths(small, options):
    verb, *options = options.split()
    winnow(verb, *small, *options, "--out", "fastest")
    winnow(verb, *small, *options, "--kernels", "portable", "--out", "portable")
    assert table_bytes("portable") == table_bytes("fastest")


def test_each_rank_reads_only_its_own_blocks(small):
    trace = ["strace", "-ff", "-y", "-e", "trace=pread64", "-o", "trace"]
    launch([*MPIRUN, "-np", "2", *trace, *command("fit", *small, "--shards=2", "--iterations=5")])
    amounts = [sum(map(int, re.findall(r"sim\.bed>.* = (\d+)$", path.read_text(), re.M)))
               for path in Path().glob("trace.*")]
    size = Path("sim.bed").stat().st_size
    assert sum(amounts) >= size and max(amounts) < 0.6 * size


def stop_with_a_checkpoint(arguments, how=signal.SIGUSR1, ranks=1):
    process = start(arguments, ranks)
    wait_for("winnow.log", process)
    process.send_signal(how)
    assert process.wait(timeout=60) == 75


@pytest.mark.parametrize("how, before, after", [
    (signal.SIGUSR1, 1, 2), (signal.SIGTERM, 1, 1), (signal.SIGUSR1, 2, 1)])
def test_a_stopped_run_resumes_on_any_ranks(small, how, before, after):
    arguments = [*small, "--iterations", 20000, "--chains", 2, "--threads", 1]
    winnow("fit", *arguments, "--out", "unbroken")
    stop_with_a_checkpoint([*arguments, "--shards", before], how, before)
    assert sorted(path.name for path in Path().glob("winnow.*")) == [
        "winnow.checkpoint", "winnow.log"]
    done = winnow("fit", *arguments, "--shards", after, ranks=after)
    assert "Resuming" in done.stdout and not Path("winnow.checkpoint").exists()
    assert table_bytes("winnow") == table_bytes("unbroken")


@pytest.mark.parametrize("model", mostly_long(["bayes-r", *SHRINKAGE]))
def test_other_priors_resume(uneven, model):
    arguments = [*uneven, "--random", "cage", "--model", model, "--iterations", 8000,
                 "--burn-in", 10, "--chains", 1]
    winnow("fit", *arguments, "--out", "unbroken")
    stop_with_a_checkpoint(arguments)
    assert "Resuming" in winnow("fit", *arguments, "--shards", 2, ranks=2).stdout
    assert table_bytes("winnow") == table_bytes("unbroken")


@pytest.mark.parametrize("fit", mostly_long([*GROUP_FITS, "curves"]))
def test_groups_traits_studies_and_curves_resume(fit):
    words = simulated_curves() if fit == "curves" else group_fit(fit)
    arguments = [*words, "--iterations", 4000, "--burn-in", 100, "--chains", 1]
    winnow("fit", *arguments, "--out", "unbroken")
    process = start([*arguments, "--checkpoint-every", 0.02])
    wait_for("winnow.checkpoint/trait1-chain1.h5", process)
    process.kill()
    assert process.wait() == -signal.SIGKILL
    assert "Resuming" in winnow("fit", *arguments, "--shards", 2, ranks=2).stdout
    assert table_bytes("winnow") == table_bytes("unbroken")


def test_cross_validation_is_the_same_on_any_ranks_and_after_a_kill(small):
    arguments = [
        *small, "--model", "bayes-ridge:vb,bayes-lasso", "--folds", 3, "--iterations", 3000
    ]
    winnow("cv", *arguments, "--threads", 1, "--out", "unbroken")
    process = start([*arguments, "--threads", 1, "--checkpoint-every", 0], verb="cv")
    wait_for("winnow-cv.checkpoint/model2-fold1-chain2.h5", process)
    process.kill()
    assert process.wait() == -signal.SIGKILL
    assert "Resuming" in winnow("cv", *arguments, ranks=3).stdout
    assert table_bytes("winnow-cv") == table_bytes("unbroken")


@pytest.mark.parametrize("options, job", [
    ("fit --model adaptive-lasso --trait b", "trait1-first-fold9"),
    ("fit --epistasis --screen 40 --trait a --iterations 1500", "trait1-chain4"),
    ("scan --trait b --covar sim.covar.csv", "trait1-scan"),
    ("scan --epistasis --trait a", "trait1-scan")])
def test_paths_pairs_and_scans_resume_after_a_kill(options, job):
    """Covariates slow the logistic scan, so that it stops within a slice that two ranks widen."""
    simulate("sim", individuals=3000, markers=15_000 if "lasso" in options else 4500, covariates=15)
    write_columns("two.csv", a=read_trait("sim"), b=(read_trait("sim") > 0) * 1)
    verb, *options = options.split()
    arguments = ["--bfile", "sim", "--pheno", "two.csv", *options]
    if "adaptive-lasso" in options:
        arguments += ["--lambda-min-ratio", 0.15]
    winnow(verb, *arguments, "--out", "unbroken")
    process = start([*arguments, "--threads", 1, "--checkpoint-every", 0, "--out", "run"],
                    verb=verb)
    wait_for(f"run.checkpoint/{job}.h5", process)
    process.kill()
    assert process.wait() == -signal.SIGKILL
    assert "Resuming" in winnow(verb, *arguments, "--out", "run", ranks=2).stdout
    assert table_bytes("run") == table_bytes("unbroken")


@pytest.mark.parametrize("options, job, how, ranks", [
    ("fit --method vb --permutations 300", "permutations", signal.SIGUSR1, 2),
    ("scan --permutations 60000", "permutations", signal.SIGKILL, 1),
    ("select --by stability --replicates 150", "replicates", signal.SIGTERM, 1)])
def test_replicates_resume(small, options, job, how, ranks):
    verb, *options = options.split()
    arguments = [*small, *options, "--out", "run"]
    winnow(verb, *arguments[:-1], "unbroken")
    process = start([*arguments, "--threads", 1, "--checkpoint-every", 0.1], ranks, verb)
    wait_for(f"run.checkpoint/trait1-{job}.h5", process)
    process.send_signal(how)
    assert process.wait(timeout=60) == (-how if how == signal.SIGKILL else 75)
    assert "Resuming" in winnow(verb, *arguments, ranks=3 - ranks).stdout
    assert table_bytes("run") == table_bytes("unbroken")


@long_study
def test_a_run_killed_again_and_again_ends_as_an_unbroken_one(three_traits):
    arguments = [*three_traits, "--trait", "all", "--burn-in", 12000, "--checkpoint-every", 0]
    winnow("fit", *arguments, "--out", "unbroken")
    for job in ["trait1-chain1", "trait1-chain4", "trait2-chain2", "trait3-chain3"]:
        process = start([*arguments, "--threads", 1])
        wait_for(f"winnow.checkpoint/{job}.h5", process)
        process.kill()
        assert process.wait() == -signal.SIGKILL
    assert "Resuming" in winnow("fit", *arguments, ranks=3).stdout
    assert table_bytes("winnow") == table_bytes("unbroken")


def test_changed_or_damaged_checkpoints_never_resume(small):
    arguments = [*small, "--iterations", 20000, "--chains", 2]
    stop_with_a_checkpoint(arguments)
    assert "seed was '1'" in winnow("fit", *arguments, "--seed", 2, status=2).stderr

    bed = Path("sim.bed").read_bytes()
    Path("sim.bed").write_bytes(bed[:500] + bytes([bed[500] ^ 3]) + bed[501:])
    assert "bed file" in winnow("fit", *arguments, status=2).stderr
    Path("sim.bed").write_bytes(bed)

    stored = Path("winnow.checkpoint/trait1-chain1.h5")
    whole = stored.read_bytes()
    with h5py.File(stored) as file:
        numbers = whole.index(file["state/residual"][:8].tobytes())
    for damaged in [whole[:len(whole) // 2], whole[:numbers] + bytes(64) + whole[numbers + 64:]]:
        stored.write_bytes(damaged)
        assert "damaged checkpoint" in winnow("fit", *arguments, status=2).stderr
    assert "Resuming" not in winnow("fit", *small, "--iterations", 20, "--restart").stdout

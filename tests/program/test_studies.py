"""Several case/control studies, and one binary trait as the case of one."""
from pathlib import Path

import numpy as np
import pytest
from scipy import special

from optimality import MIXTURES, violation, write_groups
from support import (DATA, Study, centred, column, mostly_long, needs_real_data, parameter,
                     read_calls, real_data, reference, refusal, rows, simulated_studies, stored,
                     table_bytes, winnow, write_columns, write_geno, write_plink, write_table)


def bim_of(prefix):
    return [line.split() for line in Path(f"{prefix}.bim").read_text().splitlines()]


def table_of(path):
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=1)


def rewrite(prefix, calls, bim):
    fam = Path(f"{prefix}.fam").read_text()
    write_plink(prefix, calls, bim)
    Path(f"{prefix}.fam").write_text(fam)


@pytest.mark.parametrize("model, markers, level", [
    ("lasso", 120, 0.01), ("group-lasso", 120, 0.01), ("sparse-group-lasso", 120, 0.01),
    ("lasso", 2000, 0.003), ("sparse-group-lasso", 2000, 0.005)])
def test_the_optimality_conditions(model, markers, level):
    words = simulated_studies(3, individuals=900, markers=markers, covariates=1)
    words[1] = words[1].rsplit(",", 1)[0]
    rewrite("sim.study2", read_calls("sim.study2")[:, :-20], bim_of("sim.study2")[:-20])
    write_table("few.txt", ["id"], [[f"ind{at}"] for at in range(681, 901)])
    groups = np.arange(markers) % 7 if markers > 1000 else np.arange(markers) // 8
    winnow("fit", *words, "--remove", "few.txt", "--model", model, "--lambda", level,
           "--groups", write_groups(groups))
    calls = np.full((680, markers), np.nan)
    spans = [slice(0, 300), slice(300, 600), slice(600, 680)]
    for number, span in enumerate(spans):
        own = read_calls(f"sim.study{number + 1}")[:span.stop - span.start]
        calls[span, :own.shape[1]] = own
    x = centred(calls)
    sds = x.std(axis=0)
    effects = stored("winnow", "markers/effect").reshape(3, -1).T
    scores, loss = [], 0
    for number, span in enumerate(spans):
        name = f"study{number + 1}"
        y, covariate = (table_of(f"sim.{name}.{kind}.csv")[:len(x[span])]
                        for kind in ["pheno", "covar"])
        fixed = np.c_[np.ones(len(y)), covariate][:, :1 if number == 0 else 2]
        own = stored("winnow",
                     "parameters/mean")[stored("winnow", "parameters/trait") == name.encode()]
        log_odds = fixed @ own[-fixed.shape[1]:] + x[span] @ effects[:, number]
        assert np.abs(fixed.T @ (y - special.expit(log_odds))).max() < 1e-5
        scores.append((x[span] / sds).T @ (y - special.expit(log_odds)) / 680)
        loss += np.sum(np.logaddexp(0, log_odds) - y * log_odds)
    assert np.count_nonzero(
        effects[:, 0]) > (256 if markers > 1000 else 5) and not effects[-20:, 1].any()
    assert violation(
        np.array(scores).T, effects * sds[:, None], groups if "group" in model else
        np.arange(markers), *level * np.array(MIXTURES[model])) < 1e-6 * level
    assert stored("winnow", "path/deviance") == pytest.approx(2 * loss)


def test_one_study_is_one_binary_trait():
    study = Study()
    options = ["--model", "lasso", "--covar-name", "c", "--trait", "status"]
    winnow("fit", *study.words(status=study.cases)[:4], *options, "--out", "trait")
    winnow("fit", "--study", "status,sim.bed,pheno.csv", *options)
    assert np.array_equal(stored("winnow", "markers/effect"), stored("trait", "markers/effect"))


def test_logistic_spike_and_slab_matches_quadrature():
    rng = np.random.default_rng(2)
    calls = rng.binomial(2, 0.3, (60, 1)) + np.zeros((1, 2))
    calls[:20, 1] = rng.binomial(2, 0.3, 20)
    x = centred(calls) / calls.std(axis=0)
    y = 1 * (rng.random(60) < special.expit(0.8 * x[:, 0] - 0.7))
    winnow("fit", "--geno", write_geno("x.csv", calls), "--pheno", write_columns("y.csv", y=y),
           "--family", "binomial", "--iterations", 20_000, "--fix", "inclusion_probability=0.4",
           "--fix", "slab_variance_ratio=0.2")
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    values = np.r_[0, nodes * np.sqrt(0.2 * np.pi ** 2 / 3)]
    priors = np.r_[0.6, 0.4 * weights / weights.sum()]
    posterior = 0
    for intercept in np.linspace(-3, 2, 51):
        log_odds = intercept + values[:, None, None] * x[:, 0] + values[:, None] * x[:, 1]
        posterior += np.outer(priors, priors) * np.exp(
            (y * log_odds - np.logaddexp(0, log_odds)).sum(axis=2) - intercept**2 / 200)
    margins = np.array([posterior.sum(axis=1), posterior.sum(axis=0)]) / posterior.sum()
    assert stored("winnow", "markers/pip") == pytest.approx(1 - margins[:, 0], abs=0.01)
    assert stored("winnow", "markers/effect") == pytest.approx(margins @ values / calls.std(axis=0),
                                                               abs=0.015)
    assert 0 < stored("winnow", "predictions/prediction").min()


@pytest.fixture
def genes():
    return [
        *simulated_studies(2, individuals=1600, markers=300, qtl=4, group_size=10, heritability=0.3,
                           correlation=0.9, covariates=1), "--groups", "sim.groups.csv"
    ]


@pytest.mark.parametrize("model", mostly_long(["sparse-group-spike-slab", "sparse-group-lasso"]))
def test_swapped_alleles_other_names_and_another_order_change_nothing(genes, model):
    arguments = ["fit", *genes, "--model", model, "--iterations", 200]
    winnow(*arguments, "--out", "clean")
    calls, bim = read_calls("sim.study2"), bim_of("sim.study2")
    calls[:, ::3] = 2 - calls[:, ::3]
    for words in bim[::3]:
        words[4:] = words[5].lower(), words[4]
    for words in bim[::10]:
        words[1] += "_b"
    rewrite("sim.study2", calls[:, ::-1], bim[::-1])
    done = winnow(*arguments)
    assert "by id and 30 by position; 100 count the other" in done.stdout
    assert table_bytes("winnow") == table_bytes("clean")


@pytest.mark.parametrize("model", ["group-spike-slab", "sparse-group-spike-slab"])
def test_one_study_s_effect_is_told_from_a_shared_one(model):
    rng = np.random.default_rng(5)
    words = []
    for name, effects in [("both", [0.7, 0.7]), ("other", [0.7, 0])]:
        calls = rng.binomial(2, 0.4, (1500, 100)).astype(float)
        y = 1 * (rng.random(1500) < special.expit(centred(calls)[:, [12, 57]] @ effects))
        words += [
            "--study",
            f"{name},{write_geno(name + '.csv', calls)},{write_columns(name + '.txt', y=y + 1)}"
        ]
    done = winnow("fit", *words, "--model", model, "--groups", write_groups(np.arange(100) // 5))
    assert "taken as different individuals" in done.stdout
    assert {row["group"]
            for row in rows("winnow.groups.tsv") if row["selected"] == "1"} == {"g2", "g11"}
    clear = {(row["term"], row["marker"])
             for row in rows("winnow.markers.tsv") if float(row["prob_positive"]) > 0.999}
    assert clear == {("both", "snp13"), ("both", "snp58"), ("other", "snp13")}
    assert stored("winnow", "markers/effect")[[12, 57, 112,
                                               157]] == pytest.approx([0.7, 0.7, 0.7, 0], abs=0.2)


@pytest.mark.parametrize("dosage", [1, 0.99])
def test_calls_that_only_cases_lack_are_no_signal_where_frequencies_differ(dosage):
    rng = np.random.default_rng(6)
    words = []
    for name, frequency in [("rare", 0.05), ("common", 0.6)]:
        calls = dosage * rng.binomial(2, [frequency, 0.3], (4000, 2)).astype(float)
        calls[2000:] = calls[:2000]
        calls[:2000:6, 0] = np.nan
        words += ["--study", f"{name},{write_geno(name + '.csv', calls)},"
                  f"{write_columns(name + '.txt', y=['cancer'] * 2000 + ['healthy'] * 2000)}"]
        Path(name + ".csv").write_text(Path(name + ".csv").read_text().replace("ind", name))
        Path(name + ".txt").write_text(Path(name + ".txt").read_text().replace("ind", name))
    assert "'cancer' = 1" in winnow("fit", *words, "--model", "lasso", "--lambda", 0).stdout
    assert np.abs(stored("winnow", "markers/effect")).max() < 0.08


def test_predict_cv_and_permutations(genes):
    quick = ["--iterations", 300, "--chains", 1]
    winnow("fit", *genes, *quick, "--model", "sparse-group-spike-slab", "--permutations", 19)
    significant = {row["group"] for row in rows("winnow.groups.tsv") if row["significant"] == "1"}
    assert significant and significant <= {
        f"group{(int(row['marker'][3:]) + 9) // 10}"
        for row in rows("sim.truth.tsv")
    }
    winnow("predict", "--fit", "winnow.h5", "--trait", "study2", "--bfile", "sim.study2", "--covar",
           "sim.study2.covar.csv")
    assert column("winnow-predict.predictions.tsv", "prediction") == pytest.approx(
        column("winnow.predictions.tsv", "prediction")[800:], abs=1e-6)
    winnow("cv", *genes, *quick, "--model", "group-spike-slab,group-lasso", "--folds", 3,
           "--tune-folds", 3)
    pooled = [row for row in rows("winnow-cv.cv.tsv") if row["fold"] == "all"]
    assert len(pooled) == 4 and all(row["n"] == "800" and 0.72 < float(row["auc"]) < 0.85
                                    for row in pooled)


@needs_real_data
@pytest.mark.parametrize("options", [
    "lasso --lambda 0",
    "group-spike-slab --fix slab_variance_ratio=1 --fix effect_covariance=1 "
    "--fix inclusion_probability=0.99999999999 --iterations 1500"
])
def test_parp2_agrees_with_glm_under_a_weak_prior(options):
    folder = DATA / "parp2"
    studies = [
        f"--study={name},{folder / name}_geno.csv,{folder / name}_pheno.csv"
        for name in ["breast", "thyroid"]
    ]
    winnow("fit", *studies, "--groups", folder / "groups.csv", "--model", *options.split())
    expected = [
        row for row in reference("parp2", "glm")
        if row["model"] == "joint" and row["marker"].startswith("rs")
    ]
    effects, errors = (np.array([float(row[name]) for row in expected]) for name in ["beta", "se"])
    assert np.all(
        np.abs(stored("winnow", "markers/effect") -
               effects) < (1e-6 if "lasso" in options else 0.15) * errors)
    if "lasso" not in options:
        assert stored("winnow", "markers/sd") == pytest.approx(errors, rel=0.08)


@needs_real_data
def test_arthritis_agrees_with_glm_under_a_weak_prior():
    for row in reference("arthritis", "glm_scan_top")[0:3:2]:  # those with few missing calls
        Path("one.txt").write_text(row["marker"])
        winnow("fit", *real_data("arthritis"), "--family", "binomial", "--extract", "one.txt",
               "--fix", "slab_variance_ratio=10", "--fix", "inclusion_probability=0.999")
        fitted, = [one for one in rows("winnow.markers.tsv") if one["marker"] == row["marker"]]
        assert float(fitted["median"]) == pytest.approx(float(row["beta"]),
                                                        abs=0.2 * float(row["se"]))
        assert float(fitted["sd"]) == pytest.approx(float(row["se"]), rel=0.1)


def test_refusals(genes):
    def fault(*options, words=genes):
        return refusal("fit", *words,
                       *(options if "--model" in options else [*options, "--model", "lasso"]))

    assert "takes no --study; --model group-spike-slab" in fault("--model", "spike-slab")
    assert "NAME,GENOTYPES,PHENO" in fault("--study", "third,sim.study1")
    assert "twice" in fault("--study", genes[1])
    assert "excludes" in fault("--bfile", "sim.study1")
    write_columns("controls.csv", y=np.zeros(800))
    assert "a study needs cases and controls" in fault("--study", "third,sim.study1,controls.csv")
    write_columns("again.csv", y=[0, 1] * 5)
    assert "'study1' and 'third' share 10 individuals" in fault("--study",
                                                                "third,sim.study1,again.csv")
    write_geno("mirrored.csv", 2 - read_calls("sim.study2"))
    write_columns("all.csv", y=[0, 1] * 400)
    assert "--trust-coding" in fault("--study", "third,mirrored.csv,all.csv")
    write_geno("other.csv", np.random.default_rng(1).binomial(2, 0.5, (10, 9)), list("abcdefghi"))
    assert "shares only 0 markers" in fault("--study", "third,other.csv,again.csv")


@needs_real_data
def test_six_markers_tell_namesakes_from_shared_individuals():
    folder = DATA / "parp2"
    for kind in ["geno", "pheno"]:
        Path(f"{kind}.csv").write_text(
            (folder / f"thyroid_{kind}.csv").read_text().replace("\nt", "\nb"))
    breast = f"{folder}/breast_geno.csv,{folder}/breast_pheno.csv"
    words = ["fit", "--model", "lasso", "--lambda", 0.001, "--study", f"a,{breast}", "--study"]
    winnow(*words, "b,geno.csv,pheno.csv")
    assert "would count twice" in refusal(*words, f"b,{breast}")


def test_the_covariates_variance_is_learnt():
    rng = np.random.default_rng(4)
    fixed = np.linalg.qr(centred(rng.normal(size=(30, 2))))[0] * np.sqrt(30)
    y = 1 * (rng.random(30) < special.expit(fixed @ [2, -0.5]))
    winnow("fit", "--geno", write_geno("x.csv", rng.binomial(2, 0.4, (30, 2))), "--trait", "y",
           "--pheno", write_columns("y.csv", y=y, a=fixed[:, 0], b=fixed[:, 1]), "--covar-name",
           "a,b", "--iterations", 20_000, "--fix", "inclusion_probability=1e-9")
    grid = np.stack(np.meshgrid(*[np.linspace(-7, 7, 57)] * 3), -1).reshape(-1, 3)
    log_odds = grid[:, :1] + grid[:, 1:] @ fixed.T
    posterior = special.softmax((y * log_odds - np.logaddexp(0, log_odds)).sum(axis=1) -
                                grid[:, 0]**2 / 200 - 2 * np.log(2 + (grid[:, 1:]**2).sum(axis=1)))
    assert [parameter("winnow", name) for name in "ab"] == pytest.approx(posterior @ grid[:, 1:],
                                                                         abs=0.015)


def test_a_binary_trait_is_logistic_whatever_is_fitted_beside_it():
    study = Study()
    words = [*study.words(y=study.y, status=study.cases)[:4], "--covar-name", "c",
             "--iterations", 300]
    winnow("fit", *words, "--trait", "status", "--out", "alone")
    winnow("fit", *words, "--trait", "y", "--out", "linear")
    winnow("fit", *words, "--trait", "y,status")
    assert list(stored("winnow", "traits/logistic")) == [0, 1]
    for name in ["markers/pip", "markers/effect", "markers/log10_bf_alone", "regions/pip"]:
        assert np.array_equal(stored("winnow", name),
                              np.r_[stored("linear", name), stored("alone", name)], equal_nan=True)


@needs_real_data
def test_albinism_has_one_locus():
    winnow("fit", *real_data("mice"), "--trait", "albino", "--iterations", 1000)
    assert {row["chr"] for row in rows("winnow.regions.tsv") if row["selected"] == "1"} == {"7"}

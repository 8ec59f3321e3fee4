"""Bayesian selection of groups, and of markers for several traits."""
import itertools
from pathlib import Path

import numpy as np
import pytest
import xarray
from scipy import special, stats

from optimality import write_groups
from support import (DATA, Study, column, long_study, needs_real_data, parameter, read_calls,
                     real_data, refusal, residuals, rows, simulate, stored, winnow, write_columns,
                     write_geno, write_table)

GROUP_MODELS = ["group-spike-slab", "sparse-group-spike-slab"]
GROUPS = np.array([0, 1, 1, 2, 0, 3, 3, 3, 4, 5, 5, 3])


def by_trait(name, traits, prefix="winnow"):
    return stored(prefix, f"markers/{name}").reshape(traits, -1).T


def three_traits(study):
    noise = study.rng.normal(size=(len(study.y), 2))
    return {"a": study.y, "b": 0.3 * study.y + noise[:, 0],
            "d": 40 * (noise.sum(axis=1) + 0.5 * study.x[:, 8])}


def enumerate_models(study, traits, groups, ratio, odds):
    """Each group's PIP, the mean effects, and the likeliest model with its probability."""
    sds = study.x.std(axis=0)
    x = residuals(study.x / sds, study.fixed)
    y = residuals(np.array(list(traits.values())).T, study.fixed)
    freedom, width = len(y) - 2, y.shape[1]
    scales = np.sqrt((y ** 2).sum(axis=0) / freedom)
    y = y / scales
    models = np.array(list(itertools.product([False, True], repeat=len(odds))))
    weights, means, prior_scales = [], [], np.geomspace(1e-5, 100, 200)
    for model in models:
        own = x[:, model[groups]]
        precision = own.T @ own + np.eye(own.shape[1]) / ratio
        means.append(np.zeros((len(groups), width)))
        means[-1][model[groups]] = np.linalg.solve(precision, own.T @ y)
        left = np.linalg.eigvalsh(y.T @ y - y.T @ x @ means[-1])
        by_scale = ((0.01 + width * (width + 2) / 2) * np.log(prior_scales) - 0.01 * prior_scales
                    - (width + 2 + freedom) / 2 * np.log(left[:, None] + prior_scales).sum(axis=0))
        weights.append(np.log(odds[model]).sum() + special.logsumexp(by_scale)
                       - width / 2 * np.linalg.slogdet(ratio * precision)[1])
    weights = special.softmax(weights)
    return (weights @ models, np.tensordot(weights, means, 1) * scales / sds[:, None],
            models[weights.argmax()], weights.max())


@pytest.mark.parametrize("width", [1, 3])
def test_groups_match_all_models(width):
    study = Study(80, 12, qtl=2, heritability=0.2)
    traits = dict(list(three_traits(study).items())[:width])
    factors = np.array([1, 4, 1, 0.5, 1, 1])
    write_table("priors.csv", ["group", "odds"], [["G1", 4], ["g3", 0.5], ["elsewhere", 9]])
    winnow("fit", *study.words(**traits), "--joint", "--model", "group-spike-slab", "--groups",
           write_groups(GROUPS), "--group-priors", "priors.csv", "--iterations", 30_000,
           "--fix", "slab_variance_ratio=0.03", "--fix", "inclusion_probability=0.3")
    pips, means, best, frequency = enumerate_models(study, traits, GROUPS, 0.03, factors * 3 / 7)
    assert ((pips > 0.1) & (pips < 0.9)).sum() >= 2
    assert stored("winnow", "groups/pip")[:6] == pytest.approx(pips, abs=0.01)
    assert np.all(np.abs(by_trait("effect", width) - means) < 0.03 * by_trait("sd", width))
    assert list(stored("winnow", "groups/in_best_model")[:6]) == list(best)
    assert stored("winnow", "traits/best_model_frequency") == pytest.approx(frequency, abs=0.02)


@pytest.mark.parametrize("padding", [0, 1200])
def test_rows_match_all_models(padding):
    """The padding, which has next to no prior odds of its own, is only there to fill windows."""
    study = Study(80, 12, qtl=2, heritability=0.3)
    traits = three_traits(study)
    pips, means, *_ = enumerate_models(study, traits, np.arange(12), 0.1, np.full(12, 0.25))
    options = ["--fix", "slab_variance_ratio=0.1", "--fix", "inclusion_probability=0.2"]
    if padding:
        calls = np.c_[study.calls, study.rng.binomial(2, 0.4, (80, padding))]
        study.genotypes = ["--geno", write_geno("wide.csv", calls)]
        write_table("priors.csv", ["group", "odds"], [[f"g{at}", 1e-4] for at in range(12, 72)])
        options += ["--model", "group-spike-slab", "--group-priors", "priors.csv",
                    "--groups", write_groups([*range(12), *(12 + np.arange(padding) // 20)])]
    winnow("fit", *study.words(**traits), "--joint", "--iterations", 20_000, *options)
    assert by_trait("pip", 3)[:12, 0] == pytest.approx(pips, abs=0.015)
    assert np.all(np.abs(by_trait("effect", 3)[:12] - means) < 0.04 * by_trait("sd", 3)[:12])


def test_medians_intervals_and_signs_on_an_orthogonal_design():
    rng = np.random.default_rng(3)
    count, ratio = 100, 0.05
    x = np.linalg.qr(np.c_[np.ones(count), rng.normal(size=(count, 12))])[0][:, 1:] * 10
    y = x @ (np.linspace(0, 0.3, 12)[:, None] * [1, -0.5]) + rng.normal(size=(count, 2))
    y = stats.zscore(y, ddof=1)
    groups = np.arange(12) // 2
    write_table("x.csv", ["id", *(f"snp{at + 1}" for at in range(12))],
                [[f"ind{at + 1}", *row] for at, row in enumerate(x)])
    winnow("fit", "--geno", "x.csv", "--pheno", write_columns("y.csv", a=y[:, 0], b=y[:, 1]),
           "--trait", "all", "--joint", "--model", "group-spike-slab", "--groups",
           write_groups(groups), "--iterations", 20_000, "--fix", "residual_covariance=0.8",
           "--fix", f"slab_variance_ratio={ratio}", "--fix", "inclusion_probability=0.5")
    kept = 1 - 1 / (1 + count * ratio)
    fitted = x.T @ y / count
    squares = np.bincount(groups, (fitted ** 2).sum(axis=1))
    pips = special.expit(2 * np.log(1 - kept) + kept * count * squares / 1.6)[groups, None]
    slab = stats.norm(kept * fitted, np.sqrt(kept * 0.8 / count))

    def quantile(level):
        below, above = (slab.ppf(np.clip(share / pips, 0, 1))
                        for share in [level, level - 1 + pips])
        return np.minimum(below, 0) + np.maximum(above, 0)

    assert 4 < np.count_nonzero(quantile(0.5)) < 20
    assert by_trait("pip", 2)[:, :1] == pytest.approx(pips, abs=1e-5)
    assert np.array_equal(by_trait("median", 2) == 0, quantile(0.5) == 0)
    for name, level in [("median", 0.5), ("lower", 0.025), ("upper", 0.975)]:
        assert by_trait(name, 2) == pytest.approx(quantile(level), abs=0.012)
    assert by_trait("prob_positive", 2) == pytest.approx(pips * slab.sf(0), abs=0.015)
    assert by_trait("prob_negative", 2) == pytest.approx(pips * slab.cdf(0), abs=0.015)


@pytest.mark.parametrize("options", [[], ["--em", "per-group"], ["--no-size-weights"]])
def test_em_finds_the_largest_marginal_likelihood(options):
    """One marker in each group of an orthogonal design leaves one integral for each."""
    rng = np.random.default_rng(4)
    count, markers = 200, 30
    x = np.linalg.qr(np.c_[np.ones(count), rng.normal(size=(count, markers))])[0][:,
                                                                                  1:] * count**0.5
    y = stats.zscore(x @ rng.laplace(0, 0.3, markers) + rng.normal(size=count), ddof=1)
    size = 2 if "--no-size-weights" in options else 1
    groups = np.arange(markers) // size
    write_table("x.csv", ["id", *(f"snp{at + 1}" for at in range(markers))],
                [[f"ind{at + 1}", *row] for at, row in enumerate(x)])

    def tuned(seed):
        winnow("fit", "--geno", "x.csv", "--pheno", write_columns("y.csv", y=y), "--model",
               "group-spike-slab", "--groups", write_groups(groups), "--iterations", 200, *options,
               "--fix", "residual_covariance=0.2", "--fix", "inclusion_probability=0.8", "--seed",
               seed)
        return parameter("winnow", "lambda_squared")

    squares = np.bincount(groups, (x.T @ y) ** 2) / count / 0.2
    lambdas = np.geomspace(0.1, (count - 1) * size * (size + 1), 400)
    variances = 1 + count * np.outer(
        2 / lambdas, stats.gamma.ppf((np.arange(4000) + 0.5) / 4000, (size + 1) / 2))
    factors = np.array([
        np.mean(variances**(-size / 2) * np.exp(one / 2 * (1 - 1 / variances)), axis=1)
        for one in squares
    ])
    found = np.mean([tuned(seed) for seed in range(1, 9)])  # each varies by 3%
    if "per-group" in options:
        assert 0.5 < found / lambdas[factors.argmax(axis=1)].mean() < 1.1  # EM nears a cap slowly
    else:
        assert found == pytest.approx(lambdas[np.log(0.2 + 0.8 * factors).sum(axis=0).argmax()],
                                      rel=0.04)


@pytest.fixture
def genes():
    return [*simulate("sim", individuals=400, markers=600, traits=3, qtl=6, group_size=10,
                      qtl_per_group=3, shared_qtl="true", correlation=0.6, covariates=1),
            "--trait", "all", "--joint", "--groups", "sim.groups.csv"]


def simulated_traits():
    return np.genfromtxt("sim.pheno.csv", delimiter=",", skip_header=1)[:, 1:]


def save_traits(values):
    write_columns("sim.pheno.csv", **{f"trait{at + 1}": one for at, one in enumerate(values.T)})


def true_groups():
    return {f"group{(int(row['marker'][3:]) + 9) // 10}" for row in rows("sim.truth.tsv")}


def selected_groups():
    return {row["group"] for row in rows("winnow.groups.tsv") if row["selected"] == "1"}


@pytest.mark.parametrize("model", [*GROUP_MODELS, "spike-slab"])
def test_planted_groups_and_correlations_are_found_despite_missing_values(genes, model):
    values = simulated_traits()
    values[np.random.default_rng(1).random(values.shape) < 0.25] = np.nan
    save_traits(values)
    done = winnow("fit", *genes, "--model", model)
    assert "not converge" not in done.stdout and selected_groups() == true_groups()
    assert list(stored("winnow", "traits/individuals")) == list((~np.isnan(values)).sum(axis=0))
    assert parameter("winnow", "residual_correlation[trait2]") == pytest.approx(0.6, abs=0.12)
    truth = np.zeros((600, 3))
    for row in rows("sim.truth.tsv"):
        truth[int(row["marker"][3:]) - 1, int(row["trait"][5:]) - 1] = row["effect"]
    assert parameter("winnow", "genetic_correlation[trait3]") == pytest.approx(
        np.corrcoef((read_calls("sim") @ truth).T)[0, 2], abs=0.15)
    draws = xarray.open_dataset("winnow.h5", group="posterior")["residual_correlation"]
    assert draws.sel(trait="trait1", other_trait="trait2").mean() == pytest.approx(
        parameter("winnow", "residual_correlation[trait2]"))
    winnow("predict", "--fit", "winnow.h5", "--bfile", "sim", "--covar", "sim.covar.csv")
    assert column("winnow-predict.predictions.tsv", "prediction") == pytest.approx(
        column("winnow.predictions.tsv", "prediction"), abs=1e-6)


@pytest.mark.parametrize("model", GROUP_MODELS)
def test_rescaling_a_trait_rescales_only_its_effects(genes, model):
    arguments = ["fit", *genes, "--model", model, "--iterations", 200, "--em-rounds", 2]
    winnow(*arguments, "--out", "before")
    save_traits(simulated_traits() * [1, 1024, 1])
    winnow(*arguments)
    for name in ["effect", "median", "upper"]:
        assert by_trait(name, 3) == pytest.approx(by_trait(name, 3, "before") * [1, 1024, 1])


@pytest.mark.parametrize("model", GROUP_MODELS)
@long_study
def test_noise_selects_nothing(genes, model):
    by_median = []
    for seed in range(8):
        save_traits(np.random.default_rng(seed).normal(size=(400, 3)))
        winnow("fit", *genes, "--model", model, "--iterations", 1000, "--chains", 2)
        assert not selected_groups()
        by_median.append(stored("winnow", "groups/n_medians") > 0)
    assert np.mean(by_median) < 0.02  # the median takes any group that is likelier than not


def test_noise_in_several_traits_of_few_individuals_is_not_taken_as_heritable():
    """A fixed scale of 1/2 in the covariance's prior would give about 0.8."""
    words = simulate("sim", individuals=29, markers=300, traits=4)
    found = []
    for seed in range(4):
        save_traits(np.random.default_rng(seed).normal(size=(29, 4)))
        winnow("fit", *words, "--trait", "all", "--joint", "--iterations", 1500, "--chains", 1)
        found.append(parameter("winnow", "heritability"))
    assert np.mean(found) < 0.3


@pytest.mark.parametrize("model", [*GROUP_MODELS, "group-lasso"])
def test_a_heavy_weight_shrinks_its_group_away(genes, model):
    heavy, *others = sorted(true_groups())
    write_table("priors.csv", ["Gene", "Weight"], [[heavy, 1000], [others[0], "NA"]], ";")
    winnow("fit", *genes, "--model", model, "--group-priors", "priors.csv",
           *(["--lambda", 0.05] if "lasso" in model else ["--iterations", 500]))
    norms = {row["group"]: float(row["norm"]) for row in rows("winnow.groups.tsv")}
    assert norms[heavy] < 0.02 * norms[others[0]]


def test_permutations_and_cv(genes):
    values = simulated_traits()
    values[::5, 0] = np.nan
    save_traits(values)
    quick = ["--model", "sparse-group-spike-slab", "--iterations", 300, "--em-rounds", 3]
    winnow("fit", *genes, *quick, "--chains", 1, "--permutations", 19)
    assert {row["group"]
            for row in rows("winnow.groups.tsv") if row["significant"] == "1"} == true_groups()
    winnow("cv", *genes, *quick, "--folds", 4)
    pooled = [row for row in rows("winnow-cv.cv.tsv") if row["fold"] == "all"]
    assert [row["n"] for row in pooled] == ["320", "400", "400"]
    assert all(0.6 < float(row["marker_correlation"]) < 0.78 for row in pooled)


def test_traits_that_nobody_shares_have_no_residual_correlation(genes):
    values = simulated_traits()
    values[:200, 0] = values[200:, 1] = np.nan
    save_traits(values)
    winnow("fit", *genes, "--screen", 100)
    found = {
        row["parameter"]: row["mean"]
        for row in rows("winnow.parameters.tsv") if row["trait"] == "trait1"
    }
    assert found["residual_correlation[trait2]"] == "NA" != found["residual_correlation[trait3]"]


@needs_real_data
@pytest.mark.parametrize("model", ["sparse-group-spike-slab", "spike-slab"])
def test_d14mit3_leads_in_the_rat_and_most_in_its_heart(model):
    winnow("fit", *real_data("rat"), "--map", DATA / "rat" / "map.csv", "--trait", "all", "--joint",
           "--groups", "chr", "--model", model, "--iterations", 5000)
    markers = rows("winnow.markers.tsv")
    assert max(markers, key=lambda row: float(row["pip"]))["marker"] == "D14Mit3"
    largest = max(markers, key=lambda row: abs(float(row["median"])))
    assert (largest["marker"], largest["trait"]) == ("D14Mit3", "Heart")


def test_refusals(genes):
    def fault(*options, model="group-spike-slab"):
        return refusal("fit", *genes, "--model", model, *options)

    assert "--method gibbs" in fault("--method", "vb", model="spike-slab")
    assert "no --joint; spike-slab, group-spike-slab" in fault(model="bayes-r")
    assert "--em does not apply" in fault("--em", "per-group", model="sparse-group-spike-slab")
    assert "no --screen" in fault("--screen", "auto")
    assert "needs groups" in refusal("fit", *genes[:-2], "--model", "group-spike-slab")
    for text, cause in [("group,odds\ngroup1,0\n", "priors.csv:2"),
                        ("group,odds\nx,2\n", "names none"),
                        ("group,size\ngroup1,2\n", "weight or odds"),
                        ("group,odds\ngroup1,2\nGROUP1,3\n", "line 2 too")]:
        Path("priors.csv").write_text(text)
        assert cause in fault("--group-priors", "priors.csv")
    values = simulated_traits()
    save_traits(values[:, [0, 1, 0]] * [1, 1, -3])
    assert "'trait3' repeats" in fault()
    values[:, 2] = values[:, 0] + values[:, 1]
    values[::3, 2] = np.nan
    save_traits(values)
    assert "'trait3' repeats" in fault()
    wide = simulate("wide", individuals=50, markers=3100, chromosomes=1)
    assert "too large" in refusal("fit", *wide, "--model", "group-spike-slab", "--groups", "chr")


def test_an_overwhelming_qtl_stays_on_its_marker():
    """Its neighbours' Bayes factors are beyond e^300 too."""
    rng = np.random.default_rng(1)
    calls = 2.0 * (np.cumsum(rng.random((1000, 400)) < [0.5, *[0.01] * 399], axis=1) % 2)
    y, z = calls[:, 200] + rng.normal(size=(2, 1000))
    winnow("fit", "--geno", write_geno("geno.csv", calls), "--pheno",
           write_columns("pheno.csv", y=y, z=z), "--trait", "y,z", "--joint")
    assert by_trait("effect", 2)[200] == pytest.approx([1, 1], abs=0.1)


@pytest.mark.parametrize("options", [
    "--trait case", "--trait y,z --joint", "--trait y --model group-spike-slab --groups groups.csv",
    "--trait case --model sparse-group-spike-slab --groups groups.csv"])
def test_distant_copies_share_a_qtl(options):
    rng = np.random.default_rng(2)
    calls = rng.binomial(2, 0.4, (500, 1200)) * 1.0
    copies = [100, 101, 102, 103, 1100, 1101]
    calls[:, copies] = calls[:, [100]]
    y, z = 1.2 * calls[:, 100] + rng.normal(size=(2, 500))
    write_groups(np.arange(1200) // 2)
    winnow("fit", "--geno", write_geno("geno.csv", calls), "--iterations", 3000, "--pheno",
           write_columns("pheno.csv", y=y, z=z, case=1 * (y > 1)), *options.split())
    pips = stored("winnow", "markers/pip")[copies]
    assert pips[4:].sum() / pips.sum() == pytest.approx(1 / 3, abs=0.05)

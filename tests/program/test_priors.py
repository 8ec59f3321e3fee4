"""The shrinkage priors, weights, random effects and variational Bayes, against closed forms."""
import math

import numpy as np
import pytest

from support import (SHRINKAGE, VARIATIONAL, column, long_study, parameter, read_calls, read_trait,
                     rows, simulate, winnow, write_columns, write_geno)


def standardised(calls, fitted):
    """Every individual's markers on the scale of the fitted ones, and their spreads."""
    centred = np.nan_to_num(calls - np.nanmean(calls[fitted], axis=0))
    spreads = centred[fitted].std(axis=0)
    return centred / spreads, spreads


def digamma(x):
    return (math.lgamma(x + 1e-5) - math.lgamma(x - 1e-5)) / 2e-5


@pytest.mark.parametrize("weighted", [False, True])
def test_ridge_with_known_variances_solves_the_mixed_model_equations(weighted):
    simulate("sim", individuals=130, markers=170, qtl=30, missing_rate=0.02)
    generator = np.random.default_rng(1)
    fitted = np.arange(130) % 4 != 0
    cage, male = np.arange(130) // 11, np.arange(130) % 3 == 0
    weights = generator.uniform(0.2, 4, 130) if weighted else np.ones(130)
    variance = 4 / weights[fitted].mean()  # of a record of mean weight
    trait = 50 + 3 * read_trait("sim") + 2 * male + generator.normal(size=12)[cage]
    write_columns("records.csv", y=np.where(fitted, trait, np.nan), w=weights,
                  cage=[f"c{number:02}" for number in cage], sex=np.where(male, "M", "F"))
    winnow("fit", "--bfile", "sim", "--pheno", "records.csv", "--trait", "y", "--covar-name", "sex",
           "--random", "cage", *["--weights", "w"] * weighted, "--model", "bayes-ridge", "--fix",
           "variance_ratio=0.006,residual_variance=4,cage_variance_ratio=0.3", "--iterations",
           40000)

    x, spreads = standardised(read_calls("sim"), fitted)
    design = np.column_stack([np.ones(130), male, np.eye(12)[cage], x])
    weighed = design[fitted].T * weights[fitted] / weights[fitted].mean()
    inverse = np.linalg.inv(weighed @ design[fitted]
                            + np.diag([0, 0] + [1 / 0.3] * 12 + [1 / 0.006] * 170))
    means, sds = inverse @ weighed @ trait[fitted], np.sqrt(variance * inverse.diagonal())
    terms, markers, individuals = (f"winnow.{name}.tsv"
                                   for name in ["terms", "markers", "predictions"])
    found = np.r_[parameter("winnow", "intercept"), column(terms, "effect")[1:],
                  column(markers, "effect") * spreads]
    assert np.abs((found - means) / sds).max() < 0.05
    assert np.r_[parameter("winnow", "intercept", "sd"), column(terms, "sd")[1:],
                 column(markers, "sd") * spreads] == pytest.approx(sds, rel=0.03)
    assert column(individuals, "fitted") == pytest.approx(fitted)
    assert column(individuals, "genetic_value") == pytest.approx(x @ means[14:], abs=0.05)
    assert column(individuals, "prediction") == pytest.approx(design @ means, abs=0.07)
    assert column(individuals, "sd") == pytest.approx(
        np.sqrt(variance * np.einsum("ij,jk,ik->i", x, inverse[14:, 14:], x)), rel=0.03)


@pytest.mark.parametrize("method", ["gibbs", "vb"])
def test_ridge_under_its_default_prior_matches_the_sum_over_variance_ratios(method):
    data = simulate("sim", individuals=200, markers=600, qtl=100)
    winnow("fit", *data, "--model", "bayes-ridge", "--method", method, "--iterations", 20000)
    x, _ = standardised(read_calls("sim"), slice(None))
    trait = read_trait("sim") - read_trait("sim").mean()
    scale = trait.std(ddof=1)
    values, axes = np.linalg.eigh(x @ x.T)
    typical = 199 / np.sum(x**2)
    ratios = typical * np.logspace(-3, 3, 400)
    inflations = 1 + np.outer(ratios, values)
    rates = 0.01 + ((axes.T @ trait / scale)**2 / inflations).sum(axis=1) / 2
    logs = (-np.log(inflations).sum(axis=1) / 2 - 99.51 * np.log(rates)
            - np.log(ratios) / 2 - typical / 4 / ratios)
    masses = np.exp(logs - logs.max()) / np.exp(logs - logs.max()).sum()
    genetic = axes @ (masses @ (1 - 1 / inflations) * (axes.T @ trait))
    error = column("winnow.predictions.tsv", "genetic_value") - genetic
    assert error.std() < (0.015 if method == "gibbs" else 0.05) * genetic.std()
    assert parameter("winnow", "residual_variance") == pytest.approx(
        masses @ rates / 98.51 * scale**2, rel=0.01 if method == "gibbs" else 0.05)


def divergence(shape, rate, prior_shape, prior_rate):
    return ((shape - prior_shape) * digamma(shape) - math.lgamma(shape) + math.lgamma(prior_shape)
            + prior_shape * np.log(rate / prior_rate) + shape * (prior_rate - rate) / rate)


def mean_field(model, x, trait):
    """The textbook updates, marker by marker. Returns the means and the lower bound."""
    freedom, count = len(trait) - 1, x.shape[1]
    norms = (x**2).sum(axis=0)
    phi, mu, eta, w = np.ones(count), np.zeros(count), np.ones(count), np.full(count, 30.0)
    e, noise_log, ratio_log, prior_log_odds = 2, 0, 0, 0
    for _ in range(400):
        s2 = 1 / (e * (norms + w))
        for j in range(count):
            mu[j] = (x[:, j] @ (trait - x @ (phi * mu)) + norms[j] * phi[j] * mu[j]) * e * s2[j]
            if model == "spike-slab":
                odds = prior_log_odds + (np.log(s2[j]) - noise_log - ratio_log +
                                         mu[j]**2 / s2[j]) / 2
                phi[j] = 1 / (1 + np.exp(-min(odds, 30)))
        m = mu**2 + s2
        if model == "spike-slab":
            shape, rate, a, b = 2 + phi.sum() / 2, 0.2 + e * phi @ m / 2, 1 + phi.sum(), 3 + (
                1 - phi).sum()
            w, ratio_log = np.full(count, shape / rate), np.log(rate) - digamma(shape)
            log_in, log_out = digamma(a) - digamma(a + b), digamma(b) - digamma(a + b)
            prior_log_odds = log_in - log_out
            rest = (phi @ (log_in - np.log(phi)) + (1 - phi) @ (log_out - np.log1p(-phi))
                    - divergence(shape, rate, 2, 0.2) - (a - 1) * log_in - (b - 3) * log_out
                    + math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b) + math.log(3))
        elif model == "bayes-ridge":
            ratio_log, rest = -np.log(30), 0
        elif model == "adaptive-shrinkage":
            rate = 0.05 + e * m / 2
            w, ratio_log = 2 / rate, np.log(rate) - digamma(2)
            rest = -divergence(2, rate, 1.5, 0.05).sum()
        else:
            p = 30 * eta
            w, ratio_log, rest = np.sqrt(p / (e * m)), 0, 0
            mean_ratio = 1 / w + 1 / p
            if model == "extended-lasso":
                rate = 1 + 15 * mean_ratio
                eta = 2 / rate
                rest = np.sum(digamma(2) - np.log(rate) - divergence(2, rate, 1, 1))
            rest += np.sum(np.log(15) - 15 * eta * mean_ratio + (1 + np.log(2 * np.pi / p)) / 2)
        squares = np.sum((trait - x @ (phi * mu))**2) + norms @ (phi * m - (phi * mu)**2)
        shape, rate = 0.01 + (freedom + phi.sum()) / 2, 0.01 + (squares + phi @ (w * m)) / 2
        e, noise_log = shape / rate, np.log(rate) - digamma(shape)
    return phi * mu, (-freedom / 2 * (np.log(2 * np.pi) + noise_log) - e * squares / 2 + rest
                      - divergence(shape, rate, 0.01, 0.01)
                      + phi @ (1 + np.log(s2) - noise_log - ratio_log - e * w * m) / 2)


SETTINGS = {"spike-slab": ["--prior", "slab_variance_ratio=2,0.2,inclusion_probability=1,3"],
            "bayes-ridge": ["--fix", f"variance_ratio={1 / 30}"],
            "bayes-lasso": ["--fix", "lambda_squared=30"],
            "extended-lasso": ["--fix", "lambda_squared=30"],
            "adaptive-shrinkage": ["--fix", "ratio_scale=0.05"]}


@pytest.mark.parametrize("model", VARIATIONAL)
def test_variational_fits_reach_the_optimum_of_the_textbook_updates(model):
    generator = np.random.default_rng(3)
    calls = generator.binomial(2, 0.4, (120, 20)).astype(float)
    x, spreads = standardised(calls, slice(None))
    trait = x[:, :3] @ [0.7, -0.4, 0.2] + generator.normal(size=120)
    winnow("fit", "--geno", write_geno("geno.csv", calls), "--pheno",
           write_columns("y.csv", y=trait), "--model", model, "--method", "vb", *SETTINGS[model])
    means, bound = mean_field(model, x, (trait - trait.mean()) / trait.std(ddof=1))
    assert parameter("winnow", "lower_bound") == pytest.approx(bound, abs=5e-4)
    assert column("winnow.markers.tsv", "effect") * spreads / trait.std(ddof=1) == pytest.approx(
        means, abs=1e-3)


@pytest.mark.parametrize("model", VARIATIONAL)
def test_variational_fits_ignore_units_alleles_and_the_seed(small, model):
    calls, trait = read_calls("sim")[:, :300], read_trait("sim")
    signs = np.where(np.arange(300) % 3 == 0, -1, 1)
    for name, values, y, seed in [("a", calls, trait, 1),
                                  ("b", 1 + signs * (calls - 1), 1000 * trait + 7, 2)]:
        winnow("fit", "--geno", write_geno("geno.csv", values), "--pheno",
               write_columns("y.csv", y=y), "--model", model, "--method", "vb", "--seed", seed,
               "--out", name)
    effects = column("a.markers.tsv", "effect")
    assert column("b.markers.tsv", "effect") == pytest.approx(1000 * signs * effects,
                                                              abs=0.2 * abs(effects).max())


def test_variational_fits_offer_no_intervals(small):
    winnow("fit", *small, "--method", "vb")
    assert "sd" not in rows("winnow.markers.tsv")[0] and "sd" not in rows(
        "winnow.predictions.tsv")[0]
    assert np.isnan(column("winnow.parameters.tsv", "lower")).all()


def test_variational_pips_are_shared_by_identical_markers_near_and_far(small):
    calls = read_calls("sim")[:, :600]
    calls[:, [101, 102, 580]] = calls[:, [100]]
    trait = np.nan_to_num(calls[:, 100], nan=1) + np.random.default_rng(1).normal(size=331)
    winnow("fit", "--geno", write_geno("geno.csv", calls), "--pheno",
           write_columns("y.csv", y=trait), "--method", "vb")
    pips = column("winnow.markers.tsv", "pip")[[100, 101, 102, 580]]
    assert pips == pytest.approx(pips.mean(), abs=0.01) and 0.5 < pips.sum() < 1.05
    assert column("winnow.regions.tsv", "pip").max() < 0.85


@pytest.mark.parametrize("model", ["bayes-r", "extended-lasso", "adaptive-shrinkage"])
def test_sampled_effects_are_shared_by_identical_markers_near_and_far(small, model):
    calls = read_calls("sim")
    calls[:, [101, 900]], calls[:, 1200] = calls[:, [100]], 2 - calls[:, 100]
    trait = 2 * np.nan_to_num(calls[:, 100], nan=1) + np.random.default_rng(1).normal(size=331)
    winnow("fit", "--geno", write_geno("geno.csv", calls), "--pheno",
           write_columns("y.csv", y=trait), "--model", model, "--iterations", 5000, "--chains", 1)
    effects = column("winnow.markers.tsv", "effect")[[100, 101, 900, 1200]] * [1, 1, 1, -1]
    assert effects == pytest.approx(effects.mean(), rel=0.25)


@pytest.mark.parametrize("model", ["extended-lasso", "adaptive-shrinkage"])
def test_variational_fits_find_sparse_signal_among_many_markers(model):
    generator = np.random.default_rng(4)
    calls = generator.binomial(2, 0.4, (400, 3000)).astype(float)
    genetic = calls[:, [5, 900, 2000]] @ [0.9, -0.8, 0.8]
    trait = np.where(np.arange(400) < 200, genetic + generator.normal(size=400), np.nan)
    winnow("fit", "--geno", write_geno("geno.csv", calls), "--pheno",
           write_columns("y.csv", y=trait), "--model", model, "--method", "vb")
    found = column("winnow.predictions.tsv", "genetic_value")
    assert np.corrcoef(found[200:], genetic[200:])[0, 1] > 0.9


@pytest.mark.parametrize("model", ["spike-slab", *SHRINKAGE])
@long_study
def test_chains_from_the_variational_fit_have_the_same_posterior(small, model):
    for start in ["zero", "vb"]:
        winnow("fit", *small, "--model", model, "--init", start, "--out", start)
    errors = [parameter(start, "heritability", "sd") / parameter(start, "heritability", "ess")**0.5
              for start in ["zero", "vb"]]
    difference = parameter("vb", "heritability") - parameter("zero", "heritability")
    assert 0 < abs(difference) < 4 * np.hypot(*errors)


@pytest.mark.parametrize("model", SHRINKAGE[1:])
def test_a_hundred_thousand_sweeps_on_noise_stay_finite(model):
    data = simulate("sim", individuals=60, markers=100, qtl=0)
    winnow("fit", *data, "--model", model, "--iterations", 100000, "--chains", 2)
    for table in ["markers", "parameters", "predictions"]:
        assert np.isfinite(column(f"winnow.{table}.tsv", "sd")).all()


@pytest.mark.parametrize("model", ["spike-slab", *SHRINKAGE, "bayes-r",
                                   *(f"{name}:vb" for name in VARIATIONAL)])
def test_a_marker_that_a_covariate_determines_is_like_a_constant_one(small, model):
    calls = np.nan_to_num(read_calls("sim")[:, :200])
    write_columns("y.csv", y=read_trait("sim") + calls[:, 50], lead=calls[:, 50])
    for name in ["determined", "constant"]:
        winnow("fit", "--geno", write_geno("geno.csv", calls), "--pheno", "y.csv", "--covar-name",
               "lead", "--model", model, "--iterations", 300, "--out", name)
        calls[:, 50] = 1
    assert rows("determined.predictions.tsv") == rows("constant.predictions.tsv")


def test_only_the_residual_variance_depends_on_the_scale_of_the_weights(small):
    weights = 1 + np.arange(331) % 5
    write_columns("y.csv", y=read_trait("sim"), w=weights, more=8 * weights)
    for name in ["w", "more"]:
        winnow("fit", *small[:2], "--pheno", "y.csv", "--trait", "y", "--weights", name,
               "--iterations", 100, "--out", name)
    assert rows("w.markers.tsv") == rows("more.markers.tsv")
    assert parameter("more", "heritability") == parameter("w", "heritability")
    assert parameter("more", "residual_variance") == pytest.approx(
        8 * parameter("w", "residual_variance"))


def test_bayes_factors_are_posterior_over_prior_odds(small):
    winnow("fit", *small, "--iterations", 1000, "--prior", "inclusion_probability=2,150")
    sizes = column("winnow.regions.tsv", "n_markers").astype(int)
    none = np.cumprod((150 + np.arange(1237)) / (152 + np.arange(1237)))[sizes - 1]
    for table, odds in [("winnow.markers.tsv", 2 / 150), ("winnow.regions.tsv", 1 / none - 1)]:
        pips = np.minimum(column(table, "pip"), 1 - 1 / 6400)
        assert column(table, "bayes_factor") == pytest.approx(pips / (1 - pips) / odds, rel=1e-4)
        assert column(table, "bayes_factor_capped") == pytest.approx(column(table, "pip") > pips)
    assert column("winnow.regions.tsv", "bayes_factor_capped").any()


def test_a_marker_alone_has_the_bayes_factor_of_two_student_densities():
    data = simulate("sim", individuals=80, markers=6, qtl=1)
    winnow("fit", *data, "--iterations", 10)
    trait = (read_trait("sim") - read_trait("sim").mean()) / read_trait("sim").std(ddof=1)

    def evidence(covariance):
        return (np.linalg.det(covariance)**-0.5
                * (0.02 + trait @ np.linalg.solve(covariance, trait))**-39.51)

    factors = [
        np.mean([evidence(np.eye(80) + ratio * np.outer(x, x))
                 for ratio in [0.01, 0.04, 0.16]]) / evidence(np.eye(80))
        for x in standardised(read_calls("sim"), slice(None))[0].T
    ]
    assert column("winnow.markers.tsv",
                  "log10_bf_alone") == pytest.approx(np.log10(factors), abs=1e-4)


@pytest.mark.parametrize("qtl", [0, 2])
def test_bayes_r_lists_real_qtl_and_no_others(qtl):
    data = simulate("sim", individuals=500, markers=400, qtl=qtl, seed=2)
    winnow("fit", *data, "--model", "bayes-r")
    assert (column("winnow.regions.tsv", "selected").sum() > 0) == (qtl > 0)

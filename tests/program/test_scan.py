"""Single-marker scans: least squares, logistic regression and the mixed model."""
import subprocess
from decimal import Decimal

import numpy as np
import pytest
from scipy import optimize, special, stats

from support import (DATA, Study, column, least_squares, needs_real_data, read_calls, real_data,
                     reference, refusal, rows, simulate, stored, winnow, write_columns, write_geno,
                     write_plink)


def found(*names):
    return np.c_[tuple(stored("winnow-scan", f"markers/{name}") for name in names)]


@pytest.mark.parametrize("variant", ["calls", "weights", "dosages"])
def test_the_linear_scan_is_least_squares(variant):
    study = Study()
    if variant == "dosages":
        study.as_dosages()
    weights = study.weights if variant == "weights" else None
    winnow("scan", *study.words(), *(["--weights", "w"] if variant == "weights" else []))
    count = len(study.y)
    null = least_squares(study.fixed, study.y, weights)[2]
    for marker, own in zip(study.x.T, found("effect", "sd", "lod", "p")):
        effects, errors, squares = least_squares(np.c_[study.fixed, marker], study.y, weights)
        p = 2 * stats.t.sf(abs(effects[-1] / errors[-1]), count - 3)
        assert own == pytest.approx(
            [effects[-1], errors[-1], count / 2 * np.log10(null / squares), p], rel=1e-10,
            abs=1e-12)


def assert_as_in(references, columns, tolerance):
    ours = {(row["trait"], row["marker"]): row for row in rows("winnow-scan.markers.tsv")}
    for row in references:
        own = ours[row.get("trait", "status"), row["marker"]]
        for theirs, name in columns.items():
            assert float(own[name]) == pytest.approx(float(row[theirs]), rel=tolerance, abs=0)


@needs_real_data
@pytest.mark.parametrize("name", ["wheat", "mice", "rat"])
def test_r_s_lm(name):
    references = reference(name, "lm_scan_top")
    traits = ",".join(dict.fromkeys(row["trait"] for row in references))
    sex = ["--covar", DATA / "mice/covar.csv", "--covar-name", "sex"] if name == "mice" else []
    winnow("scan", *real_data(name), "--trait", traits, "--family", "gaussian", *sex)
    assert_as_in(references, {"n": "n", "beta": "effect", "se": "sd", "t": "statistic", "p": "p"},
                 1e-8)


@needs_real_data
def test_r_s_glm_on_the_called_individuals():
    winnow("scan", *real_data("arthritis"))
    assert_as_in(reference("arthritis", "glm_scan_top"), {"n": "n", "beta": "effect"}, 1e-8)
    # R takes its standard errors from the weights of its last step but one, which moves their sixth
    # digit. Started again at its own estimates, it gives the errors that are computed here.
    assert_as_in(reference("arthritis", "glm_scan_top"), {"se": "sd"}, 1e-5)
    assert_as_in(reference("arthritis", "glm_scan_top"), {"p": "p"}, 1e-4)
    names = [row["marker"] for row in rows("winnow-scan.markers.tsv")]
    calls = read_calls(DATA / "arthritis/arthritis")
    cases = np.loadtxt(DATA / "arthritis/arthritis.fam", usecols=5) - 1
    for row in reference("arthritis", "glm_scan_top"):
        marker = names.index(row["marker"])
        called = ~np.isnan(calls[:, marker])
        error = logistic(np.c_[np.ones(429), calls[:, marker]][called], cases[called])[1]
        assert found("sd")[marker] == pytest.approx(error, rel=1e-7)


def log_likelihood(effects, columns, cases, firth=False):
    odds = columns @ effects
    information = columns.T * (special.expit(odds) * special.expit(-odds)) @ columns
    penalty = np.linalg.slogdet(information)[1] / 2 if firth else 0
    return cases @ odds - np.logaddexp(0, odds).sum() + penalty


def logistic(columns, cases):
    effects = np.zeros(columns.shape[1])
    for _ in range(15):
        chances = special.expit(columns @ effects)
        covariance = np.linalg.inv(columns.T * (chances * (1 - chances)) @ columns)
        effects += covariance @ columns.T @ (cases - chances)
    return effects[-1], np.sqrt(covariance[-1, -1]), log_likelihood(effects, columns, cases)


def test_the_logistic_scan_with_a_covariate():
    study = Study(markers=40)
    winnow("scan", *study.words(status=study.cases + 1))
    checked = 0
    for calls, (*own, firth) in zip(study.calls.T, found("effect", "sd", "lod", "n", "firth")):
        called = ~np.isnan(calls)
        if firth:
            continue
        effect, error, full = logistic(np.c_[study.fixed, calls][called], study.cases[called])
        lod = (full - logistic(study.fixed[called], study.cases[called])[2]) / np.log(10)
        assert own == pytest.approx([effect, error, lod, called.sum()], rel=1e-6, abs=1e-7)
        checked += 1
    assert checked > 30


@pytest.mark.parametrize("few_strata", [False, True])
def test_a_separating_marker_gets_firth_s_estimate(few_strata):
    study = Study(markers=40, missing_rate=0)
    study.fixed = np.round(study.fixed) if few_strata else study.fixed
    common = np.argmax(study.x.std(axis=0))
    cases = study.cases * (study.calls[:, common] == 0)
    winnow("scan", *study.words(status=cases))
    columns = np.c_[study.fixed, study.calls[:, common]]

    def maximum(free):
        return optimize.minimize(
            lambda effects: -log_likelihood(np.r_[effects, 0][:3], columns, cases, True),
            np.zeros(free), tol=1e-12)
    effect, p, firth = found("effect", "p", "firth")[common]
    assert firth == 1 and effect == pytest.approx(maximum(3).x[2], rel=1e-5)
    assert p == pytest.approx(stats.chi2.sf(2 * (maximum(2).fun - maximum(3).fun), 1), rel=1e-5,
                              abs=0)


@needs_real_data
def test_near_separation_does_not_hide_the_albino_locus():
    winnow("scan", *real_data("mice"), "--trait", "albino")
    best = max(rows("winnow-scan.markers.tsv"), key=lambda row: float(row["neg_log10_p"]))
    assert best["chr"] == "7" and float(best["neg_log10_p"]) > 150


def test_separating_covariates():
    study = Study(markers=20, missing_rate=0)
    assert "separate all cases" in refusal(
        "scan", *study.words(status=(study.fixed[:, 1] > 5) * 1), ranks=2)
    # A site without cases says nothing, so it is as if it were absent.
    site = np.arange(211) % 3 == 0
    write_columns("site.csv", status=study.cases * ~site, site=np.where(site, "a", "b"))
    winnow("scan", *study.genotypes, "--pheno", "site.csv", "--covar-name", "site")
    for calls, (effect, error, firth) in zip(study.calls[~site].T, found("effect", "sd", "firth")):
        expected = logistic(np.c_[np.ones(len(calls)), calls], study.cases[~site])[:2]
        assert firth or (effect, error) == pytest.approx(expected, rel=1e-5)


def test_p_values_do_not_underflow():
    data = simulate("sim", individuals=4000, markers=30, qtl=1, heritability=0.9)
    winnow("scan", *data)
    best = max(rows("winnow-scan.markers.tsv"), key=lambda row: float(row["lod"]))
    statistic = float(best["statistic"])
    # The tail, as the integral of the density over its value at the statistic.
    further = statistic + np.linspace(0, 5, 200_001)
    logs = stats.t.logpdf(further, 3998)
    expected = (logs[0] + np.log(2 * np.trapz(np.exp(logs - logs[0]), further))) / np.log(10)
    assert expected < -1500
    assert float(Decimal(best["p"]).log10()) == pytest.approx(expected, rel=1e-8)
    assert float(best["neg_log10_p"]) == pytest.approx(-expected, rel=1e-8)


@pytest.mark.parametrize("kind", ["linear", "logistic"])
def test_null_p_values_are_uniform(kind):
    rng = np.random.default_rng(3)
    calls = rng.binomial(2, 0.3, (600, 4000)).astype(float)
    data = write_plink("null", calls,
                       [["1", f"m{at}", "0", str(at), "A", "G"] for at in range(4000)])
    values = rng.normal(size=600)
    write_columns("null.csv", y=values if kind == "linear" else (values > 0.3) * 1)
    winnow("scan", *data, "--pheno", "null.csv")
    assert stats.kstest(column("winnow-scan.markers.tsv", "p"), "uniform").pvalue > 0.001


def test_many_traits_in_slices_are_as_each_alone():
    data = simulate("sim", individuals=3001, markers=5003, traits=3, missing_rate=0.01)
    values = np.loadtxt("sim.pheno.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3))
    write_columns("traits.csv", a=values[:, 0], b=values[:, 1], c=(values[:, 2] > 0) * 1,
                  d=["NA", *values[1:, 0]])
    data = [*data[:2], "--pheno", "traits.csv"]
    winnow("scan", *data, "--trait", "all", "--threads", 1, "--out", "all")
    for trait in "bd":
        winnow("scan", *data, "--trait", trait)
        together = [row for row in rows("all.markers.tsv") if row["trait"] == trait]
        assert together == rows("winnow-scan.markers.tsv")
    last = np.nan_to_num(read_calls("sim")[:, -1] - np.nanmean(read_calls("sim")[:, -1]))
    effect = least_squares(np.c_[np.ones(3001), last], values[:, 0])[0][1]
    assert stored("all", "markers/effect")[5002] == pytest.approx(effect, rel=1e-10)
    winnow("fit", *data, "--trait", "a", "--model", "lasso", "--lambda", 1)
    assert stored("all", "inputs/checksum")[0] == stored("winnow", "inputs/checksum")[0]


@pytest.mark.parametrize("weighted", [False, True])
def test_the_mixed_scan_maximises_each_restricted_likelihood(weighted):
    study = Study(individuals=120, markers=300, qtl=60, heritability=0.7)
    winnow("scan", *study.words(), "--kinship", *(["--weights", "w"] if weighted else []))
    noise = np.diag(1 / study.weights if weighted else np.ones(120))
    for marker in range(0, 300, 23):
        others = study.x[:, np.arange(300) // 100 != marker // 100]
        columns = np.c_[study.fixed, study.x[:, marker]]

        def fit(log_ratio):
            root = np.linalg.cholesky(noise + np.exp(log_ratio) * others @ others.T)
            whitened = np.linalg.solve(root, columns)
            effects, errors, squares = least_squares(whitened, np.linalg.solve(root, study.y))
            return (2 * np.log(np.diag(root)).sum() + np.linalg.slogdet(whitened.T @ whitened)[1]
                    + 117 * np.log(squares), effects[-1], errors[-1])
        best = optimize.minimize_scalar(lambda at: fit(at)[0], bounds=(-14, 2), method="bounded",
                                        options={"xatol": 1e-9}).x
        assert found("effect", "sd")[marker] == pytest.approx(fit(best)[1:], rel=1e-4, abs=1e-5)


@needs_real_data
def test_gemma():
    calls = read_calls(DATA / "mice/mice")[:500]
    bim = [line.split() for line in (DATA / "mice/mice.bim").read_text().splitlines()]
    chosen = [at for at, words in enumerate(bim) if words[0] in "1234"
              and 0.02 < calls[:, at].mean() / 2 < 0.98]
    values = [float(row["BodyWeight"]) for row in rows(DATA / "mice/pheno.csv", ",")][:500]
    np.savetxt("y.txt", values)
    for name, is_in in [("all", lambda words: True), ("own", lambda words: words[0] == "1"),
                        ("others", lambda words: words[0] != "1")]:
        kept = [at for at in chosen if is_in(bim[at])]
        write_plink(name, calls[:, kept], [bim[at] for at in kept])
    for words in ["-bfile others -gk 1", "-bfile own -k output/result.cXX.txt -lmm 1"]:
        subprocess.run(["gemma", "-p", "y.txt", *words.split()], check=True, capture_output=True)
    winnow("scan", "--bfile", "all", "--pheno", write_columns("y.csv", y=values), "--kinship")
    theirs = np.c_[tuple(
        column("output/result.assoc.txt", name) for name in ["beta", "se", "p_wald"])]
    assert len(theirs) > 800
    assert found("effect", "sd", "p")[:len(theirs)] == pytest.approx(theirs, rel=1e-4, abs=1e-6)


def test_refusals():
    study = Study(markers=20)
    assert "--epistasis" in refusal("scan", *study.words(), "--kinship", "--epistasis")
    assert "more than two" in refusal("scan", *study.words(), "--family", "binomial")
    assert "--weights" in refusal("scan", *study.words(s=study.cases), "--family", "binomial",
                                  "--weights", "w")
    tall = simulate("tall", individuals=10_001, markers=5, qtl=1)
    assert "at most 10,000" in refusal("scan", *tall, "--kinship")
    winnow("fit", *study.words(), "--model", "ols", "--out", "fitted")
    assert "winnow fit" in refusal("scan", *study.words(), "--out", "fitted")


@pytest.mark.parametrize("options", [[], ["--permutations", 99, "--assume-unrelated"]])
def test_peaks_are_each_chromosome_s_best_marker_and_its_support_interval(small, options):
    printed = winnow("scan", *small, *options, "--out", "scan").stdout
    peaks = rows("scan.peaks.tsv")
    assert len(peaks) == 3 and np.all(np.diff(column("scan.peaks.tsv", "lod")) < 0)
    for peak in peaks:
        own = [row for row in rows("scan.markers.tsv") if row["chr"] == peak["chr"]]
        lods = np.array([float(row["lod"].replace("NA", "0")) for row in own])
        best, near = own[lods.argmax()], np.flatnonzero(lods >= lods.max() - 1.5)
        assert (peak["marker"], peak["start"], peak["end"]) == (
            best["marker"], own[max(near[0] - 1, 0)]["pos"],
            own[min(near[-1] + 1, len(own) - 1)]["pos"])
        passes = best["significant"] == "1" if options else float(best["p_bonferroni"]) <= 0.05
        assert (peak["selected"] == "1") == passes == (f"{peak['marker']} " in printed)


def test_the_minor_allele_of_lines_written_0_and_1_is_the_rarer_value():
    calls = np.arange(100)[:, None] < [3, 8, 50, 92, 97]
    winnow("scan", "--geno", write_geno("lines.csv", calls * 1.0), "--maf", 0.05, "--out", "scan",
           "--pheno", write_columns("y.csv", y=np.random.default_rng(1).normal(size=100)))
    assert list(np.isfinite(column("scan.markers.tsv", "lod"))) == [0, 1, 1, 1, 0]

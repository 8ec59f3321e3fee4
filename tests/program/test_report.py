"""The page, as a browser shows it, and the manual's ways to read a result."""
import json
import os
import re
import subprocess
import sys
from html import unescape
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from support import (column, parameter, read_calls, refusal, rows, simulate, simulated_studies,
                     stored, winnow, write_columns, write_geno)

BRIEF = ["--iterations", 200]
SVG = "{http://www.w3.org/2000/svg}"
# Hovers over the highest point, and presses the first figure's button.
VISIT = """<script>
const [point] = [...document.querySelector('svg').querySelectorAll('circle')].sort(
    (one, other) => one.cy.baseVal.value - other.cy.baseVal.value);
point.dispatchEvent(new PointerEvent('pointerover', {bubbles: true}));
let saved;
URL.createObjectURL = blob => (saved = blob, '#');
HTMLAnchorElement.prototype.click = () => {};
document.querySelector('button').click();
saved.text().then(svg => document.body.textContent = JSON.stringify({
    svg, tip: !tip.hidden && tip.textContent, text: document.body.innerText,
    injected: document.querySelectorAll('img, i').length,
    overflow: document.documentElement.scrollWidth - innerWidth}));
</script>"""


def visit(path):
    Path("visited.html").write_text(Path(path).read_text() + VISIT)
    done = subprocess.run([
        "chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
        "--disable-background-networking", "--disable-component-update", "--disable-sync",
        *["--no-sandbox"] * (os.geteuid() == 0), "--user-data-dir=profile",
        "--virtual-time-budget=5000", "--dump-dom", Path("visited.html").absolute().as_uri()],
        capture_output=True, text=True, check=True, timeout=120)
    return json.loads(unescape(re.search("<body>(.*)</body>", done.stdout, re.S)[1]))


def figures(path):
    return [ElementTree.fromstring(text)
            for text in re.findall("<svg.*?</svg>", Path(path).read_text(), re.S)]


def test_a_browser_names_a_point_saves_a_figure_and_runs_no_name():
    rng = np.random.default_rng(1)
    calls = rng.binomial(2, 0.4, (200, 30))
    name = "=<img src=x onerror=alert(1)>&amp;</svg>"
    write_geno("geno.csv", calls, [name, *(f"m{at}" for at in range(29))])
    write_columns("y.csv", **{"</title><i>y": calls[:, 0] + rng.normal(size=200)})
    winnow("fit", "--geno", "geno.csv", "--pheno", "y.csv")
    seen = visit("winnow.html")
    assert seen["tip"] == f"{name}: 1" and seen["injected"] == 0 and seen["overflow"] <= 0
    assert "</title><i>y. 1 region and 1 marker are selected" in seen["text"]
    assert f"The QTL lies near {name}" in seen["text"] and "Converged: R-hat" in seen["text"]
    assert "Methods\n\nWe analysed </title><i>y in 200 individuals" in seen["text"]
    assert len(list(ElementTree.fromstring(seen["svg"]).iter(f"{SVG}circle"))) == 30
    assert rows("winnow.markers.tsv")[0]["marker"] == f"'{name}"


def one(**options):
    return simulate("sim", individuals=200, markers=150, qtl=2, **options)


def curves():
    return [*one(visits=5), "--time", "time"]


PERMUTED = ["--permutations", 30, "--assume-unrelated"]
KINDS = {
    "gibbs": (lambda: ["fit", *one(), *BRIEF], "Posterior inclusion|heritability|PIP in chain 2|"
              "Observed against Predicted|4 chains of 160 Gibbs|Not converged"),
    "vb": (lambda: ["fit", *one(), "--method", "vb", *PERMUTED],
           "Lower bound|Permutations against"),
    "ridge": (lambda: ["fit", *one(), "--model", "bayes-ridge", *BRIEF], "Effect per allele"),
    "lasso": (lambda: ["fit", *one(pairs=1), "--model", "lasso", "--epistasis", "--screen", 20],
              "Effect per SD|cross-validated loss against|strongest pairs"),
    "stepwise": (lambda: ["fit", *one(), "--model", "stepwise", "--tune", "bic"],
                 "BIC against Step"),
    "scan": (lambda: ["scan", *one(cases=0.4)], "Bonferroni, 5%|Expected|logistic regression"),
    "scan of curves": (lambda: ["scan", *curves(), *PERMUTED], "Test of both|permutations, 5%"),
    "mixed": (lambda: ["fit", *curves(), *BRIEF], "term: slope|random intercept and slope"),
    "curves": (lambda: ["fit", *curves(), "--model", "varying-coefficient"], "against Time"),
    "traits": (lambda: ["fit", *one(traits=3, group_size=5), "--trait", "all", "--joint",
                        "--groups", "sim.groups.csv", "--model", "group-lasso"],
               "Across traits|leading groups"),
    "studies": (lambda: ["fit", *simulated_studies(2, individuals=400, markers=60, qtl=2),
                         "--model", "lasso"], "Across studies|Log odds per allele"),
    "cv": (lambda: ["cv", *one(), "--model", "ridge,lasso", "--folds", 3],
           "least of 2|over 3 folds"),
    "select": (lambda: ["select", *one(), "--by", "stability"], "Selection frequency|cutoff"),
    "trend": (lambda: ["trend", *curves()[2:]], "trait1 against time|restricted maximum"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_has_its_figures_and_is_drawn_again_from_the_result_alone(kind):
    words, expected = KINDS[kind]
    winnow(*words(), "--out", "winnow")
    page = Path("winnow.html").read_text()
    assert [part for part in expected.split("|") if part not in page] == []
    assert figures("winnow.html") and not re.search(r"\b(nan|inf)\b|src=|href=", page)
    summary = winnow("report", "winnow.h5", "--out", "again").stdout
    assert Path("again.html").read_text() == page
    assert unescape(re.search("</b> (.*)</p>", page)[1]) in summary


def test_points_and_the_threshold_stand_where_the_table_puts_them(small):
    winnow("scan", *small, "--maf", 0.2, "--out", "winnow")
    table = {row["marker"]: row for row in rows("winnow.markers.tsv")}
    manhattan = figures("winnow.html")[0]
    drawn = [(table[point[0].text.split(":")[0]], float(point.get("cx")), float(point.get("cy")))
             for point in manhattan.iter(f"{SVG}circle")]
    heights = [float(row["neg_log10_p"]) for row, *_ in drawn]
    assert max(heights) == np.nanmax(column("winnow.markers.tsv", "neg_log10_p"))
    line = np.polynomial.Polynomial.fit(heights, [y for *_, y in drawn], 1)
    assert line(np.array(heights)) == pytest.approx([y for *_, y in drawn], abs=0.06)
    drawn.sort(key=lambda one: (int(one[0]["chr"]), int(one[0]["pos"])))
    assert np.diff([x for _, x, _ in drawn]).min() >= 0
    rule, = [path for path in manhattan.iter(f"{SVG}path") if path.get("stroke-dasharray")]
    assert float(re.split("[ H]", rule.get("d"))[1]) == pytest.approx(
        line(-np.log10(column("winnow.significance.tsv", "threshold")[0])), abs=0.1)


def test_a_tracked_path_passes_through_the_chosen_effects(small):
    winnow("fit", *small[:4], "--model", "lasso", "--tune", "bic", "--screen", 100)
    chosen = np.isclose(stored("winnow", "path_effects/lambda"), parameter("winnow", "lambda"))
    markers = [int(name[3:]) - 1 for name in stored("winnow", "path_effects/marker")[chosen]]
    assert markers and stored("winnow", "path_effects/effect")[chosen] == pytest.approx(
        (stored("winnow", "markers/effect") * np.nanstd(read_calls("sim"), axis=0))[markers],
        rel=0.02, abs=1e-3)


def test_many_traits_and_markers_keep_the_page_small():
    winnow("scan", *simulate("sim", individuals=60, markers=30_000, traits=14), "--trait", "all")
    assert Path("winnow-scan.html").stat().st_size < 5e6
    assert "of the result's 14 traits" in Path("winnow-scan.html").read_text()
    winnow("report", "winnow-scan", "--trait", "trait14")
    assert "<h2>trait14</h2>" in Path("winnow-scan.html").read_text()
    assert "did you mean 'trait1'" in refusal("report", "winnow-scan.h5", "--trait", "trat1")
    Path("cut.h5").write_bytes(Path("winnow-scan.h5").read_bytes()[:-5000])
    assert "damaged" in refusal("report", "cut.h5")


@pytest.mark.parametrize("library", ["h5py", "arviz", "hdf5r"])
def test_the_manual_s_examples_read_a_result(small, library):
    if library == "arviz" and not find_spec(library):
        pytest.skip("Debian has no ArviZ")
    winnow("fit", *small, *BRIEF, "--out", "hdl")
    manual = (Path(__file__).parents[2] / "docs" / "results.md").read_text()
    code, = [block for block in re.findall("```[a-z]+\n(.*?)```", manual, re.S) if library in block]
    launcher = ["Rscript", "-e"] if library == "hdf5r" else [sys.executable, "-c"]
    printed = subprocess.run([*launcher, code], capture_output=True, text=True, check=True).stdout
    numbers = np.array(re.findall(r"0\.\d+", printed), float)
    assert np.abs(numbers - parameter("hdl", "heritability")).min() < 0.006


@pytest.mark.parametrize("verb", "fit scan select predict cv trend report simulate".split())
def test_help_opens_with_an_example(verb):
    assert winnow(verb, "--help").stdout.split()[:2] == ["winnow", verb]

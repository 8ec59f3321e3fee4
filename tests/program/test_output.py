"""What a run leaves behind, and what it shows."""
import os
import pty
import subprocess

import h5py
import numpy as np
import pytest
import xarray

from support import (TABLES, column, command, parameter, read_calls, rows, simulate, winnow,
                     write_geno)


def test_the_result_file_holds_the_tables_and_its_provenance(small):
    winnow("fit", *small, "--seed", 7)
    with h5py.File("winnow.h5") as file:
        assert (file.attrs["format"], file.attrs["format_version"]) == ("winnow-result", 1)
        assert (file.attrs["seed"], file.attrs["converged"]) == (7, 1)
        assert file.attrs["command"].endswith("--seed 7")
        assert list(file["inputs/role"].asstr()) == ["bed", "bim", "fam", "pheno", "covar"]
        for table in TABLES:
            text = rows(f"winnow.{table}.tsv")
            for name in text[0]:
                stored = file[table][name]
                if stored.dtype.kind in "fi":
                    assert stored[:] == pytest.approx(column(f"winnow.{table}.tsv", name),
                                                      rel=1e-8, nan_ok=True)
                else:
                    assert [cell or "NA" for cell in stored.asstr()] == [row[name] for row in text]


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_every_group_opens_as_netcdf_as_arviz_needs(engine):
    data = simulate("sim", individuals=200, markers=300, traits=2, covariates=2)
    winnow("fit", *data, "--trait", "all", "--chains", 3, "--iterations", 500, "--burn-in", 100)
    with h5py.File("winnow.h5") as file:
        names = list(file)
    groups = {name: xarray.load_dataset("winnow.h5", group=name, engine=engine) for name in names}
    draws = groups["posterior"]
    assert dict(draws.covariate_effect.sizes) == {
        "chain": 3, "draw": 400, "trait": 2, "covariate": 2}
    first = draws.sel(trait="trait1")
    assert float(first.heritability.mean()) == pytest.approx(parameter("winnow", "heritability"))
    assert float(first.covariate_effect.sel(covariate="covariate2").mean()) == pytest.approx(
        parameter("winnow", "covariate2"))


def test_the_result_file_stops_growing_with_the_draws():
    data = simulate("sim", individuals=50, markers=40, qtl=2)
    winnow("fit", *data, "--chains", 1, "--iterations", 400000)
    with h5py.File("winnow.h5") as file:
        assert 10000 <= file["posterior/heritability"].shape[1] <= 20000


def test_a_fit_leaves_no_table_of_an_earlier_one(small):
    winnow("fit", *small, "--iterations", 50)
    winnow("fit", *small, "--model", "bayes-ridge", "--method", "vb")
    assert not os.path.exists("winnow.regions.tsv") and os.path.exists("winnow.lower_bound.tsv")


def test_regions_cover_the_markers_and_respect_their_pips(small):
    winnow("fit", *small, "--iterations", 500, "--fdr", 0.2)
    sizes = column("winnow.regions.tsv", "n_markers").astype(int)
    pips = column("winnow.regions.tsv", "pip")
    assert sizes.sum() == 1237
    for pip, members in zip(pips, np.split(column("winnow.markers.tsv", "pip"), sizes.cumsum())):
        assert members.max() - 1e-8 <= pip <= min(1, members.sum()) + 1e-8
    ordered = np.sort(pips)[::-1]
    count = int(column("winnow.regions.tsv", "selected").sum())
    assert 1 - ordered[:count].mean() <= 0.2 < 1 - ordered[:count + 1].mean()


def test_a_run_too_short_says_that_it_did_not_converge(small):
    assert "did not converge" in winnow("fit", *small, "--iterations", 40).stdout
    assert "did not converge" in open("winnow.log").read()
    with h5py.File("winnow.h5") as file:
        assert file.attrs["converged"] == 0


def test_names_stay_text_in_a_spreadsheet(small):
    write_geno("geno.csv", read_calls("sim")[:, :4], ["=1+1", 'say "a"', "tab\there", "-5"])
    winnow("fit", "--geno", "geno.csv", *small[2:], "--iterations", 20)
    assert [row["marker"] for row in rows("winnow.markers.tsv")] == [
        "'=1+1", 'say "a"', "tab\there", "-5"]


def test_a_second_run_on_the_same_prefix_is_refused(small):
    first = subprocess.Popen(command("fit", *small, "--iterations", 10**8), text=True,
                             stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    assert any("individuals used" in line for line in first.stdout)
    assert "another run" in winnow("fit", *small, status=2).stderr
    assert os.path.exists("winnow.h5.partial")
    first.terminate()
    assert first.wait(timeout=60) == 75


def test_simulate_overwrites_only_its_own_files(small):
    simulate("sim", markers=20)
    os.remove("sim.truth.tsv")
    assert "not simulated" in winnow("simulate", "--out", "sim", status=2).stderr


def test_progress_is_a_bar_on_a_terminal_and_absent_from_the_log(small):
    ours, theirs = pty.openpty()
    process = subprocess.Popen(command("fit", *small, "--iterations", 10**8), stderr=theirs,
                               stdout=subprocess.DEVNULL)
    shown = os.read(ours, 200)
    process.terminate()
    assert process.wait(timeout=60) == 75
    assert shown.startswith(b"\r[") and b" left" in shown
    assert " left" not in open("winnow.log").read()


def test_progress_is_plain_lines_elsewhere(small):
    process = subprocess.Popen(command("fit", *small, "--iterations", 10**8), text=True,
                               stderr=subprocess.PIPE, stdout=subprocess.DEVNULL)
    line = process.stderr.readline()
    process.terminate()
    assert process.wait(timeout=60) == 75
    assert line.endswith(" left\n") and "\x1b" not in line

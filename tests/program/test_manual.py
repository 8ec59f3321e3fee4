"""Every command of the manual runs, on small files with the names that it uses."""
import os
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

from support import (MPIRUN, ROOT, WINNOW, launch, read_calls, rows, simulate, winnow,
                     write_columns, write_geno, write_table)

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
INPUT = "--bfile mice --pheno pheno.csv --trait HDL"
# CI runs the scripts, test_slurm.py and test_package.py their like; conda takes too long.
ELSEWHERE = ("scripts/", "sbatch", "sudo", "cpack", "cmake", "micromamba")


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", page.read_text(), re.S)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [line for line in lines if not line.startswith(ELSEWHERE)]


def write_examples():
    rng = np.random.default_rng(1)
    simulate("mice", individuals=300, markers=60, chromosomes=3, qtl=2, group_size=5)
    Path("mice.groups.csv").rename("genes.csv")
    calls = read_calls("mice")
    traits = (calls - calls.mean(axis=0))[:, [7, 33]].sum(axis=1) + rng.normal(size=(3, 300))
    write_columns("pheno.csv", HDL=traits[0], BMI=traits[1], BodyWeight=traits[2],
                  albino=(traits[0] > 0) * 1, family=np.arange(300) % 5)
    write_columns("covar.csv", sex=rng.choice(["F", "M"], 300))
    for ending in ["bed", "bim", "fam"]:
        shutil.copy(f"mice.{ending}", f"candidates.{ending}")
    winnow("fit", *INPUT.split(), "--iterations", 50, "--out", "hdl")

    cross = np.cumsum(rng.random((120, 30)) < np.tile([0.5, *[0.1] * 9], 3), axis=1) % 2
    write_geno("cross.csv", cross)
    write_table("map.csv", ["marker", "chr", "pos"],
                [[f"snp{at + 1}", at // 10 + 1, at % 10 * 10] for at in range(30)])
    noise = rng.normal(size=(7, 120))
    write_columns("plants.csv", **{"yield": cross[:, 4] + noise[0]}, height=cross[:, 4] + noise[1])
    write_columns("visits.csv", **{f"day{day}": day * cross[:, 4] + noise[day] + noise[0]
                                   for day in range(1, 7)})
    write_table("bone.csv", ["id", "age", "sex", "spnbmd"],
                [[at // 3, 10 + at % 3 + at // 3 % 9, "FM"[at // 3 % 2], rng.normal()]
                 for at in range(150)])

    simulate("two", individuals=400, markers=60, qtl=2, studies=2, covariates=1)
    for number, name in enumerate(["breast", "thyroid"], 1):
        for ending, new in [(".pheno.csv", ".csv"), (".covar.csv", "_pcs.csv"),
                            *((ending, ending) for ending in [".bed", ".bim", ".fam"])]:
            Path(f"two.study{number}{ending}").rename(name + new)


@pytest.mark.parametrize("page", filter(commands, PAGES), ids=lambda page: page.stem)
def test_a_page_s_commands_run(page, monkeypatch):
    write_examples()
    Path("build").symlink_to(Path(WINNOW).parent)
    monkeypatch.setenv("PATH", f"{Path(WINNOW).parent}:{os.environ['PATH']}")
    printed = "".join(
        launch(["bash", "-c", line.replace("...", INPUT).replace("mpirun", shlex.join(MPIRUN))]
               ).stdout for line in commands(page))
    assert "not converged" not in printed
    if page.stem == "tutorial":
        found = {row["chr"] for row in rows("fit.regions.tsv") if row["selected"] == "1"}
        assert len(found) >= 2 and found <= {row["chr"] for row in rows("sim.truth.tsv")}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_s_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall("^#+ (.*)", target.read_text(), re.M)], f"{path}#{anchor}"

"""Runs the program as users do, and reads and writes its files."""
import csv
import os
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

WINNOW = os.environ["WINNOW"]
os.environ.update(OMP_WAIT_POLICY="passive", OMPI_MCA_mpi_yield_when_idle="1")  # tests share cores
ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / "shared" / "data"
IS_LONG = "WINNOW_LONG_TESTS" in os.environ
IS_SANITIZED = "ASAN_OPTIONS" in os.environ
long_study = pytest.mark.skipif(not IS_LONG, reason="run scripts/test --long")
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can set this up")
needs_real_data = pytest.mark.skipif(not DATA.is_dir(), reason="no ../shared/data")

MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none",
          "--mca", "pml", "ob1", "--mca", "btl", "self,vader",
          "--mca", "odls_base_sigkill_timeout", "0"]
TABLES = ["markers", "regions", "parameters", "terms", "predictions"]
SHRINKAGE = ["bayes-ridge", "bayes-lasso", "extended-lasso", "adaptive-shrinkage"]
VARIATIONAL = ["spike-slab", *SHRINKAGE]


def mostly_long(cases, stride=3):
    """One case in every stride is quick."""
    return [pytest.param(case, marks=[long_study] if at % stride else [])
            for at, case in enumerate(cases)]


def command(*arguments, ranks=1):
    launcher = [*MPIRUN, "-np", str(ranks)] if ranks > 1 else []
    return [*launcher, WINNOW, *map(str, arguments)]


def launch(words, status=0):
    done = subprocess.run(words, capture_output=True, text=True,
                          timeout=3000 if IS_SANITIZED else 300)
    assert status in [None, done.returncode], done.stdout + done.stderr
    return done


def winnow(*arguments, ranks=1, status=0):
    return launch(command(*arguments, ranks=ranks), status)


def start(arguments, ranks=1, verb="fit"):
    return subprocess.Popen(command(verb, *arguments, ranks=ranks), stdout=subprocess.DEVNULL,
                            stderr=subprocess.DEVNULL, start_new_session=True)


def wait_for(path, process):
    while not os.path.exists(path):
        assert process.poll() is None, "the run ended before it could be interrupted"
        time.sleep(0.002)


def simulate(prefix, **options):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    winnow("simulate", "--out", prefix, *flags)
    covar = ["--covar", f"{prefix}.covar.csv"] if options.get("covariates") else []
    return ["--bfile", prefix, "--pheno", f"{prefix}.pheno.csv", *covar]


def simulated_studies(count, **options):
    simulate("sim", studies=count, **options)
    kinds = ["", ".pheno.csv", *([".covar.csv"] if options.get("covariates") else [])]
    return [
        word for number in range(1, count + 1) for word in
        ["--study", ",".join([f"study{number}", *(f"sim.study{number}{kind}" for kind in kinds)])]
    ]


def table_bytes(prefix):
    tables = [path.read_bytes() for path in sorted(Path().glob(f"{prefix}.*.tsv"))]
    assert tables
    return tables


def the_one_error(done):
    error, = [line for line in done.stderr.splitlines() if line.startswith("winnow: error")]
    assert "sweep" not in done.stdout
    return error


def rows(path, delimiter="\t"):
    with open(path, newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def column(path, name):
    return np.array([float(row[name].replace("NA", "nan")) for row in rows(path)])


def parameter(prefix, name, statistic="mean"):
    found = [row for row in rows(f"{prefix}.parameters.tsv") if row["parameter"] == name]
    return float(found[0][statistic])


def write_table(path, header, body, delimiter=","):
    with open(path, "w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([header, *body])
    return path


def read_calls(prefix):
    """Individuals by markers, counting the first allele, with NaN for missing."""
    individuals = len(Path(f"{prefix}.fam").read_text().splitlines())
    packed = np.fromfile(f"{prefix}.bed", np.uint8)[3:].reshape(-1, (individuals + 3) // 4)
    codes = (packed[:, :, None] >> np.arange(0, 8, 2)) & 3
    return np.array([2, np.nan, 1, 0])[codes.reshape(len(packed), -1)[:, :individuals]].T


def read_trait(prefix):
    return np.loadtxt(f"{prefix}.pheno.csv", delimiter=",", skiprows=1, usecols=1)


def write_plink(prefix, calls, bim):
    """`bim` has a list of six words for each marker."""
    padded = np.full((calls.shape[1], (len(calls) + 3) // 4 * 4), 2.0)
    padded[:, :len(calls)] = calls.T
    codes = np.array([3, 2, 0, 1])[np.nan_to_num(padded, nan=3).astype(int)]
    packed = (codes.reshape(-1, 4) << np.arange(0, 8, 2)).sum(axis=1).astype(np.uint8)
    Path(f"{prefix}.bed").write_bytes(b"\x6c\x1b\x01" + packed.tobytes())
    Path(f"{prefix}.bim").write_text("".join(" ".join(words) + "\n" for words in bim))
    Path(f"{prefix}.fam").write_text("".join(
        f"ind{index + 1} ind{index + 1} 0 0 0 -9\n" for index in range(len(calls))))
    return ["--bfile", prefix]


def write_geno(path, calls, names=None):
    names = names or [f"snp{index + 1}" for index in range(calls.shape[1])]
    body = [[f"ind{index + 1}", *("NA" if np.isnan(call) else f"{call:g}" for call in row)]
            for index, row in enumerate(calls)]
    return write_table(path, ["id", *names], body)


def write_columns(path, **columns):
    body = [[f"ind{index + 1}", *row] for index, row in enumerate(zip(*columns.values()))]
    return write_table(path, ["id", *columns], body)


def centred(calls):
    return np.nan_to_num(calls - np.nanmean(calls, axis=0))


def residuals(values, fixed, weights=None):
    """Of a weighted regression on the columns of `fixed`."""
    roots = np.ones(len(fixed)) if weights is None else np.sqrt(weights)
    return values - fixed @ np.linalg.lstsq((roots * fixed.T).T, (roots * values.T).T, None)[0]


def least_squares(columns, values, weights=None):
    """Effects, standard errors and the residual sum of squares."""
    roots = np.ones(len(values)) if weights is None else np.sqrt(weights)
    basis, triangle = np.linalg.qr(roots[:, None] * columns)
    effects = np.linalg.solve(triangle, basis.T @ (roots * values))
    squares = np.sum((roots * (values - columns @ effects)) ** 2)
    variances = np.sum(np.linalg.inv(triangle) ** 2, axis=1)
    return effects, np.sqrt(squares / (len(values) - len(effects)) * variances), squares


def stored(prefix, name):
    """A column of the HDF5 file, at full precision."""
    with h5py.File(f"{prefix}.h5") as file:
        return file[name][:]


class Study:
    """Simulated files and their numbers. The covariate is tied to the genotypes."""

    def __init__(self, individuals=211, markers=150, missing_rate=0.02, **options):
        self.rng = np.random.default_rng(individuals + markers)
        self.genotypes = simulate("sim", individuals=individuals, markers=markers, chromosomes=3,
                                  missing_rate=missing_rate, **{"qtl": 4, **options})[:2]
        self.calls = read_calls("sim")
        self.x = centred(self.calls)
        covariate = self.x[:, 1] + self.rng.normal(5, 1, individuals)
        self.fixed = np.c_[np.ones(individuals), covariate]
        self.y = 3 * read_trait("sim") + 0.5 * covariate
        self.cases = (self.y + self.rng.normal(size=individuals) > np.quantile(self.y, 0.7)) * 1
        self.weights = self.rng.uniform(0.2, 3, individuals)

    def words(self, **traits):
        traits = traits or {"y": self.y}
        write_columns("pheno.csv", **traits, c=self.fixed[:, 1], w=self.weights)
        return [*self.genotypes, "--pheno", "pheno.csv", "--trait", ",".join(traits),
                "--covar-name", "c"]

    def as_dosages(self):
        self.calls = np.round(self.calls * 0.9 + self.rng.uniform(0, 0.2, self.calls.shape), 3)
        self.x = centred(self.calls)
        self.genotypes = ["--geno", write_geno("dosages.csv", self.calls)]


def real_data(name):
    folder = DATA / name
    if (folder / "geno.csv").exists():
        return ["--geno", folder / "geno.csv", "--pheno", folder / "pheno.csv"]
    return ["--bfile", folder / name, "--pheno", folder / "pheno.csv"]


def reference(name, table):
    return rows(DATA / name / "reference" / f"{table}.csv", ",")


def refusal(*arguments, ranks=1):
    return the_one_error(winnow(*arguments, ranks=ranks, status=2))

"""The data of the breadth benchmark: four shapes, and five ways of being harder."""
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from harness import Data, run, simulate

DESIGNS: dict[str, list[object]] = {
    "trait": [], "binary": ["--cases", 0.4], "visits": ["--visits", 8],
    "joint": ["--traits", 3, "--shared-qtl", "--correlation", 0.4], "studies": ["--studies", 2]}


@dataclass(frozen=True)
class Case:
    name: str
    individuals: int = 2000
    markers: int = 10_000
    qtl: int = 20
    missing_rate: float = 0
    covariates: int = 0
    traits: int = 1
    has_dosages: bool = False

    def at_most(self, genotypes: float) -> "Case":
        """With fewer markers if need be, and complete hard calls for one trait."""
        markers = min(self.markers, int(genotypes / self.individuals))
        return Case("clean", self.individuals, markers, min(self.qtl, markers))


CASES = [Case("150x200", 150, 200, qtl=4), Case("600x1300", 600, 1300, qtl=10),
         Case("2000x500000", 2000, 500_000), Case("50000x5000", 50_000, 5000),
         Case("dosages", has_dosages=True), Case("missing", missing_rate=0.1),
         Case("covariates", covariates=50), Case("traits", traits=100),
         Case("polygenic", qtl=3000)]


def as_dosages(prefix: Path) -> Path:
    """A VCF whose calls are blurred by up to 0.2."""
    import numpy  # installed by then

    run("plink2", "--bfile", prefix, "--export", "vcf", "id-paste=iid", "--out", "calls")
    cells = numpy.array([f"\t{value / 100:.2f}" for value in range(201)], "S5")
    generator = numpy.random.default_rng(1)
    path = Path(f"{prefix}.vcf")
    with open("calls.vcf", "rb") as calls, open(path, "wb") as dosages:
        for line in calls:
            if line.startswith(b"#"):
                dosages.write(line.replace(b"ID=GT,Number=1,Type=String",
                                           b"ID=DS,Number=A,Type=Float"))
                continue
            site, text = line.split(b"\tGT\t")
            digits = numpy.frombuffer(text, numpy.uint8) == ord("1")
            values = 90 * (digits[0::4].astype(int) + digits[2::4])
            values += generator.integers(21, size=len(values))
            dosages.write(site + b"\tDS" + cells[values].tobytes() + b"\n")
    return path


@cache
def data_of(case: Case, design: str = "trait") -> Data:
    prefix = f"{case.name}-{case.individuals}-{case.markers}-{case.qtl}-{design}"
    traits = ["--traits", case.traits] if design in ["trait", "binary"] else []
    data = simulate(prefix, case.individuals, case.markers, 0, *DESIGNS[design], *traits,
                    "--missing-rate", case.missing_rate, "--covariates", case.covariates,
                    "--group-size", 10, "--qtl-per-group", 2 if case.qtl < 100 else 10,
                    qtl=case.qtl)
    data = replace(data, trait="all" if case.traits > 1 or design == "joint" else data.trait,
                   options=["--covar", f"{prefix}.covar.csv"] if case.covariates else [])
    has_dosages = case.has_dosages and design != "studies"
    return replace(data, genotypes=as_dosages(data.genotypes)) if has_dosages else data


def input_words(case: Case, design: str) -> list[object]:
    data = data_of(case, design)
    if design != "studies":
        more = {"joint": ["--joint"], "visits": ["--time", "time"]}
        return [*data.words(), *more.get(design, [])]
    endings = ["", ".pheno.csv", *([".covar.csv"] if case.covariates else [])]
    return [f"--study={at}," + ",".join(f"{data.genotypes}.study{at}{end}" for end in endings)
            for at in [1, 2]]


def groups_of(case: Case, design: str) -> Path:
    return Path(data_of(case, design).pheno.name.replace("pheno", "groups"))

"""Reading text genotypes, drawing the report, and foreseeing the peak memory."""
import re
from pathlib import Path

from harness import WINNOW, Data, medians, peak_megabytes, report, run, seconds_of, simulate

JOBS = ["scan", "scan --permutations 100 --assume-unrelated", "fit --iterations 300",
        "fit --method vb --iterations 30", "fit --model bayes-r --iterations 40",
        "fit --model bayes-lasso --iterations 40", "fit --model lasso",
        "cv --folds 3 --iterations 100", "select --by stability --replicates 4 --assume-unrelated"]


def loading(large: Data) -> None:
    """A dry run converts the whole file, as plink2's import does."""
    export = ["plink2", "--bfile", large.genotypes, "--out", "text", "--export"]
    for form in [["vcf"], ["vcf", "bgz"], ["A"], ["ped"]]:
        run(*export, *form, *(["id-paste=iid"] if "vcf" in form else []))

    def plink(name: str) -> float:
        return seconds_of("plink2", "--vcf", name, "--threads", 1, "--make-pgen", "--out", "made")

    for name in ["text.vcf", "text.vcf.gz", "text.raw", "text.ped"]:
        words = [WINNOW, "scan", "--geno", name, "--pheno", large.pheno, "--threads", 1]
        theirs, ours = medians(lambda: plink(name if "vcf" in name else "text.vcf"),
                               lambda: seconds_of(*words, "--dry-run"))
        report(f"loading {name[5:]}: plink2's import of the VCF, winnow; {large.name}", theirs,
               ours, " s", "1")
        words[1] = "fit"
        report("peak memory of a fit from it, from the bed",
               peak_megabytes(*words, "--iterations", 50),
               peak_megabytes(WINNOW, "fit", *large.words(), "--threads", 1, "--iterations", 50),
               " MB", "near 1")
    for path in Path().glob("text.*"):
        path.unlink()


def reports(mice: Data) -> None:
    wide = simulate("wide", 1000, 1_000_000, 0)
    jobs: list[tuple[str, Data, list[str]]] = [
        ("fit", mice, []), ("scan", wide, []), ("fit", wide, ["--iterations", "100"])]
    for verb, data, options in jobs:
        whole, drawing, starting = medians(
            lambda: seconds_of(WINNOW, verb, *data.words(), *options, "--out", verb),
            lambda: seconds_of(WINNOW, "report", f"{verb}.h5"),
            lambda: seconds_of(WINNOW, "--version"))
        size = Path(f"{verb}.html").stat().st_size / 1e6
        report(f"a report of {size:.2f} MB, its whole {verb}; {data.name}", drawing - starting,
               whole, " s", "at most 0.1")


def dry_runs() -> None:
    for shape in [(600, 1300), (2000, 200_000), (10_000, 50_000), (50_000, 5000)]:
        data = simulate("shape", *shape, 0, "--missing-rate", 0.01, qtl=30)
        ratios = []
        for job in JOBS:
            words = [WINNOW, *job.split(), *data.words(), "--out", job.split()[0]]
            said = re.findall("peak memory: ([0-9,]+)", run(*words, "--dry-run"))[0]
            ratios.append((float(said.replace(",", "")), peak_megabytes(*words, "--restart"), job))
        expected, found, job = max(ratios, key=lambda one: abs(one[0] / one[1] - 1))
        report(f"peak memory of the worst of {len(JOBS)} jobs: expected, found; {data.name}, "
               f"`{job}`", expected, found, " MB", "0.8 to 1.2")

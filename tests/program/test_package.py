"""The Debian package holds a program that runs elsewhere, its manual page and its completion."""
import shutil
from pathlib import Path

import pytest

from support import IS_SANITIZED, WINNOW, launch, table_bytes, winnow


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="no dpkg-dev")
def test_the_package(small):
    launch(["cpack", "--config", str(Path(WINNOW).parent / "CPackConfig.cmake"), "-B", "."])
    package, = map(str, Path().glob("winnow_*.deb"))
    assert "libhts" in launch(["dpkg-deb", "--field", package, "Depends"]).stdout
    launch(["dpkg-deb", "--extract", package, "."])
    assert IS_SANITIZED or "GLIBCXX" not in launch(["objdump", "-p", "usr/bin/winnow"]).stdout
    launch(["usr/bin/winnow", "fit", *small, "--iterations", "50", "--out", "installed"])
    winnow("fit", *small, "--iterations", 50)
    assert table_bytes("installed") == table_bytes("winnow")
    page = Path("usr/share/man/man1/winnow.1").read_text()
    assert ".SH winnow simulate" in page and r"\-\-sample\-shards" in page

    def completed(line):
        return launch(["bash", "-c", f"""source usr/share/bash-completion/completions/winnow
            COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _winnow usr/bin/winnow; echo "${{COMPREPLY[@]}}" """]).stdout.split()

    assert completed("winnow s") == ["scan", "select", "simulate"]
    assert completed("winnow fit --sample-") == ["--sample-shards"]
    assert completed("winnow fit --model bayes-r") == ["bayes-ridge", "bayes-r"]
    assert completed("winnow fit --pheno s") == []

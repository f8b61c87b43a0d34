import errno
import os
import subprocess
import sys
import uuid

import pytest

from chaosviewer.files import FileError, atomic_path

KERNELS = """
from chaosviewer.jit import kernel
from helpers import factor

@kernel
def scaled(x):
    return factor() * x

if __name__ == "__main__":
    print(scaled(2), sum(scaled.stats.cache_hits.values()))
"""
HELPERS = "from chaosviewer.jit import inlined\n\n@inlined\ndef factor():\n    return {}\n"


def test_the_kernel_cache_is_used_never_stale_and_never_fatal(tmp_path):
    source, cache = tmp_path / "source", tmp_path / "cache"
    source.mkdir()
    (source / "kernels.py").write_text(KERNELS)
    (source / "helpers.py").write_text(HELPERS.format(3))

    def result_and_hits():
        environment = os.environ | {"CHAOSVIEWER_CACHE": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output([sys.executable, source / "kernels.py"], env=environment, text=True).split()

    assert result_and_hits() == ["6", "0"]
    (file,) = cache.rglob("*.gz")
    whole = file.read_bytes()
    for damaged in (whole[:40], whole[:500] + bytes([whole[500] ^ 1]) + whole[501:]):
        file.write_bytes(damaged)
        assert result_and_hits() == ["6", "0"]
    assert result_and_hits() == ["6", "1"]
    (source / "helpers.py").write_text(HELPERS.format(5))
    assert result_and_hits() == ["10", "0"]


DECAYS = """
import sys
import chaosviewer as cv
from chaosviewer.dynamics.codegen.routine import routine_for

systems = [cv.parse_system(f'[equations]\\nx = "-{rate}*x"\\n[initial]\\nx = 1') for rate in sys.argv[1:]]
hits = [routine_for(system.model, is_alone=True).function.cache_hits for system in systems]
print(*hits, *(round(cv.lyapunov_spectrum(system).exponents[0]) for system in systems))
"""


def test_a_system_from_the_cache_is_not_confused_with_a_new_one():
    def hits_and_exponents(*rates):
        return subprocess.check_output([sys.executable, "-c", DECAYS, *rates], text=True).split()

    old, new = (f"{rate}.000{uuid.uuid4().int % 10**9}" for rate in (2, 3))  # in no earlier run's cache
    assert hits_and_exponents(old) == ["0", "-2"]
    assert hits_and_exponents(new, old) == ["0", "1", "-3", "-2"]


def test_a_full_disk_leaves_the_earlier_file_and_no_litter(tmp_path):
    target = tmp_path / "work.txt"
    target.write_text("earlier")
    with pytest.raises(FileError, match="No space left"), atomic_path(target, overwrite=True) as partial:
        partial.write_text("half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_file_that_appears_during_the_work_is_not_overwritten(tmp_path):
    target = tmp_path / "work.txt"
    with pytest.raises(FileError, match="already exists"), atomic_path(target) as partial:
        partial.write_text("mine")
        target.write_text("theirs")
    assert target.read_text() == "theirs"

import os
import shutil
import subprocess
import sys
from pathlib import Path

import dendrum

PROGRAM = """
import sys
from dendrum.caller import answer
from dendrum.runtime import progress
phases = set()
with progress.watch(lambda phase, fraction: phases.add(phase)):
    print(answer(), "compile" in phases)
assert ("numba.np.linalg" in sys.modules) == ("compile" in phases), "Only compiling needs all of Numba."
"""


def test_a_kernel_compiles_once_and_again_when_a_callee_changes(tmp_path):
    package = tmp_path / "dendrum"
    shutil.copytree(Path(dendrum.__file__).parent / "runtime", package / "runtime")
    (package / "__init__.py").touch()
    header = "from dendrum.runtime.kernels import inlined, kernel\n"
    (package / "caller.py").write_text(f"{header}from dendrum.callee import part\n@kernel\ndef answer(): return part()")

    def run(value):
        (package / "callee.py").write_text(f"{header}@inlined\ndef part(): return {value}")
        environment = os.environ | {"DENDRUM_KERNEL_CACHE": str(tmp_path / "cache")}
        return subprocess.check_output(
            [sys.executable, "-Bc", PROGRAM], cwd=tmp_path, env=environment, text=True
        ).split()

    assert run(1) == ["1", "True"]
    assert run(1) == ["1", "False"]
    assert run(2) == ["2", "True"]

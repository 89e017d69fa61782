"""The two decorators that turn Python into machine code, and the cache that keeps it between runs."""

import ast
import hashlib
import os
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import filelock
import numba
import platformdirs
from numba.core import caching
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from dendrum.runtime import progress

Function = TypeVar("Function", bound=Callable[..., Any])

_SOURCE_ROOT = Path(__file__).parents[2]
# Without Numba's runtime there are no reference counts, which cost more than a distance in the inner loops.
_OPTIONS = {"nopython": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile on the first call, keep the result on disk, and run without the GIL.

    A kernel cannot allocate or copy slices: its caller passes every array that it writes to.
    """
    compiled = numba.jit(**_OPTIONS, nogil=True)(function)
    compiled._cache = _Cache(function)
    return compiled


def inlined(function: Function) -> Function:
    """A piece of a kernel. It is compiled into its callers, and cannot be called from Python."""
    return numba.jit(**_OPTIONS, forceinline=True, no_cpython_wrapper=True)(function)


def cache_folder() -> Path:
    return Path(os.environ.get("DENDRUM_KERNEL_CACHE") or platformdirs.user_cache_path("dendrum") / "kernels")


def version_tag() -> str:
    """A hash of all that a compiled kernel depends on: our sources, Python, Numba and the processor."""
    digest = hashlib.sha256(
        repr((sys.version, numba.__version__, cpu_target.target_context.codegen().magic_tuple())).encode()
    )
    for source in sorted((_SOURCE_ROOT / "dendrum").rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


@cache
def _imported_files(source: Path) -> tuple[Path, ...]:
    """The files of ours that `source` imports from, before its first definition."""
    head = re.split(rb"^(?:def |class |@)", source.read_bytes(), maxsplit=1, flags=re.MULTILINE)[0]
    modules = [
        name
        for statement in ast.parse(head).body
        if isinstance(statement, ast.ImportFrom) and (statement.module or "").startswith("dendrum")
        for name in (str(statement.module), *(f"{statement.module}.{alias.name}" for alias in statement.names))
    ]
    files = (_SOURCE_ROOT.joinpath(*module.split(".")).with_suffix(".py") for module in modules)
    return tuple(file for file in files if file.is_file())


@cache
def _fingerprint(source: Path) -> str:
    """A hash of a file and all that it imports. Numba hashes the one file, and would run a stale callee."""
    imports = "".join(_fingerprint(file) for file in _imported_files(source))
    return hashlib.sha256(source.read_bytes() + imports.encode()).hexdigest()[:16]


class _Locator(caching.InTreeCacheLocator):
    """Keeps a module's kernels outside site-packages, in a folder that is named after their sources."""

    def get_cache_path(self) -> str:
        source = Path(self._py_file)
        return str(cache_folder() / f"{source.stem}-{_fingerprint(source)}")

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> "_Locator":
        return cls(py_func, py_file)


class _CacheFormat(caching.CompileResultCacheImpl):
    _locator_classes = (_Locator,)


class _Cache(caching.FunctionCache):
    _impl_class = _CacheFormat

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import all that it can compile, which takes longer than a small job. Its compiler does
        # that for itself, and code that is compiled already calls only into the runtime.
        rtsys.initialize(context)
        compiled = self._load_overload(signature, context)
        if compiled is None:
            progress.report(0.0, "compile")
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Two processes that save at once could give two signatures one file. Compiling takes no lock, so that a job
        # never waits for a warm-up that runs at the lowest priority.
        with filelock.FileLock(Path(self.cache_path) / "saving.lock"):
            super().save_overload(signature, compiled)
        progress.report(0.0)

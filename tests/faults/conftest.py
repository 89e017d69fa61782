"""After each test, every job that was accepted must have ended once, with the library's result or a clear error."""

from contextlib import ExitStack, closing

import pytest

from tests.support.faults.rigs import EmbeddedRig, ProductionRig

#: A short lease keeps the tests quick. On a loaded machine it may run out by chance, which spare attempts make up for.
SETTINGS = {"lease_seconds": 3, "max_attempts": 6, "child_job_seconds": 1e-6}
_PASSED = pytest.StashKey[bool]()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    result = yield
    item.stash[_PASSED] = True
    return result


class _Shared:
    """One rig for test after test. One that a failed or interrupted test has left is not waited for, but replaced."""

    def __init__(self, kind, tmp_path_factory):
        self._make, self._rig = lambda: kind(tmp_path_factory.mktemp("faults"), **SETTINGS).__enter__(), None

    def lend(self, test):
        rig, self._rig = self._rig or self._make(), None
        with ExitStack() as on_failure:
            on_failure.push(rig)
            yield rig
            if test.stash.get(_PASSED, False):
                rig.audit()
                self._rig = rig
                on_failure.pop_all()

    def close(self):
        if self._rig is not None:
            with closing(self._rig):
                self._rig.wait_for_the_collector()


@pytest.fixture(scope="package")
def _production(tmp_path_factory):
    with closing(_Shared(ProductionRig, tmp_path_factory)) as shared:
        yield shared


@pytest.fixture(scope="module")
def _embedded(tmp_path_factory):
    with closing(_Shared(EmbeddedRig, tmp_path_factory)) as shared:
        yield shared


@pytest.fixture
def production(_production, request):
    yield from _production.lend(request.node)


@pytest.fixture
def embedded(_embedded, request):
    yield from _embedded.lend(request.node)

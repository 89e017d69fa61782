import threading
from concurrent.futures import ThreadPoolExecutor

from dendrum_service.conventions.waiting import JobWatcher
from tests.support.stacks import until


def test_one_thread_asks_for_all_waiters_and_a_workspace_past_its_share_does_not_wait():
    ended, asked, askers = set(), [], set()

    def ended_among(ids):
        asked.append(ids)
        askers.add(threading.current_thread())
        return ids & ended

    watcher = JobWatcher(ended_among, most_waiters=3)
    with ThreadPoolExecutor(4) as pool:
        waiters = {job: pool.submit(watcher.wait, job, 60, "ours") for job in "abc"}
        until(lambda: set("abc") in asked)
        pool.submit(watcher.wait, "d", 60, "ours").result(timeout=10)
        pool.submit(watcher.wait, "e", 60, "theirs")
        until(lambda: set("abce") in asked)
        ended.add("b")
        waiters["b"].result(timeout=10)
        assert not waiters["a"].done()
        watcher.close()
        waiters["a"].result(timeout=10)
    assert len(askers) == 1


def test_waiters_outlast_a_failed_look_up():
    outcomes = [ConnectionError(), {"job"}]

    def ended_among(ids):
        if outcomes and isinstance(outcome := outcomes.pop(0), Exception):
            raise outcome
        return ids

    JobWatcher(ended_among).wait("job", 60, "ours")
    assert not outcomes

"""The processes of `dendrum serve`."""

import signal
import socket
import subprocess
from contextlib import closing, suppress
from http.client import HTTPConnection

import psutil
import pytest

from dendrum_cli.embedded import _within_memory
from dendrum_worker.machine import PROCESS_BYTES
from tests.support.faults import works
from tests.support.stacks import DENDRUM, PENGUINS, Command, Embedded, alive, clean_environment, until


def refusal(*arguments, **environment):
    """What a command that must fail says."""
    command = [*DENDRUM, *map(str, arguments)]
    result = subprocess.run(command, env=clean_environment() | environment, capture_output=True, text=True, timeout=60)
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    return result.stderr


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=lambda how: how.name)
def test_no_process_outlives_serve(tmp_path, how):
    with Embedded(tmp_path) as stack:
        serve = stack.commands[0]
        stack.cluster(stack.upload(PENGUINS.read_bytes()), k=2)
        family = serve.family()
        assert len(family) >= 5
        stack.disconnect()
        assert serve.stop(how) == (-how if how == signal.SIGKILL else 0)
        assert not alive(family)
        assert "Traceback" not in serve.log.read_text()


def with_default_drain(tmp_path):
    stack = Embedded(tmp_path)
    arguments = ["serve", "--port", 0, "--data-dir", tmp_path / "data"]
    stack.launch = lambda: [Command(arguments, tmp_path / "serve.log", {"DENDRUM_DRAIN_SECONDS": ""})]
    return stack


def test_serve_finishes_its_job_until_a_second_ctrl_c(tmp_path):
    stack, work = with_default_drain(tmp_path), works.endless()
    with stack:
        serve, job = stack.commands[0], stack.submit(stack.upload(work.table), **work.spec)

        def progress():
            return stack.get(f"/v1/jobs/{job['id']}")["progress"]

        until(lambda: progress()["phase"] == "cluster", 120)
        serve.process.send_signal(signal.SIGINT)
        until(lambda: "Another Ctrl-C" in serve.log.read_text())
        for _ in range(2):
            until(lambda before=progress()["fraction"]: progress()["fraction"] > before)  # noqa: B008
        stack.disconnect()
        assert serve.stop(signal.SIGINT) == 0
        assert "A job was handed back." in serve.log.read_text()


def test_serve_outlasts_the_job_that_it_waited_for(tmp_path):
    stack, work = with_default_drain(tmp_path), works.endless()
    with stack:
        serve, job = stack.commands[0], stack.submit(stack.upload(work.table), **work.spec)
        path = f"/v1/jobs/{job['id']}"
        until(lambda: stack.get(path)["state"] == "running", 120)
        serve.process.send_signal(signal.SIGTERM)
        until(lambda: stack.client.get("/readyz").status_code == 503)
        stack.client.post(f"{path}/cancel").raise_for_status()
        until(lambda: "The worker has stopped." in serve.log.read_text())
        with pytest.raises(subprocess.TimeoutExpired):
            serve.process.wait(1)
        assert stack.get(path)["state"] == "cancelled"
        stack.disconnect()
        assert serve.process.wait(20) == 0


def test_an_upload_that_is_under_way_outlasts_a_stop(tmp_path):
    table = PENGUINS.read_bytes()
    with Embedded(tmp_path) as stack, closing(HTTPConnection(stack.client.base_url.netloc.decode())) as upload:
        serve = stack.commands[0]
        upload.request("POST", "/v1/datasets", table[:100], {"Content-Length": str(len(table))})
        stack.get("/v1/datasets")
        serve.process.send_signal(signal.SIGTERM)
        # Longer than a process gets that is told to stop at once.
        with pytest.raises(subprocess.TimeoutExpired):
            serve.process.wait(6.5)
        upload.send(table[100:])
        assert upload.getresponse().status == 201
        upload.close()
        assert serve.process.wait(20) == 0


@pytest.mark.parametrize("gib", [2, 8, 64])
def test_the_api_s_caches_and_the_jobs_fit_in_memory_together(gib, monkeypatch):
    monkeypatch.setattr("dendrum_worker.machine.MACHINE_BYTES", gib << 30)
    monkeypatch.setattr("dendrum_worker.machine.memory_limits", lambda *_: [])
    settings = _within_memory()
    caches = sum(settings.cache_bytes.values())
    assert caches == pytest.approx(min(gib << 27, 1856 << 20))
    assert settings.worker_memory_bytes + caches + 3 * PROCESS_BYTES == gib << 30
    monkeypatch.setenv("DENDRUM_ASSIGN_CACHE_BYTES", str(2**30))
    monkeypatch.setenv("DENDRUM_WORKER_MEMORY_BYTES", "1000")
    settings = _within_memory()
    assert (settings.assign_cache_bytes, settings.worker_memory_bytes) == (2**30, 1000)


def test_serve_does_not_start_where_a_new_key_would_go_to_another_database(tmp_path):
    other = f"sqlite:///{tmp_path}/other.db"
    assert "Unset it" in refusal("serve", "--port", 0, "--data-dir", tmp_path / "data", DENDRUM_DATABASE_URL=other)
    assert not list(tmp_path.iterdir())


def test_dead_children_are_replaced_and_their_folder_stays_locked(tmp_path):
    with Embedded(tmp_path) as stack:
        serve = stack.commands[0]
        stack.disconnect()
        orphans = serve.family()[1:]
        for child in psutil.Process(serve.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                child.kill()
        until(lambda: not alive(orphans))
        assert stack.cluster(stack.upload(PENGUINS.read_bytes()), k=2)["k"] == 2
        assert "is in use" in refusal("serve", "--port", 0, "--data-dir", tmp_path / "data")


def test_a_busy_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in refusal("serve", "--port", port, "--data-dir", tmp_path)


def test_a_data_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    assert "Cannot use" in refusal("serve", "--port", 0, "--data-dir", tmp_path / "file" / "data")


@pytest.mark.parametrize("role", ["api", "worker", "migrate"])
def test_a_single_role_asks_for_its_database(role):
    assert "DENDRUM_DATABASE_URL" in refusal(role)

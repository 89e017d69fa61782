"""No container engine is needed: Compose reads the file, and its commands run as plain processes."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from tests.support.databases import fresh_urls
from tests.support.faults.servers import free_port
from tests.support.keys import bearer
from tests.support.shared import missing
from tests.support.stacks import PENGUINS, Command, Stack, clean_environment, until

ROOT = Path(__file__).resolve().parents[2]
OURS = ("migrate", "api", "worker")


def compose_config(**variables):
    program = shutil.which("docker-compose") or missing("docker-compose is not on PATH")
    arguments = ["--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run([program, *arguments], cwd=ROOT, env=variables, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services():
    config = compose_config(POSTGRES_PASSWORD="any:/@text", DENDRUM_WORKERS="2")
    assert config.returncode == 0, config.stderr
    return json.loads(config.stdout)["services"]


def test_there_is_no_default_password():
    assert "POSTGRES_PASSWORD" in compose_config().stderr


def test_only_the_api_is_published_and_all_is_checked_and_kept(services):
    assert [name for name, service in services.items() if "ports" in service] == ["api"]
    assert {name for name, service in services.items() if "healthcheck" not in service} == {"migrate"}
    assert services["postgres"]["volumes"][0]["type"] == "volume"
    dockerfile = (ROOT / "Dockerfile").read_text()
    assert int(re.findall(r"^USER (\d+)", dockerfile, re.MULTILINE)[-1]) > 0
    kernels = re.search(r"DENDRUM_KERNEL_CACHE=(\S+)", dockerfile)[1]
    for name in OURS:
        assert kernels in [volume["target"] for volume in services[name]["volumes"]]
        assert services[name]["environment"]["PGPASSWORD"] == services["postgres"]["environment"]["POSTGRES_PASSWORD"]


def test_the_images_files_make_the_wheel(tmp_path):
    for name in re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, tmp_path / name)
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=tmp_path, check=True)
    assert list(tmp_path.glob("dist/dendrum-*.whl")) and (tmp_path / "constraints.txt").exists()


def test_the_commands_make_a_service_that_needs_a_key(services, tmp_path, command):
    port = str(free_port())

    def here(arguments):
        return [argument.replace("8000", port) for argument in arguments]

    def is_healthy(name):
        _, program, *arguments = here(services[name]["healthcheck"]["test"])
        check = [Path(sys.executable).with_name(program), *arguments]
        return subprocess.run(check, env=clean_environment() | environment, capture_output=True).returncode == 0

    with fresh_urls("production", tmp_path) as urls, ExitStack() as running:
        # The two URLs name other containers, and so are all that changes.
        environment = {f"DENDRUM_{name.upper()}": url for name, url in urls.items()}
        assert {*services["api"]["environment"]} >= {*environment}
        command(*services["migrate"]["command"], **environment)
        assert not is_healthy("api") and not is_healthy("worker")
        roles = ["api", *["worker"] * services["worker"]["deploy"]["replicas"]]
        for number, name in enumerate(roles):
            running.callback(Command(here(services[name]["command"]), tmp_path / f"{number}.log", environment).stop)
        until(lambda: is_healthy("api") and is_healthy("worker"))

        stack = Stack(tmp_path)
        stack.client = running.enter_context(httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=90))
        assert stack.client.get("/v1/jobs").status_code == 401
        stack.client.headers.update(bearer(command("keys", "create", **environment).split()[0]))
        assert stack.cluster(stack.upload(PENGUINS.read_bytes()), k=3)["k"] == 3
        assert re.search(
            r'_count\{method="POST",route="/v1/datasets",status="201"\} 1', stack.client.get("/metrics").text
        )

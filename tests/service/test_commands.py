import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from dendrum_cli.main import main


def modules_after(code):
    script = f"import sys\ntry:\n    {code}\nfinally:\n    print(*sys.modules)"
    return set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    )


def test_the_openapi_file_is_current():
    made = CliRunner().invoke(main, ["openapi"], catch_exceptions=False).stdout
    kept = (Path(__file__).resolve().parents[2] / "openapi.yaml").read_text()
    assert kept == made, "Run: dendrum openapi > openapi.yaml"


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        (
            "from dendrum_cli.main import main; main(['--help'])",
            {"numpy", "flask", "sqlalchemy", "celery", "polars", "httpx", "rich", "marshmallow"},
        ),
        ("import dendrum_cli.roles, dendrum_service.server", {"polars"}),
        ("import dendrum_service.app", {"numba", "celery"}),
    ],
    ids=["help", "before gunicorn forks", "the API"],
)
def test_nothing_heavy_is_imported_needlessly(code, unwanted):
    assert not modules_after(code) & unwanted

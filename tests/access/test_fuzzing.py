"""schemathesis against the OpenAPI document: no 500, and no answer off its schema.

For a long run, set DENDRUM_TEST_FUZZ to further arguments, such as "--phases coverage,fuzzing -n 100 --seed 2".
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.keys import create_keys, make_one_of_each

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_headers_conformance"
LONG_RUN = os.environ.get("DENDRUM_TEST_FUZZ", "").split()


@pytest.mark.timeout(3600 if LONG_RUN else 300)
def test_generated_requests_get_documented_answers(stack, connect, tmp_path):
    (key,) = create_keys(stack.database_url, "fuzzing")
    client = connect(key)
    ids = make_one_of_each(client)
    plots = [plot["kind"] for plot in client.get(f"/v1/clusterings/{ids['clustering_id']}/plots").json()["items"]]
    run = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", str(client.base_url.join("/openapi.json"))),
            *("--checks", f"{CHECKS},response_schema_conformance", "--header", f"Authorization: Bearer {key}"),
            *("--phases", "fuzzing", "--max-examples", "4", "--seed", "1", "--suppress-health-check", "all"),
            *("--request-timeout", "120"),
            *("--no-shrink", "--continue-on-failure", "--generation-database", "none", "--no-color", *LONG_RUN),
        ],
        env=os.environ
        | {"SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("fuzz_hooks.py")), "NO_PROXY": "127.0.0.1"}
        | {"FUZZ_IDS": json.dumps(ids), "FUZZ_PLOTS": json.dumps(plots)},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    print(run.stdout, run.stderr)
    for state in ("queued", "running"):
        for job in client.get(f"/v1/jobs?state={state}&limit=1000").json()["items"]:
            client.post(f"/v1/jobs/{job['id']}/cancel")
    assert run.returncode == 0
    answers = [line.split(" ", 1) for line in (tmp_path / "answers.txt").read_text().splitlines()]
    reached = {route for status, route in answers if status.startswith("2")}
    assert len(reached) > 0.7 * len({route for _, route in answers})
    failed = client.get("/v1/jobs?state=failed&limit=1000").json()["items"]
    assert [job["spec"] for job in failed if job["error"]["status"] == 500] == []

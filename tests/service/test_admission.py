"""A job that can never fit is refused at submission, also while no worker is present."""

from dendrum.pipeline import plan
from tests.support.problems import problem
from tests.support.stacks import PENGUINS
from tests.support.tables import uploaded


def refusal(client):
    dataset = client.post("/v1/datasets", content=PENGUINS.read_bytes()).json()
    spec = {"dataset_id": dataset["id"], "algorithm": {"name": "agnes"}}
    return problem(client.post("/v1/clusterings", json=spec), 422)["detail"]


def test_the_workers_that_were_there_last_are_the_measure(start):
    client, store = start()
    store.workers.announce("gone", 2000, seconds=-86400)
    assert "the largest worker can give one job 0.0018 MB. Start a worker with" in refusal(client)


def test_before_the_first_worker_the_setting_is(start):
    client, _ = start(worker_memory_bytes=3000)
    assert "the largest worker can give one job 0.0027 MB" in refusal(client)


def test_the_refusal_names_a_value_of_the_costly_parameter_that_fits(start):
    summary = uploaded(PENGUINS.read_text()).summary
    fitting = plan(summary, {"algorithm": {"name": "snn", "neighbors": 100}})
    client, _ = start(worker_memory_bytes=round(fitting.memory_bytes / 0.9))
    dataset = client.post("/v1/datasets", content=PENGUINS.read_bytes()).json()
    spec = {"dataset_id": dataset["id"], "algorithm": {"name": "snn", "neighbors": 300}}
    detail = problem(client.post("/v1/clusterings", json=spec), 422)["detail"]
    assert detail.endswith("It would fit with `neighbors` at 100 or less.")

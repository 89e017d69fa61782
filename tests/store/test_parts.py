import numpy as np
import pytest

from dendrum.store.parts import Part, collect_parts, publish_part
from dendrum.store.publishing import Publication, publish_answer
from tests.support.stores import claim_oldest, new_job, result, row_counts


@pytest.mark.parametrize("ending", ["succeed", "cancel"])
def test_a_part_lives_while_its_parent_does(store, dataset, ending):
    before, parent = row_counts(store), store.jobs.submit(new_job(dataset))
    store.ledger.wait_for(claim_oldest(store).attempt, [new_job(dataset)])
    child = claim_oldest(store)
    with Publication(store.database, child.attempt, child.job) as publication:
        if ending == "cancel":
            publication.write(result())
        part = Part({"word": "kept"}, {"grid": np.eye(2), "none": np.empty((0, 3))})
        publish_part(store.database, child.attempt, child.job, part, publication.drafts)
    collect_parts(store.database)
    np.testing.assert_equal(store.parts.load(*store.parts.children(parent.id)), part)

    if ending == "cancel":
        store.jobs.cancel(parent.id)
        collect_parts(store.database)
    else:
        store.ledger.resume_parents()
        publish_answer(store.database, claim_oldest(store).attempt, parent, {})
    assert row_counts(store) == before | {"jobs": 2}

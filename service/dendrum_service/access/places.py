"""Places in an API process, such as those of long polls, which workspaces share."""

from collections import Counter


class Places:
    """A workspace may hold no more than it leaves free. So a lone one gets `share`, and cannot shut the others out.

    The caller holds a lock.
    """

    def __init__(self, share: int) -> None:
        self._count = places_for(share)
        self._held: Counter[str] = Counter()

    def has_room(self, workspace: str) -> bool:
        return self._held[workspace] < self._count - self._held.total()

    def take(self, workspace: str) -> None:
        self._held[workspace] += 1

    def give_back(self, workspace: str) -> None:
        self._held -= Counter([workspace])


def places_for(share: int) -> int:
    return 2 * share

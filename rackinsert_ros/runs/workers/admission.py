"""Holds a trial back while a file that it read may yet prove to be another worker's cache."""

from collections import deque
from collections.abc import Callable, Iterable

from rackinsert_ros.runs.inputs.ledger import WRITTEN, Input, Ledger
from rackinsert_ros.runs.workers.pool import Finished


class Admission:
    """Stores trials in the order in which they end.

    A worker reports what it has written as its trial ends, and another may have read that by then.
    So a change stops the run only once the trials that were under way have ended too.

    Args:
        ledger: the run's.
        use_inputs: adds to it, and raises `InputError` for a change.
        store: writes a trial.
    """

    def __init__(
        self,
        ledger: Ledger,
        use_inputs: Callable[[list[Input]], None],
        store: Callable[[Finished], None],
    ) -> None:
        self._ledger = ledger
        self._use_inputs = use_inputs
        self._store = store
        self._held: deque[tuple[Finished, set[int]]] = deque()  # each with the trials it awaits

    def add(self, finished: Finished, under_way: Iterable[int]) -> None:
        """Take a trial that has ended before those with the indices `under_way`.

        Raises:
            InputError: this trial or an earlier one had a changed input.
        """
        self._use_inputs([each for each in finished.inputs if each.digest == WRITTEN])
        for _, awaited in self._held:
            awaited.discard(finished.result["index"])
        self._held.append((finished, set(under_way)))
        while self._held:
            first, awaited = self._held[0]
            if awaited and not self._ledger.accepts(first.inputs):
                return
            self._held.popleft()
            self._use_inputs(first.inputs)
            self._store(first)

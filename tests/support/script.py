"""What a mock is to do, step by step. A step that is never taken fails the test.

Otherwise a test of a fault would pass even if the product never met that fault.
"""

import threading
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Always:
    """As a script's last step, it answers for as long as it is asked, and at least once."""

    step: Any


class Script:
    def __init__(self, steps: Iterable[Any] = ()) -> None:
        self._steps = deque(steps)
        self._has_repeated = False
        self._lock = threading.Lock()

    def append(self, step: Any) -> None:
        with self._lock:
            self._steps.append(step)

    def take(self, otherwise: Any) -> Any:
        with self._lock:
            if not self._steps:
                return otherwise
            if isinstance(self._steps[0], Always):
                self._has_repeated = True
                return self._steps[0].step
            return self._steps.popleft()

    def check_used(self, name: str = "the mock") -> None:
        with self._lock:
            unused = list(self._steps)[1:] if self._has_repeated else list(self._steps)
        assert not unused, f"{name} never took {len(unused)} of its steps, from {unused[0]} on"

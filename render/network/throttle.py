"""The time between two starts on one host, which follows how the host answers. Pure."""

from render.status import SLOW_DOWN, is_sound

SLOWEST_S, QUICKEST_S = 1.0, 0.25
_SPEED_UP = 0.8  # seven quick answers lead from the slowest to the quickest


class Throttle:
    """Its delay never leaves the given bounds, so equal bounds make a fixed delay."""

    def __init__(self, slowest_s: float = SLOWEST_S, quickest_s: float = QUICKEST_S) -> None:
        self.delay_s = self._slowest_s = slowest_s
        self._quickest_s = quickest_s

    def note_answer(self, code: int, took_s: float) -> None:
        """The delay is no shorter than the last answer took, so that the host seldom works on two pages at once."""
        if code in SLOW_DOWN:  # it has a limit, which the same pace would meet again
            self._quickest_s = min(self._slowest_s, 2 * self.delay_s)
        if is_sound(code):
            self.delay_s = min(self._slowest_s, max(self._quickest_s, _SPEED_UP * self.delay_s, took_s))
        else:
            self.fall_back()

    def fall_back(self) -> None:
        self.delay_s = self._slowest_s

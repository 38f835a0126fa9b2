"""How much power the motor gets: the speed that is set, or more while the roller stalls at that."""

STALLING = 3  # cards in a row that needed more power show that the set speed is too low
RETRY = 10  # launches, after which the set speed is tried again


class Power:
    """Extra power only frees the card that is stuck, unless every card needs it."""

    def __init__(self, speed: float) -> None:
        self.set = speed
        self.usual = speed  # what a launch begins with
        self.now = speed
        self._cards_freed = 0  # in a row
        self._launches_raised = 0

    @property
    def too_low(self) -> bool:
        return self._cards_freed >= STALLING

    def begin_launch(self) -> None:
        self._launches_raised = self._launches_raised + 1 if self.usual != self.set else 0
        if self._launches_raised > RETRY:
            self.usual = self.set
        self.now = self.usual

    def stalled(self, times: int) -> None:
        """This many times on the same card."""
        self.now = (1 + self.now) / 2 if times == 1 else 1.0

    def card_left(self, speed: float) -> None:
        """In a run at this speed."""
        if speed == self.set:
            self._cards_freed = 0
        elif speed > self.usual:
            self._cards_freed += 1
            if self.too_low:
                self.usual = speed
        self.now = self.usual

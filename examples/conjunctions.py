"""A class and a learner that are not bundled, in plain Python.

demur attack --class examples/conjunctions.py:Conjunctions --learner examples/conjunctions.py:Eliminator \\
    --alpha 2 --horizon 20
"""

from itertools import product

BITS = 4


def live_bits(history):
    """Return the indices of the bits that are 1 in every positive example of `history`.

    These bits form the longest conjunction that is consistent with the positive examples.
    """
    return {j for j in range(BITS) if all(x[j] for x, y in history if y)}


class Conjunctions:
    """The monotone conjunctions. A concept is a set of bit indices, and labels x as 1 if x sets them all."""

    domain = tuple(product((0, 1), repeat=BITS))

    def consistent(self, sample):
        live = live_bits(sample)
        return not any(all(x[j] for j in live) for x, y in sample if not y)

    def candidates(self, history):
        return self.domain


class Eliminator:
    """Predicts 0 in the disagreement region if a mistake would remove at least `alpha` bits from `live`.

    Elsewhere in the disagreement region the learner abstains. Outside that region it predicts the forced
    label.
    """

    def __init__(self, alpha):
        self.alpha, self.live, self.negatives = alpha, set(range(BITS)), set()

    def missing(self, x):
        return {j for j in self.live if not x[j]}

    def stake(self, x):
        return len(self.missing(x))

    def predict(self, x):
        missing = self.missing(x)
        if not missing:
            return 1
        is_forced = any(self.missing(z) <= missing for z in self.negatives)
        return 0 if is_forced or self.stake(x) >= self.alpha else None

    def update(self, x, y):
        if y:
            self.live -= self.missing(x)
        else:
            self.negatives.add(x)


class Miscounting(Eliminator):
    """An `Eliminator` with a deliberate bug: `stake` also counts the zero bits of `x` outside `live`."""

    def stake(self, x):
        return x.count(0)

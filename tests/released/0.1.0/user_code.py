"""The user's class, learners and adversary with which release 0.1.0 wrote the files in this directory."""


class AtMostTwo:
    """At most two positive integers are labelled 1."""

    def consistent(self, sample):
        return sum(y for _, y in sample) <= 2

    def candidates(self, history):
        return [max((x for x, _ in history), default=0) + 1]


class LastLabel:
    """Predicts the label of the previous round."""

    def __init__(self):
        self.label = None

    def predict(self, x):
        return self.label

    def update(self, x, y):
        self.label = y


class Abstaining:
    """Abstains in every round."""

    def __init__(self, alpha=None):
        pass

    def predict(self, x):
        return None

    def update(self, x, y):
        pass


class Zero(Abstaining):
    """Predicts 0 in every round."""

    def predict(self, x):
        return 0


class Impure(Abstaining):
    """Changes its prediction with each call of `predict`."""

    call_count = 0

    def predict(self, x):
        self.call_count += 1
        return self.call_count % 2


class InjectOne:
    """Injects the point 1 in every round."""

    def move(self, view):
        return 1

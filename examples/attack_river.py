"""Attack a third-party learner: River's logistic regression, which abstains below a confidence threshold.

Run `python examples/attack_river.py`. It needs River (`pip install river`).
"""

from river import linear_model, optim, preprocessing

import demur


class Confident:
    def __init__(self, confidence=0.9):
        self.model = preprocessing.StandardScaler() | linear_model.LogisticRegression(optim.SGD(0.5))
        self.confidence = confidence

    def predict(self, x):
        positive = self.model.predict_proba_one(features(x))[True]
        return int(positive > 0.5) if max(positive, 1 - positive) >= self.confidence else None

    def update(self, x, y):
        self.model.learn_one(features(x), bool(y))


def features(x):
    return {"first": float(x[0]), "second": float(x[1])}


def main(horizon=400, trials=60, runs=50):
    print(f"Half-planes, {horizon} rounds\n{'learner':12}{'mistakes':>10}{'expected abstentions':>26}")
    results = {}
    for name, learner in {"River": Confident, "pair-votes": "pair-votes"}.items():
        keys = {"learner": learner, "concepts": "halfplanes", "horizon": horizon, "trials": trials}
        mistakes = demur.attack(objective="mistakes", **keys)
        abstentions = demur.attack(objective="abstentions", runs=runs, **keys)
        margin = abstentions.estimate.high - abstentions.value
        print(f"{name:12}{mistakes.value:10}{f'{abstentions.value:.1f} ± {margin:.1f}':>26}")
        results[name] = mistakes, abstentions
    print(f"{'its bounds':12}{float(mistakes.bound):10.1f}{abstentions.bound:26.1f}")
    return results


if __name__ == "__main__":
    main()

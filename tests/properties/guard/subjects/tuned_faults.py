"""Faulty learners used to tune the search. `shortest` is the length of the shortest known counterexample."""

from math import floor

from plain_learners import BoxLearner, PlaneLearner, TreeLearner, compute_dot_product


class RoundsAlphaDown(TreeLearner):
    """Replaces the threshold α with max(1, ⌊α⌋). The fault is detectable only if α is not an integer."""

    concepts, shortest = "tree", 2

    def reaches_threshold(self, evidence):
        return evidence >= max(1, floor(self.alpha))


class RequiresMoreThanAlpha(TreeLearner):
    """Compares the evidence with α by `>` instead of `>=`, so it abstains if the evidence equals α."""

    concepts, shortest = "tree", 2

    def reaches_threshold(self, evidence):
        return evidence > self.alpha


class KeepsDeadEvidence(TreeLearner):
    """Counts all negative examples as evidence, even if they are not below the deepest positive example."""

    concepts, shortest = "paths", 3

    def list_live_paths(self):
        return list(self.negatives.values())


class AlphaInThreeBits(TreeLearner):
    """Caps the threshold α at 7. The fault is detectable only if α > 7."""

    concepts, shortest = "tree", 8

    def reaches_threshold(self, evidence):
        return evidence >= min(self.alpha, 7)


class CountWrapsAt32(TreeLearner):
    """Counts the evidence modulo 32. The fault is detectable only if the evidence count is at least 32."""

    concepts, shortest = "paths", 33

    def count_evidence(self, path):
        return super().count_evidence(path) % 32


class LowersAlphaAfterFiveMistakes(TreeLearner):
    """Predicts if the evidence count is at least max(1, α − 1), instead of α, after its fifth mistake."""

    concepts, shortest = "paths", 12

    def reaches_threshold(self, evidence):
        return evidence >= max(1, self.alpha - (self.mistakes >= 5))


class ChecksOnlyTwelveLevels(TreeLearner):
    """Checks only the first 12 nodes of a path for a negative ancestor.

    The fault is detectable only on a path of more than 12 nodes.
    """

    concepts, shortest = "tree", 2

    def get_forced_label(self, path):
        if self.has_prefix(self.positive_path, path):
            return 1
        if not self.has_prefix(path, self.positive_path) or any(node in self.negatives for node in path[:12]):
            return 0
        return None


class CountsTheBoxEdge(BoxLearner):
    """Counts a negative example as a witness even if its coordinate equals the upper bound of the box."""

    concepts, shortest = "boxes", 3

    def is_coordinate_between(self, c, low, high, far):
        return far <= c < low or (high <= c <= far and far > high)


class SkipsTiesWithThePoint(BoxLearner):
    """Ignores a witness whose coordinate equals the coordinate of the queried point.

    The fault is detectable only on a sample that attains the bound.
    """

    concepts, shortest = "boxes", 9

    def is_coordinate_between(self, c, low, high, far):
        return far < c < low or high < c < far


class StaleAfterFiveMistakes(BoxLearner):
    """Counts witnesses against an outdated box, `stale_box`, after its fifth mistake."""

    concepts, shortest = "boxes", 10
    stale_box = None

    def add_positive_example(self, x):
        if self.mistakes < 5 or self.stale_box is None:
            self.stale_box = self.box
        super().add_positive_example(x)

    def count_evidence(self, x):
        return sum(
            self.is_witness(z, x, self.stale_box if self.mistakes >= 5 else self.box) for z in self.negatives
        )


class Keeps32Negatives(BoxLearner):
    """Keeps only the last 32 negative examples.

    The fault is detectable only if the history has at least 33 negative examples.
    """

    concepts, shortest = "boxes", 35

    def add_negative_example(self, x):
        self.negatives = [*self.negatives[-31:], x]


class ActsOnEqualVotes(PlaneLearner):
    """Predicts instead of abstaining if α ≥ 8 and the vote count equals α."""

    concepts, shortest = "halfplanes", 7

    def reaches_threshold(self, votes):
        return votes >= self.alpha if self.alpha >= 8 else votes > self.alpha


class CollinearPairsSurvive(PlaneLearner):
    """Keeps a pair whose line contains a new point of the opposite label.

    The fault is detectable only with three collinear points.
    """

    concepts, shortest = "halfplanes", 5

    def remove_pairs(self, v, label):
        self.pairs[label] = [line for line in self.pairs[label] if compute_dot_product(line, v) >= 0]


class RequiresExtraVote(PlaneLearner):
    """Predicts only if the vote count exceeds α + 1 instead of α, so it abstains where it must predict."""

    concepts, shortest = "halfplanes", 4

    def reaches_threshold(self, votes):
        return votes > self.alpha + 1


class RepeatsVoteAgain(PlaneLearner):
    """Treats a repeated point as new, so that each pair that contains the point is counted again."""

    concepts, shortest = "halfplanes", 5

    def is_unseen_point(self, v, y):
        return True

"""Faulty learners that were not used to tune the search. `shortest` is defined in tuned_faults.py."""

from fractions import Fraction

from plain_learners import BoxLearner, PlaneLearner, TreeLearner


class RoundsAlphaToEven(TreeLearner):
    """Rounds α to the nearest integer, with ties to even, if α > 8.

    The fault is detectable only with a fractional α > 8 that is rounded down.
    """

    concepts, shortest = "paths", 9

    def reaches_threshold(self, evidence):
        return evidence >= (round(self.alpha) if self.alpha > 8 else self.alpha)


class SubtreeMeansChildren(TreeLearner):
    """Counts a negative example more than three levels below the queried point as evidence."""

    concepts, shortest = "tree", 2

    def count_evidence(self, path):
        below = (other for other in self.list_live_paths() if self.has_prefix(other, path))
        return super().count_evidence(path) + sum(len(other) > len(path) + 3 for other in below)


class CompactsAbove40(TreeLearner):
    """Adds 1 to the evidence count if the latest positive example excluded a counted negative example.

    The fault occurs only if more than 40 negative examples were counted before that positive example.
    """

    concepts, shortest = "tree", 43
    stale_count = 0

    def add_positive_example(self, path):
        live_count = len(self.list_live_paths())
        super().add_positive_example(path)
        self.stale_count = int(live_count > 40 and len(self.list_live_paths()) < live_count)

    def count_evidence(self, path):
        return super().count_evidence(path) + self.stale_count


class HashesTwentySteps(TreeLearner):
    """Keys each negative example by the first 20 steps of its path.

    A negative example of more than 20 steps therefore replaces the earlier negative examples that share its
    first 20 steps.
    """

    concepts, shortest = "paths", 3

    def add_negative_example(self, x, path):
        for other in [z for z in self.negatives if len(x) > 20 and z[:20] == x[:20]]:
            del self.negatives[other]
        self.negatives[x] = path


class RaisesAlphaAfterSevenMistakes(TreeLearner):
    """Predicts only if the evidence count is at least α + 1, instead of α, after its seventh mistake."""

    concepts, shortest = "paths", 9

    def reaches_threshold(self, evidence):
        return evidence >= self.alpha + (self.mistakes >= 7)


class AncestorReplacesDeepestPositive(TreeLearner):
    """Replaces the deepest positive example with a positive example that is two or more levels shallower."""

    concepts, shortest = "tree", 3

    def update(self, x, y):
        if y == 1 and len(self.get_path(x)) <= len(self.positive_path) - 2:
            self.positive_path = self.get_path(x)
        else:
            super().update(x, y)


class ComparesAsFloats(BoxLearner):
    """Converts coordinates to floats in `is_inside_box`.

    The fault is detectable only if two distinct coordinates round to one float.
    """

    concepts, shortest = "boxes", 2

    def is_inside_box(self, x, box):
        return all(float(low) <= float(c) <= float(high) for (low, high), c in zip(box, x, strict=True))


class NinthWitnessCountsTwice(BoxLearner):
    """Adds 1 to a witness count of at least 9.

    The fault is detectable only if α > 9 and a point has exactly ⌈α⌉ − 1 witnesses.
    """

    concepts, shortest = "boxes", 11

    def reaches_threshold(self, evidence):
        return evidence + (evidence >= 9) >= self.alpha


class OneWitnessPerCoordinateValue(BoxLearner):
    """Counts the distinct first coordinates of the witnesses instead of the witnesses.

    The fault is detectable only if two witnesses have equal first coordinates.
    """

    concepts, shortest = "boxes", 13

    def count_evidence(self, x):
        return len({z[0] for z in self.negatives if self.is_witness(z, x, self.box)})


class CornerIsOutside(BoxLearner):
    """Ignores a negative example on a corner of the extended box when it computes a forced label."""

    concepts, shortest = "boxes", 3

    def get_forced_label(self, x):
        if self.is_inside_box(x, self.box):
            return 1
        grown = self.extend_box(x)
        hits = [z for z in self.negatives if self.is_inside_box(z, grown)]
        on_corner = [z for z in hits if z != x and all(c in ends for c, ends in zip(z, grown, strict=True))]
        return 0 if len(hits) > len(on_corner) else None


class DropsEarlyNegativesPast30(BoxLearner):
    """Keeps only the first 30 of the negative examples that precede the first positive example."""

    concepts, shortest = "boxes", 33

    def add_positive_example(self, x):
        if self.box is None:
            self.negatives = self.negatives[:30]
        super().add_positive_example(x)


class AddsBothLabelsVotes(PlaneLearner):
    """Compares α with the sum of the vote counts for the labels 0 and 1, instead of with the larger count."""

    concepts, shortest = "halfplanes", 5

    def choose_label(self, votes):
        return int(votes[1] > votes[0]) if self.reaches_threshold(sum(votes)) else None


class SkipsSixthPairRemoval(PlaneLearner):
    """Skips `remove_pairs` while its mistake count is exactly 6."""

    concepts, shortest = "halfplanes", 8

    def remove_pairs(self, v, label):
        if self.mistakes != 6:
            super().remove_pairs(v, label)


class VotesInAByte(PlaneLearner):
    """Treats a vote count above 255 as 0.

    The fault is detectable only if the history has more than 23 points of one label.
    """

    concepts, shortest = "halfplanes", 26

    def choose_label(self, votes):
        return super().choose_label([count if count < 256 else 0 for count in votes])


class ToleratesNearlyCollinear(PlaneLearner):
    """Treats a distance below 10⁻¹² between a point and the line of a pair as zero."""

    concepts, shortest = "halfplanes", 4

    def count_votes(self, v, label):
        gaps = (
            Fraction(a * v[0] + b * v[1] + c * v[2], v[2] * max(abs(a), abs(b)))
            for a, b, c in self.pairs[label]
        )
        return sum(gap < Fraction(1, 10**12) for gap in gaps)

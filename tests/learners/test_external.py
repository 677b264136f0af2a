"""Tests that running a user's learner returns a correct result, or an error with its source location."""

import random
import sys
import threading
import time
from fractions import Fraction

import numpy as np
import pytest

from demur.internal.errors import InputError, UserCodeError
from demur.internal.loader import load_object
from demur.internal.user_code import call_user_code
from demur.learners.external.adapter import UserLearner, is_float_representable
from demur.learners.external.determinism import check_determinism

SAMPLE = [(x % 7, x % 2) for x in range(20)]
LOCATION_PATTERN = r"test_external.py, line \d+"


class MemorizingLearner:
    def __init__(self):
        self.seen = {}

    def predict(self, x):
        return self.seen.get(x)

    def update(self, x, y):
        self.seen[x] = y


def wrap_predict_function(function, **options):
    class Mine(MemorizingLearner):
        def predict(self, x):
            return function(x)

    return UserLearner(Mine, **options)()


@pytest.mark.parametrize("prediction", [1, True, np.int64(1), np.uint8(1), np.True_, np.array([1])])
def test_python_and_numpy_integers_and_booleans_are_labels(prediction):
    label = wrap_predict_function(lambda x: prediction).predict(0)
    assert (label, type(label)) == (1, int)


@pytest.mark.parametrize("prediction", [2, -1, 0.7, 1.0, "1", [1], np.array([0, 1]), np.float64("nan")])
def test_invalid_predictions_are_rejected(prediction):
    with pytest.raises(
        UserCodeError, match=LOCATION_PATTERN + ": Mine.predict returned .* Return 0, 1, or None"
    ):
        wrap_predict_function(lambda x: prediction).predict(0)


@pytest.mark.parametrize("fault", [lambda x: 1 / 0, lambda x: sys.exit(0), lambda x: Fraction("a")])
def test_exception_reports_user_source_line(fault):
    with pytest.raises(
        UserCodeError, match=f"line {fault.__code__.co_firstlineno}: Mine.predict raised .* was 3"
    ):
        wrap_predict_function(fault).predict(3)


def run_infinite_loop(x):
    while True:
        try:
            sum(range(100))
        except Exception:
            continue


def loop_in_nested_user_calls(x):
    while True:
        call_user_code(sum, (range(10**5),), 60)


@pytest.mark.parametrize(
    "hang",
    [
        run_infinite_loop,
        loop_in_nested_user_calls,
        lambda x: time.sleep(600),
        lambda x: threading.Event().wait(),
    ],
)
def test_non_terminating_call_times_out(hang, monkeypatch):
    monkeypatch.setattr("demur.internal.timeout.WALL_GRACE_SECONDS", 0)
    with pytest.raises(
        UserCodeError, match=LOCATION_PATTERN + ": Mine.predict did not return within 0.[16] s"
    ):
        wrap_predict_function(hang, call_timeout=0.1).predict(0)


def test_timeout_applies_per_call():
    learner = wrap_predict_function(lambda x: time.sleep(0.01), call_timeout=0.5)
    assert [learner.predict(0) for _ in range(80)] == [None] * 80


def test_prints_are_redirected_to_stderr_and_capped(capsys):
    learner = wrap_predict_function(print)
    for x in range(1000):
        learner.predict(x)
    out, err = capsys.readouterr()
    assert out == ""
    assert err.startswith("0\n1\n") and "hiding the rest" in err and "999" not in err


class UnpicklableLearner(MemorizingLearner):
    def __init__(self):
        super().__init__()
        self.lock = threading.Lock()

    def predict(self, x):
        self.last_query = x
        return super().predict(x)

    def update(self, x, y):
        self.seen[self.last_query] = y


class ClosureLearner:
    def __init__(self):
        seen = {}
        self.predict = lambda x: seen.get(x)
        self.update = lambda x, y: seen.update({x: y})


class CopyMethodLearner(MemorizingLearner):
    def copy(self):
        clone = type(self)()
        clone.seen = dict(self.seen)
        return clone


def create_local_class_learner():
    seen = {}

    class Local:
        def predict(self, x):
            return seen.get(x)

        def update(self, x, y):
            seen[x] = y

    return Local()


@pytest.mark.parametrize(
    "constructor",
    [MemorizingLearner, UnpicklableLearner, ClosureLearner, CopyMethodLearner, create_local_class_learner],
)
def test_copy_preserves_history_and_is_independent(constructor):
    original = UserLearner(constructor)()
    original.predict(Fraction(1, 3))
    original.update(Fraction(1, 3), 1)
    original.predict(2)
    clone = original.copy().copy()
    clone.update(2, 0)
    assert [clone.predict(Fraction(1, 3)), clone.predict(2), original.predict(2)] == [1, 0, None]
    check_determinism(UserLearner(constructor), SAMPLE)


def test_fingerprints_distinguish_states():
    first, second, third = (UserLearner(MemorizingLearner)() for _ in range(3))
    for learner, x in [(first, Fraction(1, 2)), (second, Fraction(1, 2)), (third, Fraction(1, 3))]:
        learner.update(x, 1)
    assert first.compute_fingerprint() == second.compute_fingerprint() != third.compute_fingerprint()
    assert UserLearner(UnpicklableLearner)().compute_fingerprint() is None


def test_wrapper_has_state_method_only_if_learner_defines_it():
    class Unhashable(MemorizingLearner):
        def state(self):
            return self.seen

    assert not hasattr(UserLearner(MemorizingLearner)(), "state")
    with pytest.raises(UserCodeError, match="hashable"):
        UserLearner(Unhashable)().state()


class GlobalRandomLearner(MemorizingLearner):
    def predict(self, x):
        return random.randrange(2)


class UnseededLearner(MemorizingLearner):
    def predict(self, x):
        return int(np.random.default_rng().integers(2))


class ClassState(MemorizingLearner):
    seen = {}  # noqa: RUF012

    def __init__(self):
        pass


class ResetClassState(ClassState):
    def __init__(self):
        type(self).seen = {}


class MutableDefaultLearner(MemorizingLearner):
    def __init__(self, seen={}):  # noqa: B006
        self.seen = seen


class ShallowCopyLearner(MemorizingLearner):
    def copy(self):
        clone = ShallowCopyLearner()
        clone.seen = self.seen
        return clone


class EmptyCopyLearner(MemorizingLearner):
    def copy(self):
        return EmptyCopyLearner()


@pytest.mark.parametrize(
    ("constructor", "message"),
    [
        (GlobalRandomLearner, "It is random"),
        (UnseededLearner, "If it is random"),
        (ClassState, "between instances, in ClassState.seen"),
        (ResetClassState, "while another instance played"),
        (MutableDefaultLearner, "a default argument"),
        (ShallowCopyLearner, "while a copy played"),
        (EmptyCopyLearner, "as a copy"),
    ],
)
def test_nondeterministic_learner_is_diagnosed(constructor, message):
    with pytest.raises(UserCodeError, match=f"{LOCATION_PATTERN}.*{message}"):
        check_determinism(UserLearner(constructor), SAMPLE)


def test_float_points_are_arrays_and_never_rounded():
    received_points = []
    learner = wrap_predict_function(received_points.append, points="float")
    learner.predict((Fraction(3, 8), 2))
    learner.predict(Fraction(1, 2))
    assert [(x.dtype, x.tolist()) for x in received_points] == [
        (np.float64, [0.375, 2.0]),
        (np.float64, [0.5]),
    ]
    assert not any(map(is_float_representable, [Fraction(1, 3), 2**53 + 1, 10**400, Fraction(1, 2**2000)]))
    with pytest.raises(InputError, match="no exact float64"):
        learner.predict(Fraction(1, 10))


def test_non_learner_is_rejected():
    with pytest.raises(UserCodeError, match="Give the class"):
        UserLearner(MemorizingLearner())
    with pytest.raises(UserCodeError, match="method `predict`"):
        UserLearner(lambda: None)()


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        ("x = 1\ndef f(:\n", "f", "mine.py, line 2: .*SyntaxError"),
        ("\n\nimport no_such_library\n", "f", "mine.py, line 3: .*ModuleNotFoundError"),
        ("class Learner: ...", "Lerner", "Did you mean 'Learner'"),
        ("", "", "FILE.py:NAME"),
    ],
)
def test_load_failure_raises_input_error(tmp_path, source, name, message):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(InputError, match=message):
        load_object(f"{tmp_path}/mine.py:{name}")


def test_file_imports_siblings_without_shadowing_and_reloads_after_edit(tmp_path):
    (tmp_path / "a_neighbour.py").write_text("N = 1")
    for added in (1, 2):
        (tmp_path / "random.py").write_text(f"import a_neighbour\nN = a_neighbour.N + {added}")
        assert load_object(f"{tmp_path}/random.py:N") == 1 + added
    assert sys.modules["random"] is random

import math
import pickle
import time

import pytest

from demur.internal.deadline import NO_DEADLINE, Deadline, SearchTimeoutError


def test_deadline_expires_at_its_end_time():
    readings = [4.0]
    deadline = Deadline(10, lambda: readings[-1])
    deadline.check_expiration()
    assert (deadline.is_expired, deadline.remaining_seconds) == (False, 6)
    assert [
        deadline.take_fraction(0.5).end,
        deadline.limit_duration(1).end,
        deadline.limit_duration(9).end,
    ] == [7, 5, 10]
    readings.append(11.0)
    assert (deadline.is_expired, deadline.remaining_seconds) == (True, 0)
    with pytest.raises(SearchTimeoutError):
        deadline.check_expiration()


def test_sleep_counts_only_against_wall_time():
    wall_deadline, cpu_deadline = Deadline.from_wall_seconds(0.2), Deadline.from_cpu_seconds(0.2)
    time.sleep(0.25)
    assert pickle.loads(pickle.dumps(wall_deadline)).is_expired
    assert not cpu_deadline.is_expired


def test_fraction_of_unlimited_deadline_never_expires():
    assert NO_DEADLINE.take_fraction(0.5).remaining_seconds == math.inf

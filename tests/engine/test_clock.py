"""Time warps."""

import numpy as np
import pytest

from handful.engine.maths.clock import OutOfTimeError, Pliancy, fitted_clock

TIMES = np.linspace(0, 10, 301)
MOVING = Pliancy(TIMES, np.ones(301), np.zeros(301))


@pytest.mark.parametrize("seed", range(30))
def test_a_clock_rises_meets_its_pins_and_keeps_the_pace_at_them(seed):
    rng = np.random.default_rng(seed)
    old = np.array([2.0, 5.0, 8.0]) + rng.uniform(-0.5, 0.5, 3)
    new, stops = old + rng.uniform(-0.4, 0.4, 3) * (rng.random(3) < 0.7), np.sort(rng.uniform(0, 10, 12))
    clock = fitted_clock(list(zip(old, new)), Pliancy(TIMES, np.ones(301), rng.random(301)), stops, 1.7, grain=1 / 30)
    assert clock(old) == pytest.approx(new, abs=1e-6)
    assert (np.diff(clock(TIMES)) > 0).all()
    assert clock.inverse(clock(TIMES)) == pytest.approx(TIMES, abs=1e-6)
    assert (clock(old + 0.005) - clock(old - 0.005)) / 0.01 == pytest.approx(1, abs=0.02)
    assert 30 * (clock(20.0) - 20) == pytest.approx(round(30 * float(clock(20.0) - 20)), abs=1e-6)


def test_it_ends_at_the_nearest_stops_that_leave_room():
    clock = fitted_clock([(5.0, 5.3)], MOVING, [1, 4, 5.1, 7, 9], 1.7)
    moved = TIMES[np.abs(clock(TIMES) - TIMES) > 1e-9]
    assert 4 < moved[0] < 4.1
    assert 6.9 < moved[-1] < 7


def test_a_flight_keeps_its_pace_and_a_still_takes_a_long_wait():
    free, still = 1.0 * (np.abs(TIMES - 3) > 0.5), 1.0 * (np.abs(TIMES - 1) < 0.2)
    rates = np.diff(fitted_clock([(5.0, 15.0)], Pliancy(TIMES, free, still))(TIMES)) * 30
    assert rates[np.abs(TIMES[1:] - 3) < 0.4] == pytest.approx(1)
    assert rates[np.abs(TIMES[1:] - 1) > 0.3].max() < 1.4


def test_pins_that_cross_are_refused():
    with pytest.raises(OutOfTimeError) as error:
        fitted_clock([(2.0, 4.0), (3.0, 3.5)], MOVING)
    assert (error.value.earlier, error.value.later, error.value.hurried) == (0, 1, True)


def test_a_long_delay_draws_out_the_moves_near_it_and_spares_a_distant_still():
    pliancy = Pliancy(TIMES, np.ones(301), 1.0 * (np.abs(TIMES - 1) < 0.2))
    clock = fitted_clock([(8.0, 12.0)], pliancy, np.arange(0.5, 10), 1.7)
    assert clock(np.array([5.0, 8.0])) == pytest.approx([5, 12])

"""The fluids' validation cases that need no experiment's data, at sizes that a CPU runs quickly."""

import pytest
from validation.fluids import bodies, drops, flows, vortices, walls, waves

CASES = [
    (walls.wall_force, {"face": 0.304}, {"force": 0.01, "moment": 0.01}),
    (walls.slide, {}, {"speed": 0.02}),
    (walls.still_water, {"until": 2}, {"speed": 0.01, "level": 0.1}),
    (walls.still_water, {"solid": "pier", "until": 2}, {"speed": 0.01, "level": 0.1}),
    (walls.momentum, {}, {"total": 0.005}),
    (vortices.taylor_green, {}, {"energy": 0.05}),
    (vortices.wake, {}, {"hole": 1}),
    (
        flows.channel,
        {},
        {"inflow": 0.005, "outflow": 0.005, "discharge": 0.02, "level": 0.02},
    ),
    (bodies.draught, {"spacing": 0.02, "until": 5}, {"draught": 0.25}),
    (bodies.draught, {"density": 50, "spacing": 0.02, "until": 5}, {"draught": 0.25}),
    (waves.regular, {"length": 4.5, "until": 12}, {"height": 0.05, "reflected": 0.05}),
    (drops.drop, {"across": 14}, {"period": 0.05, "pressure": 0.05}),
    (drops.sessile, {"angle": 60}, {"angle": 5}),
    (drops.sessile, {"angle": 120, "across": 10}, {"angle": 10}),
    (drops.honey, {"deep": 10}, {"speed": 0.05}),
]


@pytest.mark.parametrize(("case", "keys", "limits"), CASES)
def test_a_case_agrees_with_theory(case, keys, limits):
    figures = case(**keys).figures
    assert all(abs(figures[figure]) < limit for figure, limit in limits.items()), figures

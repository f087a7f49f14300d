"""Every case by name, in its group. A group has one picture and one section of docs/validation.md."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from . import clusters, cosmology, flocks, fountains, orbits
from .fluids import bodies, dam_breaks, drops, flows, vortices, walls, waves
from .results import Result

Case = Callable[[], Result]


def groups(data: Path) -> dict[str, dict[str, Case]]:
    solids = ("beach", "box", "pier", "disc")
    return {
        "orbits": {
            "ephemeris": partial(orbits.ephemeris, data),
            "century": partial(orbits.century, data),
            "perihelion": orbits.perihelion,
            "burrau": partial(orbits.burrau, data),
            "figure-eight": partial(orbits.figure_eight, data),
            "figure-eight-leapfrog": partial(orbits.figure_eight_by_leapfrog, data),
        },
        "clusters": {"tree-errors": clusters.tree_errors, "plummer": clusters.plummer},
        "cosmology": {
            "growth-flat": cosmology.linear_growth,
            "growth-open": partial(cosmology.linear_growth, 0.3, 0),
            "growth-closed": partial(cosmology.linear_growth, 1.2, 0.3),
            "ewald": partial(cosmology.forces, data),
            "gadget": partial(cosmology.gadget, data),
            "pancake": cosmology.pancake,
        },
        "walls": {
            **{f"hydrostatic-{deep}": partial(walls.hydrostatic, deep) for deep in (30, 15)},
            "wall-force": walls.wall_force,
            **{f"still-{solid}": partial(walls.still_water, solid) for solid in solids},
            "slide": walls.slide,
            "momentum": walls.momentum,
        },
        "flows": {
            "poiseuille": flows.poiseuille,
            "honey": drops.honey,
            "taylor-green": vortices.taylor_green,
            **{f"cavity-{it}": partial(vortices.cavity, data, it) for it in (100, 1000)},
            "channel": flows.channel,
            "drag": flows.drag,
            "strouhal": partial(flows.strouhal, data),
            "wake": vortices.wake,
        },
        "waves": {
            "regular": waves.regular,
            **{f"absorbing-{kind}": partial(waves.absorbed, kind) for kind in ("piston", "flap")},
            "irregular": waves.irregular,
            "focused": waves.focused,
            "sloshing": waves.sloshing,
            "run-up": partial(waves.run_up, data),
            "run-up-frictionless": partial(waves.run_up, data, friction=0),
            "rolling-tank": partial(waves.rolling_tank, data),
        },
        "bodies": {
            **{f"sphere-{drop}": partial(bodies.sphere, data, drop) for drop in (30, 90, 150)},
            **{f"wedge-{mass}": partial(bodies.wedge, data, mass) for mass in (94, 78.3)},
            **{f"draught-{density}": partial(bodies.draught, density) for density in (500, 50)},
        },
        "floating-boxes": {
            "ren": partial(bodies.ren, data),
            "hadzic": partial(bodies.hadzic, data),
        },
        "drops": {
            **{f"drop-{it}d": partial(drops.drop, it) for it in (2, 3)},
            **{f"sessile-{angle}": partial(drops.sessile, angle) for angle in (60, 120)},
        },
        "dam-breaks": {
            "column": partial(dam_breaks.column, data),
            "spheric2": partial(dam_breaks.spheric2, data),
        },
        "flocks": {"vicsek": flocks.vicsek, "vectorial-noise": flocks.vectorial_noise},
        "fountains": {"flight": fountains.flight, "filling": fountains.filling},
    }

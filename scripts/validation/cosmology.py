"""Expanding boxes, against Ewald's sum, perturbation theory and GADGET-4."""

from pathlib import Path
from typing import Any

import numpy as np
from motes import Particles, Simulation
from numpy.typing import NDArray
from scipy import integrate

from .ewald import ewald, nearest, spline_pull
from .results import Plot, Result, reference, simulated
from .series import Values, sample

# In Mpc/h, 1e10 Msun/h and km/s.
G = 6.6743e-8 * 1.989e43 / 3.085678e24 / 1e10
CRITICAL_DENSITY = 3 * 100**2 / (8 * np.pi * G)


def growth(a: float, matter: float = 0.31, vacuum: float = 0.69) -> float:
    """The linear growth factor, by Heath's integral."""

    def hubble(a: float) -> float:
        return float(np.sqrt(matter / a**3 + (1 - matter - vacuum) / a**2 + vacuum))

    area, _ = integrate.quad(lambda x: (x * hubble(x)) ** -3, 0, a)
    return hubble(a) * float(area)


def lattice(side: float, n: int) -> Values:
    """Along x first, as Motes makes one."""
    return np.array(np.indices([n] * 3).reshape(3, -1).T[:, ::-1] * side / n, dtype=float)


def displacement_modes(bodies: Particles, side: float, n: int) -> NDArray[Any]:
    moved = nearest(bodies.position - lattice(side, n), side)
    return np.fft.fftn(moved.reshape(n, n, n, 3), axes=(0, 1, 2)) / n**3


def zeldovich(a: float, side: float = 100, n: int = 32) -> tuple[Values, Values]:
    """A pancake's positions and peculiar velocities among matter alone. Shells cross at a = 1."""
    q = lattice(side, n) + side / n / 2
    moved = -np.sin(2 * np.pi * q * [1, 0, 0] / side) * side / (2 * np.pi)
    return q + a * moved, 100 * a**0.5 * moved


def force_errors(bodies: Particles, side: float, softening: float, every: int) -> Values:
    """The errors in some of the bodies' accelerations, over the median acceleration."""
    targets = range(0, len(bodies), every)
    pulls = ewald(bodies.position, bodies.mass, side, targets, lambda r: spline_pull(r, softening))
    exact = G * np.array(list(pulls))
    found = np.column_stack([bodies[name][::every] for name in ("ax", "ay", "az")])
    errors = np.linalg.norm(found - exact, axis=1)
    return np.array(errors / np.median(np.linalg.norm(exact, axis=1)))


def gadgets_snapshot(data: Path, redshift: int) -> Simulation:
    return Simulation(data / f"snapshots/gadget4_box_z{redshift}.hdf5")


def forces(data: Path) -> Result:
    """The forces on a thousand of GADGET-4's bodies, at its start and at its end."""
    figures, curves = {}, []
    for z in (49, 0):
        errors = np.sort(force_errors(gadgets_snapshot(data, z).particles(), 64, 0.05, every=33))
        figures[f"median at z = {z}"] = float(np.median(errors))
        figures[f"99% at z = {z}"] = float(np.quantile(errors, 0.99))
        curves.append(simulated(errors, np.linspace(0, 100, len(errors)), f"Motes, z = {z}"))
    curves.append(reference(2e-4, [0, 100], "The default accuracy"))
    labels = "error / the median force", "percentile"
    return Result(figures, [Plot("Forces against Ewald's sum", *labels, curves, log_x=True)])


def linear_growth(matter: float = 0.31, vacuum: float = 0.69) -> Result:
    """The largest relative error in the growth of the three longest modes, from z = 49 to 0."""
    cosmology = {
        "omega_matter": matter,
        "omega_lambda": vacuum,
        "hubble": 0.68,
        "start_redshift": 49,
        "fixed_amplitudes": True,
    }
    nbody = {"box": 2000, "bodies": [{"model": "2lpt", "count": 32**3}], "cosmology": cosmology}

    def longest(box: Simulation) -> dict[str, list[complex]]:
        modes = displacement_modes(box.particles(), 2000, 32)
        return {"modes": [modes[0, 0, 1, 0], modes[0, 1, 0, 1], modes[1, 0, 0, 2]]}

    times = np.linspace(0.02, 1, 15)
    modes = sample(Simulation({"seed": 0, "nbody": nbody}), times, longest)["modes"]
    grown = (modes / modes[0]).real
    exact = np.array([growth(a, matter, vacuum) for a in times]) / growth(0.02, matter, vacuum)
    curves = [
        simulated(times, grown.mean(1), points=True),
        reference(times, exact, "Linear theory"),
    ]
    title = f"Growth for Ωm = {matter:g}, ΩΛ = {vacuum:g}"
    plot = Plot(title, "scale factor", "growth since z = 49", curves)
    return Result({"growth": np.abs(grown[-1] / exact[-1] - 1).max()}, [plot])


def pancake() -> Result:
    """The largest errors at a = 0.25, over the largest displacement and the largest speed."""
    cosmology = {"omega_matter": 1, "omega_lambda": 0, "hubble": 0.7, "start_redshift": 49}
    position, velocity = zeldovich(0.02)
    box = Simulation.from_arrays(
        position=position,
        velocity=velocity,
        mass=CRITICAL_DENSITY * (100 / 32) ** 3,
        set={"nbody.box": 100, "nbody.cosmology": cosmology},
    )
    box.run_until(0.25)
    found, (position, velocity) = box.particles(), zeldovich(0.25)
    displacement = np.abs(position - zeldovich(0)[0]).max()
    figures = {
        "position": np.abs(found.position - position).max() / displacement,
        "velocity": np.abs(found.velocity - velocity).max() / np.abs(velocity).max(),
    }
    curves = [
        simulated(found["x"][:32], found["vx"][:32], points=True),
        reference(position[:32, 0], velocity[:32, 0], "Zel'dovich"),
    ]
    return Result(figures, [Plot("A pancake at a = 0.25", "x (Mpc/h)", "velocity (km/s)", curves)])


def gadget(data: Path) -> Result:
    """GADGET-4's start, run to z = 0: the power's largest error, and the five largest halos."""
    ours, theirs = gadgets_snapshot(data, 49), gadgets_snapshot(data, 0)
    ours.run_until(1)
    # Sixteen shells reach the Nyquist frequency of the bodies.
    k, credit = theirs.power_spectrum()["k"][:16], "GADGET-4"
    power, their_power = (box.power_spectrum()["power"][:16] for box in (ours, theirs))
    members, their_members = (box.halos()["members"] for box in (ours, theirs))
    figures = {"power": np.abs(power / their_power - 1).max()}
    figures |= {f"halo {rank + 1}": count for rank, count in enumerate(members[:5])}
    spectra = [simulated(k, power, points=True), reference(k, their_power, credit)]
    halos = [
        simulated(members, np.arange(len(members)) + 1),
        reference(their_members, np.arange(len(their_members)) + 1, credit),
    ]
    plots = [
        Plot("The power at z = 0", "k (h/Mpc)", "power (Mpc/h)³", spectra, log_y=True),
        Plot("The halos at z = 0", "bodies", "halos this large", halos, log_x=True, log_y=True),
    ]
    return Result(figures, plots)

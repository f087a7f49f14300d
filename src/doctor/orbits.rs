//! The integrators for planets and clusters, against short fixed steps on the host.

use super::gravity::{NOT_OFFERED, SYSTEMS, integrated_on_host, orbit_errors};
use super::harness::{TestBench, WorstError};
use crate::particles::Particle;
use crate::{Result, Scene, Simulation};

/// Two planets in a close passage, among more planets and tracers.
const PLANETS: &str = "softening = 0\nbodies = [
    { mass = 1 },
    { mass = 1e-4, orbit = { semi_major_axis = 1 } },
    { mass = 2e-5, orbit = { semi_major_axis = 1.03, mean_anomaly = 1 } },
    { mass = 0, orbit = { semi_major_axis = 0.96, mean_anomaly = -1 } },
    { model = 'belt', count = 1, mass = 1e-5, inner_radius = 1.5, radius = 4, eccentricity = 0.1, inclination = 5 },
    { model = 'belt', count = 2, inner_radius = 1.5, radius = 4, eccentricity = 0.2, inclination = 5 },
]";

/// An unsoftened binary that is close enough to be integrated apart.
const BINARY: &str = "softening = 0\ntolerance = 1e-13\nbodies = [
    { mass = 0.1, position = [0, 0, 2] },
    { mass = 0.1, orbit = { semi_major_axis = 0.04, eccentricity = 0.2 } },
    { model = 'plummer', radius = 2 },
]";

fn span(bench: &TestBench) -> (f64, u32) {
    if bench.quick { (0.004, 32) } else { (0.1, 800) }
}

fn errors(bench: &TestBench, scene: &Scene) -> Result<Vec<f64>> {
    let mut simulation = Simulation::on(scene, bench.on.clone())?;
    let exact = integrated_on_host(scene, simulation.particles()?.iter().collect(), span(bench));
    simulation.run_until(span(bench).0)?;
    orbit_errors(&simulation, &exact)
}

pub fn wisdom_holman(bench: &TestBench) -> Result<String> {
    if !bench.on.tuning.has_double {
        return Ok(NOT_OFFERED.into());
    }
    let text = format!("time.dt = 0.003\n[nbody]\nintegrator = 'wisdom-holman'\n{PLANETS}");
    let scene = Scene::from_toml(&text)?.with_count(if bench.quick { 10 } else { 130 })?;
    let mut worst = WorstError::default();
    worst.check("planets and tracers", 1e-7, errors(bench, &scene)?)?;
    worst.report()
}

pub fn individual_steps(bench: &TestBench) -> Result<String> {
    if !bench.on.tuning.has_double {
        return Ok(NOT_OFFERED.into());
    }
    let mut worst = WorstError::default();
    let (tracers, count) = SYSTEMS[1];
    for table in [BINARY, &format!("tolerance = 1e-13\n{tracers}")] {
        let text = format!("time.dt = 0.06\n[nbody]\nsteps = 'individual'\n{table}");
        let scene = Scene::from_toml(&text)?.with_count(if bench.quick { 9 } else { count })?;
        worst.check("individual steps", 1e-5, errors(bench, &scene)?)?;
    }
    worst.report()
}

/// Two bodies too light to bend their paths touch at time 0.45, and go on with their momentum.
pub fn collisions(bench: &TestBench) -> Result<String> {
    let mut worst = WorstError::default();
    let kinds = if bench.on.tuning.has_double && !bench.quick { 3 } else { 1 };
    for integrator in ["leapfrog", "hermite", "wisdom-holman"].into_iter().take(kinds) {
        let scene = Scene::from_toml(&format!(
            "time.dt = 0.3\n[nbody]\nsoftening = 0\ncollisions = 'merge'\nintegrator = '{integrator}'\nbodies = [
                {{ mass = 3e-9, position = [-0.5, 0, 0], velocity = [1, 0, 0], body_radius = 0.05 }},
                {{ mass = 1e-9, position = [0.5, 0, 0], velocity = [-1, 0, 0], body_radius = 0.05 }},
            ]"
        ))?;
        let mut simulation = Simulation::on(&scene, bench.on.clone())?;
        simulation.run_until(1.0)?;
        let left = simulation.particles()?;
        let miss = |body: Particle| {
            (body.position.x - 0.25).abs()
                + (body.velocity.x - 0.5).abs()
                + (body.mass / 4e-9 - 1.0).abs()
        };
        worst.check(&format!("a merger under {integrator}"), 1e-5, left.iter().map(miss))?;
    }
    worst.report()
}

pub fn ensemble(bench: &TestBench) -> Result<String> {
    if !bench.on.tuning.has_double {
        return Ok(NOT_OFFERED.into());
    }
    let scene = Scene::from_toml(
        "time.dt = 0.002
        [nbody]
        integrator = 'wisdom-holman'
        bodies = [{ mass = 1 }, { mass = 1e-4, orbit = {} }, { mass = 2e-5, orbit = { mean_anomaly = 1 } }]
        [ensemble]
        megno = true
        vary = [{ key = 'nbody.bodies.2.orbit.semi_major_axis', from = 1.03, to = 2, count = 11 }]",
    )?;
    let mut simulation = Simulation::on(&scene, bench.on.clone())?;
    let start: Vec<_> = simulation.particles()?.iter().collect();
    let exact: Vec<_> = start
        .chunks(3)
        .flat_map(|member| integrated_on_host(&scene, member.into(), span(bench)))
        .collect();
    simulation.run_until(span(bench).0)?;
    let mut worst = WorstError::default();
    worst.check("an ensemble's members", 1e-7, orbit_errors(&simulation, &exact)?)?;
    worst.report()
}

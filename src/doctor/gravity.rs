//! The N-body kernels against the double-precision sum.

use super::{Trial, Worst};
use crate::families::nbody::Nbody;
use crate::families::nbody::reference::{field_at, leapfrog as reference_leapfrog};
use crate::particles::{Mote, Vec3};
use crate::{Overrides, Result, Scene, Simulation};

/// Two clusters whose bodies differ in mass.
const CLUSTERS: &str = r#"
time.dt = 0.01
[nbody]
G = 0.7
softening = 0.05
solver = "direct"
precision = "single"
integrator = "leapfrog"
bodies = [
    { model = "plummer", count = 3, mass = 1.0, position = [-1, 0, 0.5], velocity = [0, 0.2, 0] },
    { model = "hernquist", count = 1, mass = 2.0, radius = 0.5, cutoff = 5, position = [1, 0, 0] },
]"#;

fn nbody(scene: &Scene) -> &Nbody {
    scene.document().nbody.as_ref().expect("these scenes are N-body")
}

/// Compares the accelerations and potentials of up to 300 bodies.
fn hold_forces(trial: &Trial, what: &str, scene: &Scene, worst: &mut Worst) -> Result<()> {
    let particles = Simulation::on(scene, trial.on.clone())?.particles()?;
    let bodies: Vec<_> = particles.motes().collect();
    let column = |index: usize, body: usize| particles.columns[index].values[body];
    let errors = (0..bodies.len()).rev().step_by(bodies.len().div_ceil(300)).map(|body| {
        let exact = field_at(nbody(scene), &bodies, body);
        let miss = Vec3::from_fn(|axis, _| column(axis, body)) - exact.acceleration;
        let relative = |miss: f64, size: f64| if miss == 0.0 { 0.0 } else { miss / size };
        relative(miss.norm(), exact.gross)
            + relative(column(3, body) - exact.potential, exact.potential).abs()
    });
    worst.hold(what, 5e-6, errors)
}

pub fn forces(trial: &Trial) -> Result<String> {
    let mut worst = Worst::default();
    let counts: &[usize] = if trial.quick { &[2, 257] } else { &[2, 255, 257, 1000, 4099, 30_011] };
    for &count in counts {
        let scene = Scene::from_toml(CLUSTERS)?.with_count(count)?;
        hold_forces(trial, &format!("forces among {count}"), &scene, &mut worst)?;
    }
    let alone = Scene::load_with("plummer", &Overrides::default().count(1))?;
    hold_forces(trial, "the force on a lone body", &alone, &mut worst)?;
    worst.report()
}

pub fn leapfrog(trial: &Trial) -> Result<String> {
    let (mut worst, scene) = (Worst::default(), Scene::from_toml(CLUSTERS)?.with_count(70)?);
    let mut simulation = Simulation::on(&scene, trial.on.clone())?;
    let mut exact: Vec<_> = simulation.particles()?.motes().collect();
    simulation.run_until(0.035)?;
    [0.01, 0.01, 0.01, 0.005]
        .into_iter()
        .for_each(|dt| reference_leapfrog(nbody(&scene), &mut exact, dt));
    let miss = |(got, exact): (Mote, &Mote)| {
        (got.position - exact.position).norm() / (1.0 + exact.position.norm())
            + (got.velocity - exact.velocity).norm()
    };
    worst.hold("leapfrog", 2e-6, simulation.particles()?.motes().zip(&exact).map(miss))?;

    let kinetic: f64 =
        exact.iter().map(|body| body.mass * body.velocity.norm_squared() / 2.0).sum();
    let potential: f64 = (0..exact.len())
        .map(|k| exact[k].mass * field_at(nbody(&scene), &exact, k).potential / 2.0)
        .sum();
    let p: Vec3 = exact.iter().map(|body| body.mass * body.velocity).sum();
    let l: Vec3 = exact.iter().map(|body| body.mass * body.position.cross(&body.velocity)).sum();
    let expected = [kinetic + potential, kinetic, potential, p.x, p.y, p.z, l.x, l.y, l.z];
    let measured = simulation.diagnostics()?.into_iter().zip(expected);
    worst.hold("diagnostics", 5e-6, measured.map(|((_, got), expected)| (got - expected).abs()))?;
    worst.report()
}

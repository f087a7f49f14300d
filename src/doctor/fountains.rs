//! The fountain's kernels against their host reference.

use super::differences::{diagnostic_errors, distances};
use super::harness::{TestBench, WorstError, every_particle};
use crate::families::fountain::reference;
use crate::{Result, Scene, Simulation};

const FOUNTAIN: &str = "
time = { dt = 0.013, substeps = 7 }
[fountain]
gravity = [0.3, 0, -4]
emitter = [
    { position = [1, 2, 0], direction = [1, 1, 2], speed = 1, speed_variation = 0.4, spread = 70, lifetime = 0.61, count = 57 },
    { shape = 'disc', radius = 0.05, speed = 1.5, spread = 180, lifetime = 0.7, lifetime_variation = 0.5, count = 61, prewarm = false },
    { shape = 'sphere', position = [0, 1, 0.5], scatter = [0.2, 0.1, 0], speed = 1, lifetime = 0.4, lifetime_variation = 0.3, burst_interval = 0.23, delay = 0.04, count = 47 },
]
";

const FLOOR: &str =
    "obstacle = [{ plane = { point = [0, 0, -0.1] }, restitution = 0.5, friction = 0.3 }]";

const SHAPES: &str = "obstacle = [
    { plane = { point = [0, 0, -0.3], normal = [0.2, 0, 1] } },
    { sphere = { center = [0, 0, 0.3], radius = 0.15 }, restitution = 0.3 },
    { box = { min = [-0.2, -0.3, -0.002], max = [0.2, 0.3, 0] }, rotation = [10, 20, 0], position = [0, 1, 0.3] },
    { cylinder = { start = [0, 0, 0], end = [0, 0.4, 0.1], radius = 0.1 }, position = [1.25, 2, 0], restitution = 0.2 },
]";

const MESH: &str = "obstacle = [
    { mesh = 'builtin:cutwater.obj', rotation = [5, 10, 0], position = [0, 1, -0.3], restitution = 0.7 },
    { plane = { point = [0, 0, -0.5] } },
]";

const AIR: &str = "drag = 2
wind = [0.3, -0.2, 0.1]
turbulence = { speed = 0.5, size = 0.4, period = 3 }
vortex = [{ position = [0.2, 1, 0], axis = [0, 1, 3], radius = 0.5, flare = 0.2, speed = 1, inflow = 0.3, updraft = 2 }]";

pub fn check(bench: &TestBench) -> Result<String> {
    let mut worst = WorstError::default();
    // No drag, and drag on either side of where its formula changes.
    let drags = [0.0, 0.8, 30.0].map(|drag| format!("drag = {drag}\n{FLOOR}"));
    let cases = drags.iter().map(String::as_str).chain([SHAPES, MESH, AIR]);
    for case in cases.skip(if bench.quick { 3 } else { 0 }) {
        let scene = Scene::from_toml(&format!("{FOUNTAIN}{case}"))?;
        let mut simulation = Simulation::on(&scene, bench.on.clone())?;
        let steps = if bench.quick { 4 } else { 10 };
        simulation.step(steps.into())?;
        let table = scene.document().fountain.as_ref().expect("it is a fountain");
        let exact = reference::simulate(table, scene.seed(), 0.013, 7 * steps);
        worst.check("flight", 5e-5, distances(&every_particle(&simulation)?, &exact)?)?;
        let (alive, speeds) = (exact.len() as f64, exact.iter().map(|drop| drop.velocity.norm()));
        let expected = [("alive", alive), ("mean_speed", speeds.sum::<f64>() / alive)];
        worst.check("diagnostics", 1e-5, diagnostic_errors(&simulation, &expected)?)?;
    }
    worst.report()
}

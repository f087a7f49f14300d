//! The N-body kernels against the double-precision sum, body by body.

use rayon::prelude::*;

use super::harness::{TestBench, WorstError, every_particle};
use crate::compute::Variant;
use crate::families::nbody::Nbody;
use crate::families::nbody::reference::{self, field_at};
use crate::geometry::Vec3;
use crate::numeric::quantile;
use crate::particles::Particle;
use crate::{Overrides, Result, Scene, Simulation};

/// What a check reports on a device that lacks the double precision that it needs.
pub const NOT_OFFERED: &str = "not offered by this device";

/// Two clusters whose bodies differ in mass.
const CLUSTERS: &str = "G = 0.7\nsoftening = 0.05\nbodies = [
    { model = 'plummer', count = 3, mass = 1.0, position = [-1, 0, 0.5], velocity = [0, 0.2, 0] },
    { model = 'hernquist', count = 1, mass = 2.0, radius = 0.5, cutoff = 5, position = [1, 0, 0] },
]";

/// Tracers before and after the bodies with mass, in all three kinds of fixed potential.
const POTENTIALS: &str = "softening = 0.05\nbodies = [
    { model = 'rings', count = 1, rotation = [20, 0, 0] },
    { model = 'plummer', count = 2, mass = 0.5, cutoff = 4 },
    { model = 'cold-sphere', count = 1, mass = 0, radius = 3 },
]\npotential = [
    { model = 'nfw', mass = 3, radius = 6 },
    { model = 'miyamoto-nagai', mass = 1, radius = 1, thickness = 0.3 },
    { model = 'point-mass', mass = 0.2, position = [0, 4, 0] },
]";

/// Inputs that break other codes. Listed bodies come first, so that they are always compared.
const HARD: [(&str, &str); 8] = [
    ("two clusters", CLUSTERS),
    ("tracers and fixed potentials", POTENTIALS),
    (
        "a crowd at one point",
        "softening = 0.01\nbodies = [{ model = 'cold-sphere', radius = 1e-30, position = [1, 1, 1] }, { model = 'plummer' }]",
    ),
    (
        "an escaper",
        "softening = 0.01\nbodies = [{ mass = 1e-4, position = [1e12, 3e11, 0] }, { model = 'plummer', radius = 0.1 }]",
    ),
    (
        "SI values",
        "units = 'si'\nsoftening = 1e8\nbodies = [{ mass = 2e30, position = [1e11, 0, 0] }, { model = 'plummer', mass = 2e30, radius = 1e11 }]",
    ),
    (
        "a system far from the origin",
        "softening = 0.01\nbodies = [{ model = 'plummer', position = [1e9, -2e9, 3e7] }]",
    ),
    (
        "masses over twelve orders",
        "softening = 0.001\nbodies = [{ mass = 1e12 }, { model = 'cold-sphere', mass = 300 }]",
    ),
    (
        "an unsoftened close pair",
        "softening = 0\nbodies = [{ mass = 0.01, position = [0.5, 0, 0] }, { mass = 0.02, position = [0.5, 1e-5, 0] }, { model = 'plummer' }]",
    ),
];

pub fn scene_of(table: &str, choices: &str, count: usize) -> Result<Scene> {
    Scene::from_toml(&format!("time.dt = 0.01\n[nbody]\n{choices}\n{table}"))?.with_count(count)
}

pub fn nbody(scene: &Scene) -> &Nbody {
    scene.document().nbody.as_ref().expect("these scenes are N-body")
}

/// The errors in acceleration and potential of the first bodies and a few hundred others, relative
/// to the sum of the pulls on each.
pub fn force_errors(bench: &TestBench, scene: &Scene) -> Result<Vec<f64>> {
    let particles = every_particle(&Simulation::on(scene, bench.on.clone())?)?;
    let (bodies, nbody): (Vec<_>, _) = (particles.iter().collect(), nbody(scene));
    let column = |index: usize, body: usize| particles.columns[index].values[body];
    let spread = (0..bodies.len()).rev().step_by(bodies.len().div_ceil(300));
    let compared: Vec<_> = (0..bodies.len().min(3)).chain(spread).collect();
    let errors = compared.into_par_iter().map(|body| {
        let exact = field_at(nbody, &bodies, body);
        let miss = Vec3::from_fn(|axis, _| column(axis, body)) - exact.acceleration;
        let relative = |miss: f64, size: f64| if miss == 0.0 { 0.0 } else { miss / size };
        relative(miss.norm(), exact.gross)
            + relative(column(3, body) - exact.potential, exact.potential).abs()
    });
    Ok(errors.collect())
}

/// Tries the awkward counts and the hard inputs with one choice of solver and precision. The limits
/// are for the ordinary clusters, and for the rest.
fn forces(bench: &TestBench, choices: &str, limits: [f64; 2]) -> Result<WorstError> {
    // NVIDIA's kernel for each pair once takes over above one count, and changes shape above another.
    let (counts, large): (&[usize], &[usize]) = match bench.on.tuning.variant {
        _ if bench.quick => (&[2, 130], &[40]),
        Variant::Nvidia => (&[2, 255, 257, 1000, 9001], &[2000, 12_289, 100_003]),
        _ => (&[2, 255, 257, 1000, 9001], &[2000]),
    };
    let mut worst = WorstError::default();
    let alone = scene_of("bodies = [{ model = 'plummer' }]", choices, 1)?;
    worst.check("a lone body", limits[0], force_errors(bench, &alone)?)?;
    let cases = counts.iter().map(|count| (HARD[0], count));
    for ((name, table), &count) in
        cases.chain(HARD.into_iter().flat_map(|case| large.iter().map(move |n| (case, n))))
    {
        let limit = limits[usize::from(table != CLUSTERS)];
        worst.check(
            &format!("{name} among {count}"),
            limit,
            force_errors(bench, &scene_of(table, choices, count)?)?,
        )?;
    }
    Ok(worst)
}

/// The hard inputs get a wider limit. Where many bodies pull alike, the rounding errors in a partial sum of
/// 512 all have one sign.
pub fn direct(bench: &TestBench) -> Result<String> {
    forces(bench, "solver = 'direct'\nprecision = 'single'", [5e-6, 1.5e-5])?.report()
}

pub fn direct_double(bench: &TestBench) -> Result<String> {
    if !bench.on.tuning.has_double {
        return Ok(NOT_OFFERED.into());
    }
    // Far from the origin, the positions that the reference is given have lost seven digits.
    let mut worst = forces(bench, "solver = 'direct'\nprecision = 'double'", [1e-13, 2e-5])?;
    let counts: &[usize] =
        if bench.on.tuning.variant == Variant::Nvidia { &[70, 12_289, 100_003] } else { &[70] };
    for (table, &count) in
        [CLUSTERS, POTENTIALS].into_iter().flat_map(|table| counts.iter().map(move |n| (table, n)))
    {
        let scene = scene_of(table, "solver = 'direct'\nprecision = 'double'", count)?;
        worst.check(
            &format!("double precision among {count}"),
            1e-13,
            force_errors(bench, &scene)?,
        )?;
    }
    worst.report()
}

pub fn tree(bench: &TestBench) -> Result<String> {
    let mut worst = forces(bench, "solver = 'tree'\nprecision = 'single'", [3e-3; 2])?;
    // A walk takes at most about four turns for each body.
    let count = if bench.on.device.cuts_loops_short() { 12_000 } else { 20_000 };
    for accuracy in if bench.quick { &[][..] } else { &[2e-3, 2e-4, 2e-5] } {
        let overrides = Overrides::default()
            .count(count)
            .set("nbody.solver", "tree")
            .set("nbody.accuracy", accuracy);
        let simulation =
            Simulation::on(&Scene::load_with("plummer", &overrides)?, bench.on.clone())?;
        let errors = simulation.solver().force_errors(&bench.on)?.unwrap_or(vec![f64::NAN]);
        worst.check("the median error", 1.5 * accuracy, [quantile(errors.iter().copied(), 0.5)])?;
        worst.check("the 99th percentile", 10.0 * accuracy, [quantile(errors, 0.99)])?;
    }
    worst.report()
}

/// Where `bodies` are at the time `end`, by this many `steps` of a fourth-order integrator on the host.
pub fn integrated_on_host(
    scene: &Scene,
    mut bodies: Vec<Particle>,
    (end, steps): (f64, u32),
) -> Vec<Particle> {
    let dt = end / f64::from(steps);
    (0..steps).for_each(|_| reference::fourth_order(nbody(scene), &mut bodies, dt));
    bodies
}

/// How far each of a simulation's bodies is from its `exact` position and velocity.
pub fn orbit_errors(simulation: &Simulation, exact: &[Particle]) -> Result<Vec<f64>> {
    let miss = |(got, exact): (Particle, &Particle)| {
        (got.position - exact.position).norm() / (1.0 + exact.position.norm())
            + (got.velocity - exact.velocity).norm()
    };
    Ok(every_particle(simulation)?.iter().zip(exact).map(miss).collect())
}

/// Each precision that the device has, with the error that rounding may cause.
fn precisions(bench: &TestBench) -> impl Iterator<Item = (&'static str, f64)> {
    [("single", 5e-6), ("double", 1e-12)]
        .into_iter()
        .take(1 + usize::from(bench.on.tuning.has_double))
}

/// A few bodies share one launch, and more have a launch for each stage.
pub const SYSTEMS: [(&str, usize); 3] = [(CLUSTERS, 70), (POTENTIALS, 70), (POTENTIALS, 9)];

pub fn leapfrog(bench: &TestBench) -> Result<String> {
    let mut worst = WorstError::default();
    for ((precision, limit), (table, count)) in
        precisions(bench).flat_map(|p| SYSTEMS.map(|system| (p, system)))
    {
        let scene = scene_of(table, &format!("precision = '{precision}'"), count)?;
        let mut simulation = Simulation::on(&scene, bench.on.clone())?;
        let mut exact: Vec<_> = every_particle(&simulation)?.iter().collect();
        simulation.run_until(0.025)?;
        [0.01, 0.01, 0.005]
            .into_iter()
            .for_each(|dt| reference::leapfrog(nbody(&scene), &mut exact, dt));
        worst.check("leapfrog", limit, orbit_errors(&simulation, &exact)?)?;
        let measured =
            simulation.diagnostics()?.into_iter().zip(reference::totals(nbody(&scene), &exact));
        worst.check(
            "diagnostics",
            limit,
            measured.map(|((_, got), expected)| (got - expected).abs()),
        )?;
    }
    worst.report()
}

pub fn hermite(bench: &TestBench) -> Result<String> {
    let mut worst = WorstError::default();
    let (end, steps) = if bench.quick { (0.001, 8) } else { (0.1, 800) };
    for ((precision, limit), (table, count)) in
        precisions(bench).flat_map(|p| SYSTEMS.map(|system| (p, system)))
    {
        let text = format!(
            "time = {{ dt = 1, substeps = 3 }}\n[nbody]\nintegrator = 'hermite'\nsteps = 'shared'\nprecision = '{precision}'\n{table}"
        );
        let scene = Scene::from_toml(&text)?.with_count(count)?;
        let mut simulation = Simulation::on(&scene, bench.on.clone())?;
        let exact =
            integrated_on_host(&scene, every_particle(&simulation)?.iter().collect(), (end, steps));
        simulation.run_until(end)?;
        // Over a fraction of an orbit, the error stays below the tolerance.
        worst.check(
            "Hermite",
            f64::max(limit, nbody(&scene).tolerance),
            orbit_errors(&simulation, &exact)?,
        )?;
    }
    worst.report()
}

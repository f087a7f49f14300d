//! Softening kernels, periodic boxes and leapfrog's individual steps, against double-precision sums.

use super::gravity::{force_errors, integrated_on_host, nbody, orbit_errors, scene_of};
use super::harness::{TestBench, WorstError, every_particle};
use crate::families::nbody::reference::Sources;
use crate::geometry::Vec3;
use crate::numeric::quantile;
use crate::{Result, Scene, Simulation};

/// Light bodies with a short softening among heavy ones with a long one, and tracers with the scene's.
const MIXED: &str = "softening = 0.05\nbodies = [
    { model = 'plummer', count = 4, mass = 0.3, radius = 0.3, cutoff = 2, softening = 0.03 },
    { model = 'hernquist', count = 2, mass = 2.0, cutoff = 4, softening = 0.15 },
    { model = 'cold-sphere', count = 1, mass = 0 },
]";
const ALIKE: &str = "softening = 0.1\nbodies = [{ model = 'hernquist', cutoff = 4 }]";

const LAWS: [(&str, &str); 3] = [("spline", ALIKE), ("spline", MIXED), ("plummer", MIXED)];

/// A nearly even lattice, and clumps that reach across the faces.
const LATTICE: &str = "box = 50\nbodies = [{ model = '2lpt' }]
cosmology = { omega_matter = 0.3, hubble = 0.7, start_redshift = 49 }";
const CLUMPS: &str = "box = 10\nsoftening = 0.04\nbodies = [
    { model = 'hernquist', count = 2, radius = 0.3, cutoff = 3, position = [0.2, 9.9, 5] },
    { model = 'plummer', count = 1, mass = 2, radius = 3, position = [6, 4, -1] },
]";

/// Compares the end of a short run with that of a fourth-order integration in short steps.
fn check_orbits(
    worst: &mut WorstError,
    bench: &TestBench,
    scene: &Scene,
    limit: f64,
) -> Result<()> {
    let (end, steps) = if bench.quick { (0.01, 4) } else { (0.1, 200) };
    let mut simulation = Simulation::on(scene, bench.on.clone())?;
    let exact =
        integrated_on_host(scene, every_particle(&simulation)?.iter().collect(), (end, steps));
    simulation.run_until(end)?;
    worst.check("orbits", limit, orbit_errors(&simulation, &exact)?)
}

pub fn softenings(bench: &TestBench) -> Result<String> {
    let (mut worst, count) = (WorstError::default(), if bench.quick { 140 } else { 4000 });
    for (kernel, table) in LAWS {
        for (solver, limit) in [("direct", 5e-6), ("tree", 3e-3)] {
            let choices =
                format!("softening_kernel = '{kernel}'\nsolver = '{solver}'\nprecision = 'single'");
            worst.check(
                &format!("{kernel}, {solver}"),
                limit,
                force_errors(bench, &scene_of(table, &choices, count)?)?,
            )?;
        }
    }
    for steps in ["shared", "individual"].into_iter().filter(|_| bench.on.tuning.has_double) {
        let choices =
            format!("softening_kernel = 'spline'\nintegrator = 'hermite'\nsteps = '{steps}'");
        check_orbits(
            &mut worst,
            bench,
            &scene_of(MIXED, &choices, if bench.quick { 14 } else { 70 })?,
            1e-7,
        )?;
    }
    worst.report()
}

pub fn periodic(bench: &TestBench) -> Result<String> {
    let (mut worst, count) = (WorstError::default(), if bench.quick { 125 } else { 4096 });
    let cases = [
        (CLUMPS, "solver = 'tree'"),
        (LATTICE, "solver = 'tree'"),
        (CLUMPS, "solver = 'direct'\nsoftening_kernel = 'spline'"),
    ];
    for (table, choices) in cases.into_iter().take(if bench.quick { 1 } else { 3 }) {
        let scene = scene_of(table, choices, count)?;
        let found = every_particle(&Simulation::on(&scene, bench.on.clone())?)?;
        let (bodies, accuracy): (Vec<_>, _) = (found.iter().collect(), nbody(&scene).accuracy);
        let sample: Vec<_> = (0..count).step_by(count.div_ceil(400)).collect();
        let exact = Sources::new(nbody(&scene), &bodies, None).fields_at(&sample);
        let pull = quantile(exact.iter().map(|it| it.acceleration.norm()), 0.5);
        let depth = quantile(exact.iter().map(|it| it.potential.abs()), 0.5);
        let (each, at) = (sample.iter().zip(&exact), |column: usize, body: usize| {
            found.columns[column].values[body]
        });
        let errors = each.clone().map(|(&body, exact)| {
            (Vec3::from_fn(|axis, _| at(axis, body)) - exact.acceleration).norm() / pull
        });
        worst.check("the median error", accuracy, [quantile(errors.clone(), 0.5)])?;
        worst.check("the 99th percentile", 10.0 * accuracy, [quantile(errors, 0.99)])?;
        worst.check(
            "the potential",
            10.0 * accuracy,
            each.map(|(&body, exact)| (at(3, body) - exact.potential).abs() / depth),
        )?;
    }
    worst.report()
}

pub fn individual_leapfrog(bench: &TestBench) -> Result<String> {
    let mut worst = WorstError::default();
    for (solver, limit) in [("direct", 5e-5), ("tree", 2e-4)] {
        let choices = format!(
            "solver = '{solver}'\nintegrator = 'leapfrog'\nsoftening_kernel = 'spline'\nsteps = 'individual'\nstep_accuracy = {}",
            if bench.quick { 2e-4 } else { 5e-5 }
        );
        let table = format!("{MIXED}\npotential = [{{ model = 'nfw', mass = 3, radius = 6 }}]");
        check_orbits(
            &mut worst,
            bench,
            &scene_of(&table, &choices, if bench.quick { 42 } else { 140 })?,
            limit,
        )?;
    }
    worst.report()
}

//! The fountain, boids and SPH kernels against their host references.

use super::{Trial, Worst, require};
use crate::families::{boids, fountain, sph};
use crate::particles::{Float4, Mote, Vec3, xyz};
use crate::scene::Staging;
use crate::solver::Canvas;
use crate::{Overrides, Particles, Result, Scene, Simulation};

/// How far apart two states are, for particles that move about a unit length at a unit speed.
fn distance(a: Mote, b: Mote) -> f64 {
    (a.position - b.position).norm() + (a.velocity - b.velocity).norm()
}

fn distances<'a>(a: &'a Particles, b: &'a Particles) -> Result<impl Iterator<Item = f64> + 'a> {
    require(a.id == b.id, || {
        format!("{} particles are present, and {} should be", a.len(), b.len())
    })?;
    Ok(a.motes().zip(b.motes()).map(|(a, b)| distance(a, b)))
}

/// How far the named diagnostics are from `expected`, relatively.
fn misses(simulation: &Simulation, expected: &[(&str, f64)]) -> Result<Vec<f64>> {
    let measured = simulation.diagnostics()?;
    let miss = |&(name, value): &(&str, f64)| {
        let got =
            measured.iter().find(|(known, _)| known == name).map_or(f64::NAN, |(_, got)| *got);
        (got / value - 1.0).abs()
    };
    Ok(expected.iter().map(miss).collect())
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

const FOUNTAIN: &str = "
time = { dt = 0.013, substeps = 7 }
[fountain]
gravity = [0.3, 0, -4]
floor = { height = -0.1, restitution = 0.5, friction = 0.3 }
emitter = [
    { position = [1, 2, 0], direction = [1, 1, 2], speed = 1, speed_variation = 0.4, spread = 70, lifetime = 0.61, count = 57 },
    { speed = 1.5, spread = 180, lifetime = 2.3, count = 131, prewarm = false },
]";

pub fn fountain(trial: &Trial) -> Result<String> {
    let mut worst = Worst::default();
    // No drag, and drag on either side of where its formula changes.
    for drag in [0.0, 0.8, 30.0] {
        let scene = Scene::from_toml(
            &FOUNTAIN.replace("[fountain]", &format!("[fountain]\ndrag = {drag}")),
        )?;
        let mut simulation = Simulation::on(&scene, trial.on.clone())?;
        simulation.step(10)?;
        let table = scene.document().fountain.as_ref().expect("it is a fountain");
        let exact = fountain::reference::simulate(table, scene.seed(), 0.013, 70);
        worst.hold("flight", 5e-5, distances(&simulation.particles()?, &exact)?)?;
        let speed = mean(exact.velocity.iter().map(|&v| Vec3::from(v).norm()));
        let expected = [("alive", exact.len() as f64), ("mean_speed", speed)];
        worst.hold("diagnostics", 1e-5, misses(&simulation, &expected)?)?;
    }
    worst.report()
}

pub fn boids(trial: &Trial) -> Result<String> {
    let mut worst = Worst::default();
    let cases = [
        ("periodic", 3, 270, 0),
        ("walls", 2, 120, 0),
        ("open", 3, 360, 0),
        ("periodic", 2, 360, 2),
        ("walls", 3, 360, 3),
    ];
    for (boundary, dimensions, view, noise) in cases {
        let overrides = Overrides::default()
            .count(if trial.quick { 100 } else { 1201 })
            .set("boids.model", if noise > 0 { "vicsek" } else { "reynolds" })
            .set("boids.noise", noise)
            .set("boids.boundary", boundary)
            .set("boids.dimensions", dimensions)
            .set("boids.count", if dimensions == 2 { 3000 } else { 100_000 })
            .set("boids.field_of_view", view);
        let scene = Scene::load_with("flock", &overrides)?;
        let table = scene.document().boids.as_ref().expect("it is a flock");
        let mut simulation = Simulation::on(&scene, trial.on.clone())?;
        // Flocks are chaotic, so each sub-interval is checked from where the device left off.
        for interval in 0..if trial.quick { 1 } else { 3 } {
            let exact = boids::reference::advance(
                table,
                &simulation.particles()?,
                scene.time().fixed_dt(),
                scene.seed(),
                interval,
            );
            simulation.step(1)?;
            let flock = simulation.particles()?;
            let errors: Vec<_> = flock
                .motes()
                .zip(exact)
                .filter_map(|(got, exact)| Some(distance(got, exact?)))
                .collect();
            require(10 * errors.len() > 9 * flock.len(), || {
                "too few boids could be compared".into()
            })?;
            worst.hold(boundary, 5e-5, errors)?;
            let headings: Vec3 = flock.motes().map(|boid| boid.velocity.normalize()).sum();
            worst.hold(
                "polarisation",
                1e-4,
                misses(&simulation, &[("polarisation", headings.norm() / flock.len() as f64)])?,
            )?;
        }
    }
    worst.report()
}

/// Water that is thrown at a wall and an obstacle, in a tank that is no multiple of the spacing.
const TANK: &str = "
time.dt = 0.0004
[sph]
spacing = 0.1
tank = { min = [1, 0, 0], max = [1.83, 0.3, 0.5] }
fluid = [
    { box = { min = [1, 0, 0], max = [1.4, 0.3, 0.4] }, velocity = [-0.5, 0.2, 0] },
    { box = { min = [1.4, 0, 0], max = [1.83, 0.3, 0.2] }, velocity = [0.3, 0, -0.2] },
]
obstacle = [{ box = { min = [1.6, 0.1, 0], max = [1.7, 0.2, 0.3] } }]
";

pub fn sph(trial: &Trial) -> Result<String> {
    let mut worst = Worst::default();
    let intervals = if trial.quick { 2 } else { 40 };
    let cases = [
        "dimensions = 3\nsmoothing = 1.3",
        "dimensions = 2\nwalls = 'no-slip'\nviscosity = 0.05\nartificial_viscosity = 0.1\nlid = true",
        "dimensions = 2\nsmoothing = 1.5\nperiodic = [true, false, false]\nshake = { amplitude = [0.01, 0, 0.005], period = 0.3 }",
        "dimensions = 2\nwalls = 'no-slip'\npaddle = { wave_height = 0.05, period = 0.5 }",
    ];
    for case in cases {
        let scene = Scene::from_toml(&format!("{TANK}{case}"))?;
        let table = scene.document().sph.as_ref().expect("it is a tank");
        let mut simulation = Simulation::on(&scene, trial.on.clone())?;
        simulation.step(intervals.into())?;
        let (water, exact) =
            (simulation.particles()?, sph::reference::simulate(table, 0.0004, intervals));
        worst.hold("motion", 1e-4, distances(&water, &exact)?)?;
        let densities = water.columns[0].values.iter().zip(&exact.columns[0].values);
        worst.hold("density", 5e-6, densities.map(|(got, exact)| (got / exact - 1.0).abs()))?;
        let kinetic = exact.motes().map(|p| p.mass * p.velocity.norm_squared() / 2.0).sum();
        let potential = exact.motes().map(|p| p.mass * 9.81 * p.position.z).sum();
        worst.hold(
            "energies",
            1e-4,
            misses(&simulation, &[("kinetic", kinetic), ("potential", potential)])?,
        )?;
    }

    // At the start, still water reads as hydrostatics says.
    let pond = Simulation::on(&Scene::from_toml(POND)?, trial.on.clone())?.gauges()?;
    let [depth, pressure, _, _, lift] = std::array::from_fn(|column| pond[column].1);
    let gauges = [(depth, 0.8), (pressure, 9810.0 * 0.7), (lift, 9810.0 * 0.09)];
    worst.hold("gauges", 0.03, gauges.map(|(got, exact)| (got / exact - 1.0).abs()))?;
    worst.report()
}

const POND: &str = "[sph]
dimensions = 2
spacing = 0.05
fluid = [{ box = { min = [0, 0, 0], max = [1, 0, 0.8] } }]
obstacle = [{ name = 'block', box = { min = [0.45, 0, 0.25], max = [0.75, 0, 0.55] } }]
gauge = [{ name = 'H', height = [0.1, 0, 0] }, { name = 'P', pressure = [0, 0, 0.1] }, { name = 'F', force = 'block' }]";

/// A small scene of each family, coloured by speed.
pub fn small_scenes(count: usize) -> Result<Vec<Scene>> {
    let overrides =
        Overrides::default().count(count).set("view.color", "speed").set("time.substeps", 2);
    ["fountain", "plummer", "flock", "dam-break"]
        .iter()
        .map(|name| Scene::load_with(name, &overrides))
        .collect()
}

/// Holds painted points to the particles. Their order is the solver's own affair, so each particle
/// is matched with the nearest point.
pub(super) fn hold_painting(
    worst: &mut Worst,
    (points, colors): (Vec<Float4>, Vec<[u8; 4]>),
    simulation: &Simulation,
    staging: &Staging,
) -> Result<()> {
    let (particles, name) = (simulation.particles()?, simulation.scene().name());
    let shown = points.iter().filter(|point| point[3] > 0.0).count();
    require(shown == particles.len(), || {
        format!("{name}: {shown} of {} particles are drawn", particles.len())
    })?;
    let errors = particles.motes().map(|mote| {
        let place = staging.frame.enter(mote.position);
        let [low, high] = staging.range;
        let along = 255.0 * ((mote.velocity.norm() - low) / (high - low)).clamp(0.0, 1.0);
        let shades =
            [along.floor(), along.ceil()].map(|shade| &staging.palette[shade as usize][..3]);
        let alike = points.iter().zip(&colors).filter(|(_, color)| shades.contains(&&color[..3]));
        alike
            .map(|(&point, _)| (xyz(point) - place).norm() / (1.0 + place.norm()))
            .fold(f64::INFINITY, f64::min)
    });
    worst.hold(name, 1e-6, errors)
}

pub fn painting(trial: &Trial) -> Result<String> {
    let (on, mut worst) = (&trial.on, Worst::default());
    for scene in small_scenes(if trial.quick { 30 } else { 700 })? {
        let (mut simulation, staging, count) =
            (Simulation::on(&scene, on.clone())?, scene.staging()?, scene.count());
        simulation.step(1)?;
        let (points, colors) = &on.allocate(|layout| {
            (layout.scratch("points", count), layout.scratch("colors", count))
        })?;
        let Staging { frame, quantity, range, .. } = staging;
        let palette = &on.upload("palette", &staging.palette)?;
        simulation.submit_painting(&Canvas { points, colors, palette, frame, quantity, range })?;
        hold_painting(&mut worst, (on.read(points)?, on.read(colors)?), &simulation, &staging)?;
    }
    worst.report()
}

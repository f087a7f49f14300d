//! The SPH and painting kernels against their host references.

use super::bench::{TestBench, WorstError, every_particle, require};
use crate::families::sph;
use crate::geometry::{Float4, xyz};
use crate::particles::Particle;
use crate::scene::ResolvedView;
use crate::solver::{Canvas, Mark, PaintBuffers};
use crate::{DeviceKind, Overrides, Particles, Result, Scene, Simulation};

/// How far apart two states are, for particles that move about a unit length at a unit speed.
pub(super) fn distance(a: Particle, b: Particle) -> f64 {
    (a.position - b.position).norm() + (a.velocity - b.velocity).norm()
}

pub(super) fn distances<'a>(
    a: &'a Particles,
    b: &'a Particles,
) -> Result<impl Iterator<Item = f64> + 'a> {
    require(a.id == b.id, || {
        format!("{} particles are present, and {} should be", a.len(), b.len())
    })?;
    Ok(a.iter().zip(b.iter()).map(|(a, b)| distance(a, b)))
}

/// How far the named diagnostics are from `expected`, relatively.
pub(super) fn misses(simulation: &Simulation, expected: &[(&str, f64)]) -> Result<Vec<f64>> {
    let measured = simulation.diagnostics()?;
    let miss = |&(name, value): &(&str, f64)| {
        let got =
            measured.iter().find(|(known, _)| known == name).map_or(f64::NAN, |(_, got)| *got);
        (got / value - 1.0).abs()
    };
    Ok(expected.iter().map(miss).collect())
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

pub fn sph(bench: &TestBench) -> Result<String> {
    let mut worst = WorstError::default();
    let intervals = if bench.quick { 2 } else { 40 };
    let cases = [
        "dimensions = 3\nsmoothing = 1.3",
        "dimensions = 2\nwalls = 'no-slip'\nviscosity = 0.05\nartificial_viscosity = 0.1\nlid = true",
        "dimensions = 2\nsmoothing = 1.5\nperiodic = [true, false, false]\nshake = { amplitude = [0.01, 0, 0.005], period = 0.3 }",
        "dimensions = 2\nwalls = 'no-slip'\npaddle = { wave_height = 0.05, period = 0.5 }",
        "dimensions = 2\nsmoothing = 1.25\nmethod = 'delta'\nviscosity = 0.05\nmotion = { angle = [0, 3, 0], period = 0.4 }",
    ];
    let cases = cases.map(|case| format!("{TANK}{case}"));
    let lid = "dimensions = 2\nsmoothing = 1.25\nlid = true\nlid_velocity = [1, 0, 0]\nwalls = 'no-slip'\nviscosity = 0.05";
    let full = TANK.replace("0.4] }", "0.5] }").replace("0.2] }, v", "0.5] }, v") + lid;
    // Each has kernels of its own to build.
    for case in cases.into_iter().chain([full]).take(if bench.quick { 2 } else { 6 }) {
        let scene = Scene::from_toml(&case)?;
        let table = scene.document().sph.as_ref().expect("it is a tank");
        let mut simulation = Simulation::on(&scene, bench.on.clone())?;
        let placed = every_particle(&simulation)?;
        simulation.step(intervals.into())?;
        let (water, exact) = (
            every_particle(&simulation)?,
            sph::reference::simulate(table, &placed, 0.0004, intervals),
        );
        worst.hold("motion", 1e-4, distances(&water, &exact)?)?;
        let densities = water.columns[0].values.iter().zip(&exact.columns[0].values);
        worst.hold("density", 5e-6, densities.map(|(got, exact)| (got / exact - 1.0).abs()))?;
        let kinetic = exact.iter().map(|p| p.mass * p.velocity.norm_squared() / 2.0).sum();
        let potential = exact.iter().map(|p| p.mass * 9.81 * p.position.z).sum();
        worst.hold(
            "energies",
            1e-4,
            misses(&simulation, &[("kinetic", kinetic), ("potential", potential)])?,
        )?;
    }

    // At the start, still water reads as hydrostatics says.
    let pond = Simulation::on(&Scene::from_toml(POND)?, bench.on.clone())?.gauges()?;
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

/// A drop that falls through the air, in a tank that is too large for it to reach.
const IN_THE_AIR: &str = "time.dt = 0.002
[sph]
dimensions = 2
spacing = 0.1
sound_speed = 12
gravity = [0, 0, -2]
tank = { min = [0, 0, 0], max = [3, 0, 1.8] }
fluid = [{ box = { min = [0.6, 0, 0.6], max = [1, 0, 1] } }]";

/// The drop is thick and has a skin, and a jet pours beside it.
const BESIDE_A_JET: &str = "viscosity = 1
surface_tension = 100
inlet = [{ box = { min = [2.4, 0, 0.6], max = [2.4, 0, 0.8] }, velocity = [1.5, 0, 0] }]
outlet = [{ face = 'x-max' }]";

/// A block of a quarter of its mass strikes it from above.
const UNDER_A_BLOCK: &str = "gauge = [{ name = 'R', pose = 'it' }]
obstacle = [{ name = 'it', box = { min = [0.6, 0, 1], max = [1, 0, 1.2] }, mass = 40, velocity = [0, 0, -0.5] }]";

/// Forces within a system cannot move its centre of mass, so that falls as Galileo says.
pub fn sph_bodies(bench: &TestBench) -> Result<String> {
    let (mut worst, intervals) = (WorstError::default(), if bench.quick { 2 } else { 60 });
    // With few neighbours each item searches alone, and a CPU builds such kernels far sooner.
    let is_brief = bench.quick || bench.on.device.kind() == DeviceKind::Cpu;
    let smoothing = if is_brief { 1.25 } else { 1.5 };
    for (keys, block, inflow) in [(BESIDE_A_JET, 0.0, 1.5), (UNDER_A_BLOCK, 40.0, 0.0)] {
        let scene = Scene::from_toml(&format!("{IN_THE_AIR}\nsmoothing = {smoothing}\n{keys}"))?;
        let mut simulation = Simulation::on(&scene, bench.on.clone())?;
        let moment = |simulation: &Simulation| -> Result<f64> {
            let drop = simulation.particles()?;
            let of_drop: f64 = drop.iter().take(16).map(|it| it.mass * it.position.z).sum();
            Ok(of_drop + block * simulation.gauges()?.get(2).map_or(0.0, |(_, z)| *z))
        };
        let before = moment(&simulation)?;
        simulation.step(intervals)?;
        let time = simulation.time();
        let fall = (before - moment(&simulation)? - 0.5 * block * time) / (160.0 + block);
        worst.hold("fall", 2e-4, [(fall - time * time).abs()])?;
        let entered = (simulation.particles()?.len() - 16) as f64;
        worst.hold("inflow", 0.5, [(entered - 2.0 * (inflow * time / 0.1).round()).abs()])?;
    }
    worst.report()
}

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
    worst: &mut WorstError,
    (points, colors): (Vec<Float4>, Vec<Mark>),
    simulation: &Simulation,
    resolved_view: &ResolvedView,
) -> Result<()> {
    let (particles, name) = (simulation.particles()?, simulation.scene().name());
    let shown = points.iter().filter(|point| point[3] > 0.0).count();
    require(shown == particles.len(), || {
        format!("{name}: {shown} of {} particles are drawn", particles.len())
    })?;
    let palette = resolved_view.palette.colors();
    let errors = particles.iter().map(|get| {
        let place = resolved_view.coloring.frame.enter(get.position);
        let [low, high] = resolved_view.coloring.range;
        let along = 255.0 * ((get.velocity.norm() - low) / (high - low)).clamp(0.0, 1.0);
        let shades = [along.floor(), along.ceil()].map(|shade| &palette[shade as usize][..3]);
        let alike = points.iter().zip(&colors).filter(|(_, color)| shades.contains(&&color[..3]));
        alike
            .map(|(&point, _)| (xyz(point) - place).norm() / (1.0 + place.norm()))
            .fold(f64::INFINITY, f64::min)
    });
    worst.hold(name, 1e-6, errors)
}

pub fn painting(bench: &TestBench) -> Result<String> {
    let (on, mut worst) = (&bench.on, WorstError::default());
    for scene in small_scenes(if bench.quick { 30 } else { 700 })? {
        let (mut simulation, resolved_view, count) =
            (Simulation::on(&scene, on.clone())?, scene.resolved_view()?, scene.count());
        simulation.step(1)?;
        let (points, colors) = &on.allocate(|layout| {
            (layout.scratch("points", count), layout.scratch("colors", count))
        })?;
        let (paint_buffers, coloring) =
            (&on.allocate(PaintBuffers::declare)?, resolved_view.coloring);
        paint_buffers.prepare(on, &resolved_view.palette.colors())?;
        simulation.submit_painting(&Canvas::new(points, colors, paint_buffers, coloring))?;
        hold_painting(
            &mut worst,
            (on.read(points)?, on.read(colors)?),
            &simulation,
            &resolved_view,
        )?;
    }
    worst.report()
}

//! The SPH kernels against their host reference, and against hydrostatics and free fall.

use super::differences::{diagnostic_errors, distances};
use super::harness::{TestBench, WorstError, every_particle};
use crate::families::sph;
use crate::{DeviceKind, Result, Scene, Simulation};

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
        worst.check("motion", 1e-4, distances(&water, &exact)?)?;
        let densities = water.columns[0].values.iter().zip(&exact.columns[0].values);
        worst.check("density", 5e-6, densities.map(|(got, exact)| (got / exact - 1.0).abs()))?;
        let kinetic = exact.iter().map(|p| p.mass * p.velocity.norm_squared() / 2.0).sum();
        let potential = exact.iter().map(|p| p.mass * 9.81 * p.position.z).sum();
        worst.check(
            "energies",
            1e-4,
            diagnostic_errors(&simulation, &[("kinetic", kinetic), ("potential", potential)])?,
        )?;
    }

    // At the start, still water reads as hydrostatics says.
    let pond = Simulation::on(&Scene::from_toml(POND)?, bench.on.clone())?.gauges()?;
    let [depth, pressure, _, _, lift] = std::array::from_fn(|column| pond[column].1);
    let gauges = [(depth, 0.8), (pressure, 9810.0 * 0.7), (lift, 9810.0 * 0.09)];
    worst.check("gauges", 0.03, gauges.map(|(got, exact)| (got / exact - 1.0).abs()))?;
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

/// The drop is viscous and has surface tension, and an inlet pours water beside it.
const BESIDE_A_JET: &str = "viscosity = 1
surface_tension = 100
inlet = [{ box = { min = [2.4, 0, 0.6], max = [2.4, 0, 0.8] }, velocity = [1.5, 0, 0] }]
outlet = [{ face = 'x-max' }]";

/// A block of a quarter of its mass strikes it from above.
const UNDER_A_BLOCK: &str = "gauge = [{ name = 'R', pose = 'it' }]
obstacle = [{ name = 'it', box = { min = [0.6, 0, 1], max = [1, 0, 1.2] }, mass = 40, velocity = [0, 0, -0.5] }]";

/// Internal forces cannot move a system's centre of mass, so it must be in free fall.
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
        worst.check("fall", 2e-4, [(fall - time * time).abs()])?;
        let entered = (simulation.particles()?.len() - 16) as f64;
        worst.check("inflow", 0.5, [(entered - 2.0 * (inflow * time / 0.1).round()).abs()])?;
    }
    worst.report()
}

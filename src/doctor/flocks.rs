//! The boids' kernels against their host reference.

use super::differences::{diagnostic_errors, distance};
use super::harness::{TestBench, WorstError, every_particle, require};
use crate::families::boids::reference::{self, SubInterval};
use crate::geometry::Vec3;
use crate::{Result, Scene, Simulation};

const OTHERS: &str = "boundary = 'open'
field_of_view = 360
noise = 0.3
obstacle = [{ sphere = { center = [2, 2, 2], radius = 0.8 } }, { box = { min = [3.5, 0, 1], max = [4, 3, 3] }, rotation = [0, 20, 0] }]
attractor = [{ position = [1, 1, 1], radius = 0.5 }]
predator = [{ position = [4, 4, 4] }, { radius = 2 }]";

/// The domain's side and the table's other keys. The radius is 1 unless they say otherwise.
const CASES: [(f64, &str); 9] = [
    (5.3, ""),
    (10.9, "boundary = 'walls'\ndimensions = 2\nfield_of_view = 120"),
    (5.0, OTHERS),
    (9.7, "model = 'vicsek'\ndimensions = 2\nnoise = 2\nspeed = 0.03"),
    (5.0, "model = 'vicsek'\nboundary = 'walls'\nnoise = 3\nspeed = 0.03"),
    // Under three cells wide, and without noise.
    (2.4, "model = 'vicsek'\nspeed = 0.03"),
    (11.0, "model = 'vicsek'\ndimensions = 2\nnoise = 0.6\nnoise_kind = 'vectorial'\nspeed = 0.03"),
    (
        9.0,
        "model = 'couzin'\nradius = 2\nrepulsion_radius = 0.4\nturn_rate = 700\nnoise = 0.2\nboundary = 'walls'",
    ),
    (30.0, "model = 'couzin'\ndimensions = 2\nradius = 2\nrepulsion_radius = 0.4\nturn_rate = 700"),
];

pub fn check(bench: &TestBench) -> Result<String> {
    let mut worst = WorstError::default();
    for (side, keys) in CASES {
        let count = if bench.quick {
            70
        } else if side < 3.0 {
            301
        } else {
            1201
        };
        let domain = format!("domain = {{ min = [0, 0, 0], max = [{side}, {side}, {side}] }}");
        let scene = Scene::from_toml(&format!("[boids]\ncount = {count}\n{domain}\n{keys}"))?;
        let table = scene.document().boids.as_ref().expect("it is a flock");
        let mut simulation = Simulation::on(&scene, bench.on.clone())?;
        // Flocks are chaotic, so each sub-interval is checked from where the device left off.
        for interval in 0..if bench.quick { 1 } else { 3 } {
            let places: Vec<_> = simulation.gauges()?.into_iter().map(|(_, value)| value).collect();
            let predators = &places.chunks(3).map(Vec3::from_column_slice).collect::<Vec<_>>();
            let now = SubInterval {
                dt: scene.time().fixed_dt(),
                seed: scene.seed(),
                interval,
                predators,
            };
            let exact = reference::advance(table, &every_particle(&simulation)?, &now);
            simulation.step(1)?;
            let flock = every_particle(&simulation)?;
            let errors =
                flock.iter().zip(exact).filter_map(|(got, exact)| Some(distance(got, exact?)));
            let errors: Vec<_> = errors.collect();
            require(10 * errors.len() > 9 * count, || "too few boids could be compared".into())?;
            worst.check(keys, 5e-5, errors)?;
            let headings: Vec3 = flock.iter().map(|boid| boid.velocity.normalize()).sum();
            let order = [("polarisation", headings.norm() / count as f64)];
            worst.check("polarisation", 1e-4, diagnostic_errors(&simulation, &order)?)?;
            // Rounding may decide one pair differently.
            let crowd = reference::mean_neighbours(table, &flock);
            let one_pair = 2.01 / (crowd * count as f64);
            worst.check(
                "neighbours",
                one_pair,
                diagnostic_errors(&simulation, &[("mean_neighbours", crowd)])?,
            )?;
        }
    }
    worst.report()
}

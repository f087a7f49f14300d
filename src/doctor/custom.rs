//! The kernels that serve users' own scenes and the viewer, against plain sums on the host.

use std::collections::HashMap;

use super::differences::diagnostic_errors;
use super::harness::{TestBench, WorstError, require};
use crate::geometry::Vec3;
use crate::solver::{Canvas, PaintBuffers, Stir};
use crate::{Overrides, Result, Scene, Simulation};

/// The `gas` example's stored energy, which its kernels sum through the neighbour search.
fn collisions(bench: &TestBench, worst: &mut WorstError) -> Result<Simulation> {
    // So tight a box that the discs overlap from the start.
    let (count, side) = if bench.quick { (50, 9.0) } else { (900, 40.0) };
    let changes = Overrides::default()
        .set("custom.count", count)
        .set("custom.bounds.max", format!("[{side}, 0, {side}]"));
    let mut gas = Simulation::on(&Scene::load_with("gas", &changes)?, bench.on.clone())?;
    gas.step(1)?;
    let discs = gas.particles()?;
    let pairs = discs.iter().flat_map(|a| {
        discs
            .iter()
            .map(move |b| (a.position - b.position).map(|d| d - side * (d / side).round()).norm())
    });
    let stored: f64 = pairs.filter(|&r| r > 0.0 && r < 1.0).map(|r| 25.0 * (1.0 - r).powi(2)).sum();
    let kinetic: f64 = discs.iter().map(|disc| disc.velocity.norm_squared() / 2.0).sum();
    require(stored > 0.0, || "no discs touch".into())?;
    worst
        .check("energy", 1e-5, diagnostic_errors(&gas, &[("energy", stored + kinetic)])?)
        .map(|()| gas)
}

/// The mouse points along y at the middle of the box, and drags along x.
fn stirring(gas: &Simulation, worst: &mut WorstError) -> Result<()> {
    let before = gas.particles()?;
    let middle = before.iter().map(|disc| disc.position).sum::<Vec3>() / before.len() as f64;
    let (eye, drag) = (middle - Vec3::y() * 100.0, Vec3::x() * 3.0);
    gas.submit_stirring(&Stir {
        eye,
        ray: Vec3::y(),
        reach: 0.03,
        drag,
        pull: 0.0,
        free: Vec3::repeat(1.0),
    })?;
    let after = gas.particles()?;
    let errors = before.iter().zip(after.iter()).map(|(before, after)| {
        let hold = 0.25 * (1.0 - (before.position - middle).norm_squared() / 9.0).max(0.0).powi(2);
        (after.velocity - before.velocity.lerp(&drag, hold)).norm()
    });
    worst.check("stirring", 1e-4, errors)
}

/// The `heat` example starts at 1 in a disc and 0 elsewhere.
fn image(bench: &TestBench, worst: &mut WorstError) -> Result<()> {
    let (on, scene) = (&bench.on, Scene::load_with("heat", &Overrides::default().count(400))?);
    let (plate, resolved_view) = (Simulation::on(&scene, on.clone())?, scene.resolved_view()?);
    let (points, marks, image, paint_buffers) = &on.allocate(|l| {
        (
            l.scratch("points", 0),
            l.scratch("marks", 0),
            l.scratch("image", 400),
            PaintBuffers::declare(l),
        )
    })?;
    let palette = resolved_view.palette.colors();
    paint_buffers.prepare(on, &palette)?;
    let canvas = Canvas::new(points, marks, paint_buffers, resolved_view.coloring);
    plate.submit_painting(&Canvas { image: Some(image), ..canvas })?;
    let arrays = plate.arrays()?;
    let field = arrays
        .iter()
        .filter(|(name, _)| name == "temperature")
        .flat_map(|(_, array)| &array.values);
    require(field.map(|&heat| palette[255 * heat as usize]).eq(on.read(image)?), || {
        "the image is not the field".into()
    })?;
    // Finding the extent compares every pair of samples, which takes a simulated device too long.
    if !bench.quick {
        let [low, high] =
            paint_buffers.extent(on, resolved_view.coloring.range)?.range.unwrap_or([f64::NAN; 2]);
        worst.check("range", 1e-6, [low.abs(), (high - 1.0).abs()])?;
    }
    Ok(())
}

/// The `filter` example reads a picture through a sampler, and weights of 1, 0 and 0 move it by a pixel.
fn sampling(bench: &TestBench, worst: &mut WorstError) -> Result<()> {
    let changes = Overrides::default().count(150).set("custom.parameters.weights", "[1, 0, 0]");
    let arrays =
        Simulation::on(&Scene::load_with("filter", &changes)?, bench.on.clone())?.arrays()?;
    let arrays = HashMap::<_, _>::from_iter(arrays);
    let (source, smooth) = (&arrays["source"], &arrays["smooth"]);
    let (height, width) = (source.shape[0], source.shape[1]);
    let errors = smooth.values.iter().enumerate().map(|(k, value)| {
        let (x, y) = ((k / 4 % width + 1).min(width - 1), (k / 4 / width + 1).min(height - 1));
        (value - source.values[4 * (y * width + x) + k % 4] / 255.0).abs()
    });
    worst.check("sampling", 1e-6, errors)
}

pub fn check(bench: &TestBench) -> Result<String> {
    let mut worst = WorstError::default();
    let gas = collisions(bench, &mut worst)?;
    stirring(&gas, &mut worst)?;
    image(bench, &mut worst)?;
    if bench.on.device.has_images() {
        sampling(bench, &mut worst)?;
    }
    worst.report()
}

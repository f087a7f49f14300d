//! The kernels that turn each family's particles into coloured points, against those particles.

use super::harness::{TestBench, WorstError, require};
use crate::geometry::{Float4, xyz};
use crate::scene::ResolvedView;
use crate::solver::{Canvas, Mark, PaintBuffers};
use crate::{Overrides, Result, Scene, Simulation};

/// A small scene of each family, coloured by speed.
pub fn small_scenes(count: usize) -> Result<Vec<Scene>> {
    let overrides =
        Overrides::default().count(count).set("view.color", "speed").set("time.substeps", 2);
    ["fountain", "plummer", "flock", "dam-break"]
        .iter()
        .map(|name| Scene::load_with(name, &overrides))
        .collect()
}

/// Compares painted points with the particles. A solver may paint them in any order, so each particle is
/// matched with the nearest point of the right colour.
pub(super) fn check_points(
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
    let errors = particles.iter().map(|particle| {
        let place = resolved_view.coloring.frame.enter(particle.position);
        let [low, high] = resolved_view.coloring.range;
        let along = 255.0 * ((particle.velocity.norm() - low) / (high - low)).clamp(0.0, 1.0);
        let shades = [along.floor(), along.ceil()].map(|shade| &palette[shade as usize][..3]);
        let alike = points.iter().zip(&colors).filter(|(_, color)| shades.contains(&&color[..3]));
        alike
            .map(|(&point, _)| (xyz(point) - place).norm() / (1.0 + place.norm()))
            .fold(f64::INFINITY, f64::min)
    });
    worst.check(name, 1e-6, errors)
}

pub fn check(bench: &TestBench) -> Result<String> {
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
        check_points(
            &mut worst,
            (on.read(points)?, on.read(colors)?),
            &simulation,
            &resolved_view,
        )?;
    }
    worst.report()
}

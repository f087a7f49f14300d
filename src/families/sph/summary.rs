//! Counting a scene's particles, and the rest of its `GeometrySummary`.

use super::parts::Regions;
use super::rays::{Rays, merged};
use super::{Sph, filling, walls};
use crate::geometry::{Cuboid, Vec3};
use crate::{Error, Result};

/// The ranges of z in which the vertical through `point` is more than `margin` inside the solids'
/// sides.
pub fn solid_spans(sph: &Sph, solids: &Regions, mut point: Vec3, margin: f64) -> Vec<[f64; 2]> {
    point.y *= f64::from(sph.dimensions == 3);
    let spans_at = |point: Vec3| -> Vec<_> {
        let (ray, mut column) =
            (Rays::through(point, 2, sph.spacing()), Cuboid::around(point, 0.0));
        (column.min[2], column.max[2]) = (f64::MIN, f64::MAX);
        let chords =
            solids.near(&column, 0.0).flat_map(|(_, solid)| ray.chords(&solid.solid_surface()));
        merged(chords.collect(), 0.0).iter().map(|chord| [chord.entry.at, chord.exit.at]).collect()
    };
    let sides = [Vec3::x(), -Vec3::x(), Vec3::y(), -Vec3::y()]
        .into_iter()
        .take(2 * sph.dimensions as usize - 2);
    // The tank's own walls are no way out of a solid.
    let within = sph.tank.grown(sph.tank.size() * -1e-4);
    let beside = sides.map(|side| (point + side * margin).sup(&within.low()).inf(&within.high()));
    let length = |spans: &Vec<[f64; 2]>| spans.iter().map(|[low, high]| high - low).sum::<f64>();
    beside.map(spans_at).min_by(|a, b| length(a).total_cmp(&length(b))).unwrap_or_default()
}

impl Sph {
    pub(super) fn count_particles(&mut self) -> Result<()> {
        let fillings = filling::fillings(self, self.spacing());
        let fluid: usize = fillings.iter().map(|filling| filling.lattice.count()).sum();
        if fluid == 0 {
            return Err(Error::at_key("sph.fluid", "the obstacles leave no room for any liquid"));
        }
        let volume: f64 = fillings.iter().map(|filling| filling.lattice.volume()).sum();
        (self.summary.fluid, self.summary.volume) = (fluid, volume / fluid as f64);
        self.summary.paddle_depth =
            self.paddle.map_or(0.0, |_| filling::depth_at_low_x(self, &fillings));
        // The paddle's stroke decides how long the walls are.
        self.validate_paddle()?;
        self.summary.walls = walls::count(self);
        let solids = walls::solids(self, self.spacing());
        let spans = self.gauge.iter().map(|gauge| {
            gauge.height.map_or(Vec::new(), |foot| {
                solid_spans(self, &solids, foot.into(), 0.01 * self.spacing())
            })
        });
        self.summary.solid_spans = spans.collect();
        Ok(())
    }
}

//! How a fountain is drawn.

use super::reference;
use super::table::{Fountain, Turbulence};
use crate::families::colliders::Collider;
use crate::geometry::{Cuboid, Vec3};
use crate::numeric::quantile;
use crate::solver::{Appearance, Dynamics, Look, Palette, Quantity, Time};

impl Appearance for Fountain {
    fn look(&self) -> Look {
        // Fly a few hundred particles on the host, to see where they go.
        let mut sample = Self { turbulence: Turbulence::default(), ..self.clone() };
        for emitter in &mut sample.emitter {
            emitter.count = (600 / self.emitter.len()).max(20);
            (emitter.prewarm, emitter.burst_interval) = (true, None);
        }
        let drops = reference::simulate(&sample, 0, 1.0, 0);
        let corner = |fraction| {
            Vec3::from_fn(|axis, _| quantile(drops.position.iter().map(|p| p[axis]), fraction))
        };
        let sources = self.emitter.iter().map(|e| Cuboid::around(e.position.into(), 1e-3));
        let bounds = sources.fold(Cuboid::new(corner(0.02), corner(0.98)), Cuboid::union);
        let fastest = quantile(drops.iter().map(|drop| drop.velocity.norm()), 0.99).max(1e-3);
        let quantities = self.has_colors().then(Quantity::given).into_iter().chain([
            Quantity::new("age", "lifetimes", [0.0, 1.0], Palette::Spray),
            Quantity::new("speed", "m/s", [0.0, fastest], Palette::Ember),
        ]);
        let colliders = &self.obstacles.colliders;
        Look {
            solids: colliders.iter().filter_map(|solid| solid.shown(&bounds)).collect(),
            floor: colliders.iter().find_map(Collider::floor),
            ..Look::glowing(bounds, self.count(), quantities.collect())
        }
    }

    fn interactive_count(&self, cores: usize, time: &Time) -> usize {
        // Drawing costs most, since a machine without a GPU also draws in software.
        let eddies = if self.has_eddies() { time.substeps as usize } else { 0 };
        60_000 * cores / (4 + eddies)
    }
}

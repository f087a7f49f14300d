//! How a flock is drawn.

use super::table::{Boids, Boundary};
use crate::families::colliders::Collider;
use crate::geometry::Domain;
use crate::solver::{Appearance, Dynamics, Look, Palette, Quantity, Style, Time};

impl Appearance for Boids {
    fn look(&self) -> Look {
        let spacing =
            (self.domain.volume() / self.count() as f64).powf(1.0 / f64::from(self.dimensions));
        let crowd = 4.0 * self.uniform_neighbours().max(2.0);
        let quantities = vec![
            Quantity::new("heading", "degrees", [-180.0, 180.0], Palette::Wheel),
            Quantity::new("speed", "", [0.0, self.speed_limits()[1]], Palette::Viridis),
            Quantity::new("followed", "", [0.0, crowd], Palette::Plasma),
        ];
        let solids = self.colliders.iter().enumerate().filter_map(|(index, collider)| {
            let is_in_sight = || collider.solid.bounds()?.intersection(&self.domain);
            // The periodic images come after the obstacles themselves.
            collider
                .shown(&self.domain)
                .filter(|_| index < self.obstacle.len() || is_in_sight().is_some())
        });
        let shortest_side = Domain { periodic: [true; 3], ..self.space() }.shortest_period();
        Look {
            style: Style::Darts,
            radius: (0.3 * spacing).min(0.015 * self.domain.size().norm()),
            flat: self.dimensions == 2,
            outlines: if self.boundary == Boundary::Open { vec![] } else { vec![self.domain] },
            solids: solids.collect(),
            floor: self.colliders.iter().find_map(Collider::floor),
            leap: shortest_side / 2.0,
            ..Look::glowing(self.domain, self.count() + self.predator.len(), quantities)
        }
    }

    fn interactive_count(&self, cores: usize, time: &Time) -> usize {
        // Flocks end up a few times denser than they start.
        let cost = (30.0 + 2.5 * self.uniform_neighbours()) * f64::from(time.substeps);
        // Fewer than this make a poor flock.
        ((1.2e6 * cores as f64 / cost) as usize).max(5000)
    }
}

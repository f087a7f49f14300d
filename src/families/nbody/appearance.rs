//! How a gravity scene is drawn.

use super::initial_conditions::{Bodies, Model};
use super::statistics::Statistics;
use super::table::{IntegratorChoice, Method, Nbody, Steps};
use crate::geometry::{Cuboid, Vec3};
use crate::particles::units;
use crate::solver::{Appearance, Dynamics, Look, Palette, Quantity, Time};

impl Appearance for Nbody {
    fn look(&self) -> Look {
        let Statistics { centre, visible_centre, visible_radius, speeds, .. } = self.statistics;
        let centre = visible_centre.unwrap_or(centre);
        let members = self.copies();
        let shown = self
            .bodies
            .iter()
            .filter(|group| group.size > 0.0)
            .map(|group| members * group.count());
        let last_group = (self.bodies.len() - 1).max(1) as f64;
        let unit = |dimension| self.physics().system.map_or(String::new(), |s| s.unit(dimension));
        let quantities = vec![
            Quantity::new("speed", &unit(units::SPEED), speeds, Palette::Stars),
            Quantity::new("group", "", [0.0, last_group], Palette::Stars),
            Quantity::new("radius", &unit(units::LENGTH), [visible_radius, 0.0], Palette::Stars),
            Quantity::new("eccentricity", "", [0.0, 1.0], Palette::Stars),
        ];
        if let Some(side) = self.side() {
            let density =
                Quantity::new("density", "log10 of the mean", [-0.7, 2.5], Palette::Magma);
            let quantities = std::iter::once(density).chain(quantities.into_iter().take(2));
            let bounds = Cuboid::around(Vec3::repeat(side / 2.0), side / 2.0);
            let look = Look::glowing(bounds, shown.sum(), quantities.collect());
            return Look { points: self.count(), outlines: vec![bounds], leap: side / 2.0, ..look };
        }
        // A small system that orbits far out in a potential would soon leave a frame of its own.
        let host = self.potential.first().map(|potential| Vec3::from(potential.position));
        let orbit = host.map(|host| (host, 1.3 * (host - Vec3::from(centre)).norm()));
        let (middle, radius) = orbit
            .filter(|&(_, radius)| radius > 10.0 * visible_radius)
            .unwrap_or((centre.into(), visible_radius));
        let bounds = Cuboid::around(middle, radius / 3f64.sqrt());
        let initial = self.initial();
        // Once a program has added or removed bodies, a group's ids are no longer one range.
        let is_disc = |group: &Bodies| {
            group.model == Some(Model::Disc) && self.statistics.changed_count.is_none()
        };
        let groups = self.bodies.iter().zip(initial.id_ranges());
        let discs = groups.filter(|(group, _)| is_disc(group)).map(|(_, ids)| ids).collect();
        Look { points: self.count(), discs, ..Look::glowing(bounds, shown.sum(), quantities) }
    }

    fn interactive_count(&self, cores: usize, time: &Time) -> usize {
        // Pairs in a step. The tree costs a few thousand for each body, and drawing about as much.
        // Hermite's individual steps find a cluster's forces many times in a sub-interval, in double precision.
        let is_cluster =
            self.integrator() == IntegratorChoice::Hermite && self.steps == Some(Steps::Individual);
        let budget = if is_cluster { 5e5 } else { 5e7 } * cores as f64 / f64::from(time.substeps);
        if self.side().is_some() {
            return 4096 * cores;
        }
        let by_direct =
            (budget * self.count() as f64 / self.statistics.massive.max(1) as f64).sqrt();
        let by_tree = if self.solver == Method::Direct { 0.0 } else { budget / 8000.0 };
        (by_direct.max(by_tree) as usize).min(20_000 * cores)
    }
}

//! Checking the groups of bodies and the external potentials, and placing groups on their orbits.

use crate::families::nbody::initial_conditions::{Bodies, Reference};
use crate::families::nbody::models::{StellarMasses, has_nothing_to_orbit};
use crate::families::nbody::table::Nbody;
use crate::particles::{Particle, units};
use crate::{Error, Result};

impl Nbody {
    /// Checks the parts, and turns each orbit into a position and a velocity.
    pub fn resolve_parts(&mut self) -> Result<()> {
        self.check_parts()?;
        let mut earlier = Particle::default();
        for index in 0..self.bodies.len() {
            let whole = |group: &Bodies| Particle {
                position: group.position.into(),
                velocity: group.velocity.into(),
                mass: group.mass(),
            };
            if let Some(orbit) = self.bodies[index].orbit.take() {
                let primary =
                    self.bodies[..index].get(orbit.around).map(whole).ok_or_else(|| {
                        Error::at_key(
                            format!("nbody.bodies.{index}.orbit.around"),
                            "a group can orbit only one that comes before it",
                        )
                    })?;
                let centre = if orbit.about == Reference::Body { primary } else { earlier };
                let (g, group) = (self.g(), &mut self.bodies[index]);
                let (offset, motion) = orbit.state(g * (centre.mass + group.mass()));
                let stretch = if orbit.about == Reference::Barycentre {
                    1.0 + group.mass() / centre.mass
                } else {
                    1.0
                };
                group.position = (centre.position + stretch * offset).into();
                group.velocity = (centre.velocity + stretch * motion).into();
            }
            earlier = earlier.joined(whole(&self.bodies[index]));
        }
        Ok(())
    }

    /// Warns of rings and belts that would start at rest.
    pub fn validate_groups(&self, warnings: &mut Vec<String>) {
        let at_rest =
            (0..self.bodies.len()).filter(|&index| has_nothing_to_orbit(self.initial(), index));
        warnings.extend(at_rest.map(|index| {
format!("nbody.bodies.{index} has nothing to orbit, so its bodies start at rest. A file's bodies do not count; make the central body a group of its own, with the same `position` and `velocity`")
}));
    }

    /// Checks the groups and the potentials, and fills in what follows from their own keys.
    pub fn check_parts(&mut self) -> Result<()> {
        let (g, system) = (self.g(), self.system());
        for (index, external) in self.potential.iter_mut().enumerate() {
            external.resolve(&format!("nbody.potential.{index}"), g, system)?;
        }
        for (index, group) in self.bodies.iter_mut().enumerate() {
            group.resolve(&format!("nbody.bodies.{index}"))?;
            let sun = system.and_then(|system| system.factor("Msun", units::MASS));
            let stars = StellarMasses::of(group)
                .zip(sun)
                .map(|(masses, sun)| masses.mean() * sun * group.count() as f64);
            group.mass = group.mass.or(stars);
        }
        let has_sizes = self.collisions.is_none()
            || self.ensemble.is_some()
            || self.radii().any(|radius| radius > 0.0);
        let faults = [
            (
                "collisions",
                !has_sizes,
                "no body has a size; give groups a `body_radius`, or files a column `radius`",
            ),
            (
                "restitution",
                self.restitution.is_some() && !self.bounces(),
                "only collisions = \"bounce\" has this",
            ),
            (
                "elements_around",
                self.elements_around.is_some() && self.elements != Some(Reference::Body),
                "only elements = \"body\" has this",
            ),
            (
                "elements_around",
                self.elements_around.is_some_and(|id| id >= self.initial().count()),
                "no body has this id",
            ),
        ];
        Error::at_first("nbody", &faults).and_then(|()| self.check_extra_forces())
    }
}

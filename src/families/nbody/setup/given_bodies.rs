//! Bodies that a program gives, at the start or during a run.

use std::sync::Arc;

use crate::families::nbody::initial_conditions::Bodies;
use crate::families::nbody::models;
use crate::families::nbody::softening::OwnSoftening;
use crate::families::nbody::statistics::{Planetary, Statistics};
use crate::families::nbody::table::{IntegratorChoice, Nbody};
use crate::geometry::Vec3;
use crate::particles::{KIND, RADIUS, SOFTENING, Scalar, Table};
use crate::solver::Time;
use crate::{Error, Particles, Result};

impl Nbody {
    /// Makes these bodies the first group. Without masses, they share that group's `mass`.
    pub fn list(&mut self, bodies: Particles) -> Result<()> {
        let refuse =
            |why: String| Error::input(format!("cannot start from these particles: {why}"));
        let group =
            self.bodies.first_mut().ok_or_else(|| refuse("`nbody.bodies` is empty".into()))?;
        let is_weighed = group.mass.is_some() || self.cosmology.is_some();
        let bodies = bodies.completed(is_weighed.then_some(1.0)).map_err(refuse)?;
        for column in &bodies.columns {
            match column.name.as_str() {
                KIND => column
                    .values
                    .iter()
                    .try_for_each(|&kind| Scalar::Uchar.admit(kind))
                    .map_err(|why| format!("`kind`: {why}")),
                SOFTENING | RADIUS if column.values.iter().all(|&length| length >= 0.0) => Ok(()),
                name @ (SOFTENING | RADIUS) => Err(format!("a `{name}` is negative")),
                name => Err(format!(
                    "bodies have no `{name}`; they take `{RADIUS}`, `{KIND}`, `{SOFTENING}` and `source_id`"
                )),
            }
            .map_err(refuse)?;
        }
        if group.file.is_some() {
            return Err(Error::at_key(
                "nbody.bodies.0.file",
                "the first group is the given particles, so it has no `file`",
            ));
        }
        group.listed = Some(Arc::new(bodies));
        Ok(())
    }

    /// A copy whose only group is these bodies, with nothing yet learnt about them.
    pub fn with_only(&self, bodies: Particles) -> Self {
        // The statistics depend on whether there are extra forces, so the copy must still have one.
        let beta = self.has_group_forces().then_some(0.0);
        let softening = (self.has_own_softenings() && bodies.column(SOFTENING).is_some())
            .then_some(OwnSoftening::File);
        let group = Bodies { listed: Some(Arc::new(bodies)), beta, softening, ..Bodies::default() };
        Self { bodies: vec![group], ..self.clone() }
    }

    /// Measures the bodies as they are at the time `now`. The choices and the look stay as they were,
    /// but Hermite takes over from Wisdom-Holman if there is no longer a central body.
    pub fn remeasure(&mut self, bodies: &Table, mut time: Time, now: f64) -> Result<()> {
        if self.cosmology.is_some() {
            return Err(Error::input(
                "an expanding box's bodies and their masses are fixed, since they are its mean density",
            ));
        }
        let (count, bodies) = (bodies.len(), self.particles_in(bodies.clone(), &[])?);
        let ids = bodies.id.clone();
        let mut whole = self.with_only(bodies);
        let sample = models::sample(whole.initial(), 0);
        if self.integrator() == IntegratorChoice::WisdomHolman
            && Planetary::of(self.g(), &sample, false).is_none()
        {
            (whole.integrator, whole.steps) = (Some(IntegratorChoice::Hermite), None);
        }
        whole.choose_stepping(&sample, &mut time, &mut Vec::new())?;
        (self.integrator, self.steps) = (whole.integrator, whole.steps);
        let (mut found, old) = (whole.statistics, self.statistics);
        let pairs = found.closest_pair.iter_mut().map(|pair| &mut pair.ids);
        let pairs = pairs.chain(found.hard_binaries.iter_mut().map(|pair| &mut pair.ids));
        pairs.flatten().for_each(|place| *place = ids[*place] as usize);
        self.statistics = Statistics {
            // The device's origin is given where it was at time 0.
            centre: (Vec3::from(found.centre) - Vec3::from(found.frame_velocity) * now).into(),
            labels: old.labels,
            changed_count: Some(count),
            primary: ids[found.primary] as usize,
            visible_centre: old.visible_centre,
            visible_radius: old.visible_radius,
            speeds: old.speeds,
            ..found
        };
        Ok(())
    }
}

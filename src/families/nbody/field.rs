//! The gravity solvers alone: one evaluation, with none of what a run needs.

use rayon::prelude::*;

use super::device::{BodyArrays, Real};
use super::forces::{FieldPart, Forces};
use super::initial_conditions::FEW;
use super::models;
use super::statistics::Statistics;
use super::table::{IntegratorChoice, Nbody, Precision};
use crate::compute::{Compute, Layout};
use crate::geometry::Vec3;
use crate::particles::units::{ACCELERATION, POTENTIAL};
use crate::solver::{Dynamics, Time};
use crate::text::{bytes, grouped};
use crate::{Error, Particles, Result};

/// How many of the bodies the device's units are chosen from.
const SAMPLE: usize = 1024;

impl Nbody {
    /// One part of the field at each of these bodies: three numbers for each acceleration, or one
    /// for each potential. The table's own bodies are left out, and its softening is 0 unless given.
    pub fn field(
        &self,
        on: &Compute,
        position: &[[f64; 3]],
        mass: &[f64],
        part: FieldPart,
    ) -> Result<Vec<f64>> {
        if position.len() != mass.len() {
            let (positions, masses) = (position.len(), mass.len());
            return Err(Error::input(format!(
                "there are {positions} positions but {masses} masses"
            )));
        }
        if position.is_empty() {
            return Ok(Vec::new());
        }
        let is_bad = |(at, &mass): (&[f64; 3], &f64)| {
            !(at.iter().all(|x| x.is_finite()) && mass.is_finite() && mass >= 0.0)
        };
        if let Some(row) = position.par_iter().zip(mass).position_first(is_bad) {
            return Err(Error::input(format!(
                "body {row} has a position or a mass that is not finite, or a negative mass"
            )));
        }
        let mut nbody = self.measured(position, mass);
        let is_exact = position.len() <= FEW || !nbody.softening_hides_rounding();
        let wants_double = nbody.precision == Precision::Auto && is_exact && on.tuning.has_double;
        nbody.check_box().and_then(|()| nbody.validate_box(&mut Vec::new()))?;
        nbody.fit(on.tuning, &mut Vec::new())?;
        let found = match wants_double || nbody.precision == Precision::Double {
            true => nbody.evaluate::<f64>(on, position, mass, part),
            false => nbody.evaluate::<f32>(on, position, mass, part),
        }?;
        match found.par_iter().all(|value| value.is_finite()) {
            true => Ok(found),
            false => Err(Error::input(
                "these distances and masses are beyond the arithmetic; set nbody.precision=double and nbody.solver=direct, or use other units",
            )),
        }
    }

    /// The table for these bodies, with the statistics that the forces need.
    fn measured(&self, position: &[[f64; 3]], mass: &[f64]) -> Self {
        let sample = position.iter().step_by(position.len().div_ceil(SAMPLE)).copied().collect();
        let total: f64 = mass
            .par_chunks(1 << 16)
            .map(|some| some.iter().sum())
            .collect::<Vec<f64>>()
            .iter()
            .sum();
        let sample = Particles { position: sample, ..Particles::default() };
        let each = total / sample.position.len() as f64;
        let mut nbody =
            self.with_only(sample.completed(Some(each.min(f64::MAX))).expect("it was checked"));
        nbody.softening.get_or_insert(0.0);
        nbody.integrator = Some(IntegratorChoice::Leapfrog);

        let sampled = Statistics::of(nbody.initial(), &models::sample(nbody.initial(), 0), &[]);
        let distances =
            position.par_iter().map(|&at| (Vec3::from(at) - Vec3::from(sampled.centre)).norm());
        nbody.statistics = Statistics {
            massive: position.len(),
            changed_count: Some(position.len()),
            farthest: distances.reduce(|| 0.0, f64::max),
            ..sampled
        };
        nbody
    }

    fn evaluate<R: Real>(
        &self,
        on: &Compute,
        position: &[[f64; 3]],
        mass: &[f64],
        part: FieldPart,
    ) -> Result<Vec<f64>> {
        let mut layout = Layout::default();
        let bodies = BodyArrays::<R>::declare(self, &Time::default(), on.tuning, &mut layout);
        let forces = Forces::declare(self, &bodies, on.tuning, &mut layout);
        if layout.bytes() > on.device.usable_bytes()
            || layout.largest() > on.device.max_buffer_bytes
        {
            let (count, needed) = (grouped(mass.len() as u64), bytes(layout.bytes()));
            return Err(Error::input(format!(
                "{count} bodies need {needed}, which is too much for {}",
                on.device.name
            )));
        }
        layout.allocate(on)?;
        let scale = bodies.scale;
        let packed = position.par_iter().zip(mass).map(|(&at, mass)| {
            let at = scale.frame.enter(at.into());
            [at.x, at.y, at.z, mass / scale.mass].map(R::of)
        });
        on.write(&bodies.position_mass, &packed.collect::<Vec<_>>())?;
        forces.prepare(on)?;
        forces.apply_once(on, &bodies, part)?;
        let (field, scaled) = (on.read(&bodies.field)?, |value: R, unit: f64| value.into() * unit);
        let [pull, potential] = [ACCELERATION, POTENTIAL].map(|dimension| scale.unit(dimension));
        Ok(match part {
            FieldPart::Acceleration => {
                let vectors =
                    field.par_iter().map(|it| [0, 1, 2].map(|axis| scaled(it[axis], pull)));
                vectors.collect::<Vec<_>>().into_flattened()
            }
            FieldPart::Potential => field.par_iter().map(|it| scaled(it[3], potential)).collect(),
        })
    }
}

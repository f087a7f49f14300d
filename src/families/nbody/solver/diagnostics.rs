//! The diagnostics, from the sums in `cl/nbody/report.cl`.

use crate::compute::{Compute, Layout, Program, Tuning, Value};
use crate::families::nbody::device::{BodyArrays, Real};
use crate::families::nbody::initial_conditions::FEW;
use crate::families::nbody::system::System;
use crate::families::nbody::table::Nbody;
use crate::geometry::{Vec3, float4};
use crate::primitives::Reduce;
use crate::solver::{Measures, measure, measures};
use crate::{Result, ranks};

/// The Lagrangian radii, and the part of the mass within each.
const RADII: [(&str, f64); 5] =
    [("r10", 0.1), ("r25", 0.25), ("r50", 0.5), ("r75", 0.75), ("r90", 0.9)];

/// `SUMS` in `cl/nbody/report.cl`.
const SUMS: usize = 17;

/// The kinetic energy of the bodies' common motion, given their `momentum`. With no fixed potential
/// it is no part of their structure; otherwise they have no frame of their own, and it counts as 0.
pub fn bulk_energy(nbody: &Nbody, momentum: Vec3) -> f64 {
    let mass = nbody.statistics.mass;
    if nbody.potential.is_empty() && mass > 0.0 {
        momentum.norm_squared() / (2.0 * mass)
    } else {
        0.0
    }
}

/// Turns the comoving potential energy into the peculiar one at the scale factor `a`, and adds the redshift and the
/// constant of Layzer and Irvine's equation. `integral` is that of the kinetic energy over the scale factor.
pub fn in_expanding_box(all: &mut Measures, a: f64, integral: f64) {
    let (kinetic, potential) = (measure(all, "kinetic"), measure(all, "potential") / a);
    for (name, value) in all.iter_mut() {
        *value = match name.as_str() {
            "energy" => kinetic + potential,
            "potential" => potential,
            "virial_ratio" => *value * a,
            _ => *value,
        };
    }
    all.extend(measures([
        ("redshift", 1.0 / a - 1.0),
        ("layzer_irvine", a * (kinetic + potential) + integral),
    ]));
}

pub struct Diagnostics {
    sums: Reduce,
    enclosed: Reduce,
    program: Program,
}

impl Diagnostics {
    pub fn declare<R: Real>(layout: &mut Layout, tuning: Tuning, system: &System<R>) -> Self {
        let System { bodies, forces, .. } = system;
        Self {
            sums: Reduce::declare(layout, tuning, bodies.sources(), SUMS, 0),
            enclosed: Reduce::declare(layout, tuning, bodies.sources(), RADII.len(), 0),
            program: forces.inline_program(bodies, "nbody/report.cl"),
        }
    }

    /// The bodies' field must hold the potential.
    pub fn measures<R: Real>(
        &self,
        on: &Compute,
        nbody: &Nbody,
        System { bodies, forces, .. }: &System<R>,
        time: f64,
    ) -> Result<Measures> {
        let BodyArrays { position_mass, velocity, field, scale, .. } = bodies;
        let sources = Value(bodies.sources() as u32);
        on.launch(
            &self.program,
            "nbody_measure",
            self.sums.work(),
            &[
                position_mass,
                velocity,
                field,
                &forces.potentials,
                &sources,
                &Value(R::of(bodies.time)),
                &self.sums.partials,
            ],
        )?;
        let sums: [f64; SUMS] = self.sums.read(on)?;
        let vector = |first: usize| Vec3::from_column_slice(&sums[first..first + 3]);
        let (momentum, energy) = (scale.mass * scale.speed(), scale.mass * scale.speed().powi(2));
        let [kinetic, potential, virial] = [0, 1, 8].map(|column| sums[column] * energy);
        let (own_p, own_l) = (vector(2) * momentum, vector(5) * momentum * scale.frame.length);
        let moment = vector(14) * scale.mass * scale.frame.length;
        let radii =
            self.radii(on, bodies, vector(10) / sums[13].max(f64::MIN_POSITIVE), sums[9])?;

        let mass = if nbody.escape_radius.is_some() {
            sums[9] * scale.mass
        } else {
            nbody.statistics.mass
        };
        let (boost, bulk) = (scale.velocity, bulk_energy(nbody, own_p));
        let virial_ratio = if virial < 0.0 { -2.0 * (kinetic - bulk) / virial } else { 0.0 };
        // From the device's moving coordinates to the scene's.
        let kinetic = kinetic + own_p.dot(&boost) + mass * boost.norm_squared() / 2.0;
        let p = own_p + mass * boost;
        let l = own_l + (moment - own_p * time).cross(&boost) + scale.frame.origin.cross(&p);
        let sums = [
            ("energy", kinetic + potential),
            ("kinetic", kinetic),
            ("potential", potential),
            ("momentum_x", p.x),
            ("momentum_y", p.y),
            ("momentum_z", p.z),
            ("angular_momentum_x", l.x),
            ("angular_momentum_y", l.y),
            ("angular_momentum_z", l.z),
            ("virial_ratio", virial_ratio),
        ];
        Ok(measures(sums.into_iter().chain(RADII.map(|(name, _)| name).into_iter().zip(radii))))
    }

    /// Finds each squared radius bit by bit, since positive floats are ordered as their bits are.
    /// Six bits are left out, which leaves a radius good to 4e-6.
    fn radii<R: Real>(
        &self,
        on: &Compute,
        bodies: &BodyArrays<R>,
        centre: Vec3,
        mass: f64,
    ) -> Result<[f64; 5]> {
        let (sources, centre) = (Value(bodies.sources() as u32), Value(float4(centre, 0.0)));
        // A few bodies are read sooner than a kernel is launched 25 times.
        let few = (bodies.sources() <= FEW && !ranks::is_divided())
            .then(|| on.read_start(&bodies.position_mass, bodies.sources()))
            .transpose()?;
        let enclosed = |limits: [f32; 8]| -> Result<[f64; 5]> {
            let Some(few) = &few else {
                let (Self { enclosed, program, .. }, positions) = (self, &bodies.position_mass);
                on.launch(
                    program,
                    "nbody_enclosed",
                    enclosed.work(),
                    &[positions, &sources, &centre, &Value(limits), &enclosed.partials],
                )?;
                return enclosed.read(on);
            };
            let squared = |body: &[R; 4]| {
                (0..3).map(|k| (body[k].into() as f32 - centre.0[k]).powi(2)).sum::<f32>()
            };
            Ok(std::array::from_fn(|k| {
                few.iter()
                    .filter(|body| squared(body) <= limits[k])
                    .map(|body| body[3].into())
                    .sum()
            }))
        };
        let mut found = [0u32; 8];
        for bit in (6..31).rev() {
            let within = enclosed(found.map(|bits| f32::from_bits(bits | ((1 << bit) - 1))))?;
            for ((bits, within), (_, part)) in found.iter_mut().zip(within).zip(RADII) {
                *bits |= u32::from(within < part * mass * (1.0 - 1e-12)) << bit;
            }
        }
        Ok(std::array::from_fn(|k| {
            f64::from(f32::from_bits(found[k])).sqrt() * bodies.scale.frame.length
        }))
    }
}

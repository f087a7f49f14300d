//! The bodies on the device, in its own precision and units.

use bytemuck::Pod;

use crate::compute::{Buffer, Layout, Program, Value, Work};
use crate::families::nbody::Nbody;
use crate::families::nbody::statistics::Statistics;
use crate::geometry::{Frame, Vec3};
use crate::solver::Family;

/// `Real` in `cl/nbody/real.cl`.
pub trait Real: Pod + Into<f64> + Send + Sync {
    const IS_DOUBLE: bool;
    /// With `TOTAL_MASS`, this keeps mass / distance³ finite for a body's pull on itself.
    const LEAST_SOFTENING: f64;

    fn of(value: f64) -> Self;

    fn four(xyz: Vec3, w: f64) -> [Self; 4] {
        [xyz.x, xyz.y, xyz.z, w].map(Self::of)
    }

    /// The vector and the fourth number.
    fn split(packed: [Self; 4]) -> (Vec3, f64) {
        (Vec3::from_fn(|axis, _| packed[axis].into()), packed[3].into())
    }
}

impl Real for f32 {
    const IS_DOUBLE: bool = false;
    const LEAST_SOFTENING: f64 = 1.0 / (1 << 30) as f64;

    fn of(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    const IS_DOUBLE: bool = true;
    const LEAST_SOFTENING: f64 = 1e-50;

    fn of(value: f64) -> Self {
        value
    }
}

/// The total mass on the device, and the farthest that a body starts there. In single precision,
/// mass / distance³ then stays above the smallest number even for an escaper.
const TOTAL_MASS: f64 = (1u64 << 34) as f64;
const FARTHEST: f64 = (1u64 << 40) as f64;

/// The device's units, in the scene's. They are powers of two, so converting rounds nothing.
#[derive(Clone, Copy)]
pub struct Scale {
    /// Where the device's coordinates are at time 0, and the velocity with which they move.
    pub frame: Frame,
    pub velocity: Vec3,
    pub time: f64,
    pub mass: f64,
}

fn power_of_two(value: f64) -> f64 {
    2f64.powi(value.log2().round() as i32)
}

impl Scale {
    pub fn of(nbody: &Nbody) -> Self {
        let Statistics { centre, typical_radius, farthest, mass, .. } = nbody.statistics;
        let size = power_of_two(typical_radius.max(nbody.softening()));
        // Coarsely rounded, so that a system near the origin is not shifted at all.
        let origin = Vec3::from(centre).map(|x| (x / (4.0 * size)).round() * 4.0 * size);
        let length = size.max(power_of_two(farthest / FARTHEST));
        let pulling =
            mass + nbody.potential.iter().map(|external| external.mass_within(size)).sum::<f64>();
        let orbital = (nbody.g() * pulling / length).sqrt();
        Self {
            frame: Frame { origin, length },
            velocity: nbody.statistics.frame_velocity.into(),
            // Without mass, any unit would do: a power of two changes no result.
            time: power_of_two(
                length / if orbital > 0.0 { orbital } else { nbody.statistics.speeds[1] },
            ),
            mass: if mass > 0.0 { power_of_two(mass / TOTAL_MASS) } else { 1.0 },
        }
    }

    pub fn frame_at(&self, time: f64) -> Frame {
        Frame { origin: self.frame.origin + self.velocity * time, ..self.frame }
    }

    pub fn speed(&self) -> f64 {
        self.frame.length / self.time
    }
}

/// What to sum.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Acceleration,
    Potential,
}

/// What every integrator and every way of summing forces works on.
pub struct State<R> {
    /// Position and mass. The first `sources` have mass, and the rest are tracers.
    pub bodies: Buffer<[R; 4]>,
    /// Velocity and group.
    pub velocity: Buffer<[R; 4]>,
    /// Acceleration and, when it has been asked for, potential.
    pub field: Buffer<[R; 4]>,
    /// The fixed potentials, as `cl/nbody/external_potential.cl` takes them.
    pub external_potential: Buffer<[[R; 4]; 2]>,
    pub sources: usize,
    pub scale: Scale,
    /// G and the softening, in the device's units.
    pub g: f64,
    pub softening: f64,
}

impl<R: Real> State<R> {
    pub fn declare(nbody: &Nbody, layout: &mut Layout) -> Self {
        let (count, scale) = (nbody.count(), Scale::of(nbody));
        Self {
            bodies: layout.state("bodies", count),
            velocity: layout.state("velocity", count),
            field: layout.state("field", count),
            external_potential: layout.scratch("wells", nbody.potential.len()),
            sources: nbody.statistics.massive,
            scale,
            g: nbody.g() * scale.mass / (scale.frame.length * scale.speed().powi(2)),
            softening: nbody.softening() / scale.frame.length,
        }
    }

    pub fn len(&self) -> usize {
        self.bodies.len()
    }

    pub fn count(&self) -> Value<u32> {
        Value(self.len() as u32)
    }

    pub fn each_body(&self) -> Work {
        Work::Items(self.len())
    }

    /// The square of the softening, for a kernel that works in `P`.
    pub fn soft2<P: Real>(&self) -> P {
        P::of(self.softening.max(P::LEAST_SOFTENING).powi(2))
    }

    /// A file of `cl/nbody` with the constants that they all take.
    pub fn program(&self, file: &'static str, wanted: Wanted) -> Program {
        Program::new(file)
            .with("DOUBLE", R::IS_DOUBLE)
            .with("POTENTIAL", wanted == Wanted::Potential)
    }

    /// The same, for a file that includes the wells.
    pub fn program_with_wells(&self, file: &'static str, wanted: Wanted) -> Program {
        self.program(file, wanted).with("WELLS", self.external_potential.len() as u32)
    }
}

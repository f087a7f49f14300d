//! The bodies on the device, in its own precision and units.

use super::real::Real;
use super::scale::device_scale;
use super::table::Nbody;
use crate::compute::{Buffer, Layout, Program, Tuning, Value, Work};
use crate::particles::units::{ACCELERATION, MASS, NUMBER, POTENTIAL};
use crate::particles::{Record, Scale};
use crate::primitives::ParticleStore;
use crate::solver::Dynamics;

/// What every integrator and every force works on.
pub struct BodyArrays<R> {
    /// An integrator may add fields of its own.
    pub store: ParticleStore,
    /// The first `sources` have mass, and the rest are tracers.
    pub position_mass: Buffer<[R; 4]>,
    /// Velocity, and the body's group in the scene.
    pub velocity: Buffer<[R; 4]>,
    /// Acceleration, and the potential once `Forces::find_potentials` has been called.
    pub field: Buffer<[R; 4]>,
    pub sources: usize,
    /// At time 0.
    pub scale: Scale,
    /// G and the softening, in the device's units.
    pub g: f64,
    softening: f64,
}

impl<R: Real> BodyArrays<R> {
    pub fn declare(nbody: &Nbody, tuning: Tuning, layout: &mut Layout) -> Self {
        let (count, sources, scale) =
            (nbody.count(), nbody.statistics.massive, device_scale(nbody));
        let (mut store, record, real) =
            (ParticleStore::declare(layout, tuning, count), Record::default, R::SCALAR);
        // Otherwise a body's place is its id, since only tracers are ever moved out of order.
        if sources < count || nbody.statistics.changed_count.is_some() {
            store.field::<u32>(layout, "id", record().id());
        }
        let field = record().vector(["ax", "ay", "az"], real, ACCELERATION).number(
            "potential",
            real,
            POTENTIAL,
        );
        let position_mass = record().position(real).number("mass", real, MASS);
        let position_mass = store.field(layout, "position_mass", position_mass);
        let velocity = record().velocity(real).number("group", real, NUMBER);
        let velocity = store.field(layout, "velocity", velocity);
        let field = store.optional_field(layout, "field", field);
        nbody.statistics.labels.declare(&mut store, layout);
        Self {
            position_mass,
            velocity,
            field,
            store,
            sources,
            scale,
            g: nbody.g() * scale.mass / (scale.frame.length * scale.speed().powi(2)),
            softening: nbody.softening() / scale.frame.length,
        }
    }

    pub fn len(&self) -> usize {
        self.store.capacity()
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

    /// A file of `cl/nbody`, in this precision.
    pub fn program(&self, file: &'static str) -> Program {
        Program::new(file).with("DOUBLE", R::IS_DOUBLE)
    }
}

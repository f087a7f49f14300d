//! The bodies on the device, in its own precision and units.

use super::real::Real;
use super::scale::device_scale;
use super::table::Nbody;
use crate::compute::{Buffer, Layout, Program, Tuning, Value, Work};
use crate::particles::units::{ACCELERATION, LENGTH, MASS, NUMBER, POTENTIAL};
use crate::particles::{RADIUS, Record, Scale};
use crate::primitives::ParticleStore;
use crate::solver::{Clock, Dynamics, Reporting, Time};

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
    /// These two are empty unless the scene needs them.
    pub ids: Buffer<u32>,
    pub radius: Buffer<R>,
    pub sources: usize,
    /// The place of the heaviest body.
    pub primary: usize,
    /// The time that the positions are at, in the device's units. It grows even where the scene's runs
    /// backwards, since the unit is then negative.
    pub time: f64,
    /// At time 0.
    pub scale: Scale,
    /// G and the softening, in the device's units.
    pub g: f64,
    softening: f64,
}

impl<R: Real> BodyArrays<R> {
    pub fn declare(nbody: &Nbody, time: &Time, tuning: Tuning, layout: &mut Layout) -> Self {
        let (count, sources, scale) =
            (nbody.count(), nbody.statistics.massive, device_scale(nbody));
        let scale = Scale { time: time.signed(scale.time), ..scale };
        let (mut store, record, real) =
            (ParticleStore::declare(layout, tuning, count), Record::default, R::SCALAR);
        // Otherwise a body's place is its id, since only tracers are ever moved out of order.
        let may_move = sources < count && nbody.ensemble.is_none();
        let ids = match may_move || nbody.statistics.changed_count.is_some() || nbody.has_events() {
            true => store.field(layout, "id", record().id()),
            false => layout.scratch("id", 0),
        };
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
        let radius = match nbody.collisions {
            Some(_) => store.field(layout, RADIUS, record().number(RADIUS, real, LENGTH)),
            None => layout.scratch(RADIUS, 0),
        };
        Self {
            ids,
            radius,
            primary: 0,
            time: 0.0,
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

    /// A length of time, in the device's units.
    pub fn duration(&self, length: f64) -> f64 {
        length / self.scale.time.abs()
    }

    /// The device's time once this much has passed since the clock's epoch.
    pub fn time_at(&self, clock: &Clock, passed: f64) -> f64 {
        clock.epoch / self.scale.time + self.duration(passed)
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

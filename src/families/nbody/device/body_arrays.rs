//! The bodies on the device, in its own precision and units.

use super::real::Real;
use super::scale::device_scale;
use crate::compute::{Buffer, Compute, Layout, Program, Tuning, Value, Work, kernel_structs};
use crate::families::nbody::force_split::{ForceSplit, SIDE};
use crate::families::nbody::softening::{Kernel, SPLINE_REACH};
use crate::families::nbody::table::{Method, Nbody};
use crate::geometry::{Cuboid, Domain, Vec3};
use crate::particles::units::{ACCELERATION, LENGTH, MASS, NUMBER, POTENTIAL};
use crate::particles::{ID_HIGH, RADIUS, Record, SOFTENING, Scale};
use crate::primitives::{Exchange, Halo, ParticleStore};
use crate::solver::{Clock, Dynamics, Reporting, Time};
use crate::{Result, ranks};

/// The columns of `BodyArrays::field`, and those of them that are the acceleration.
pub const FIELD_COLUMNS: [&str; 4] = ["ax", "ay", "az", "potential"];
pub const ACCELERATION_COLUMNS: [&str; 3] = ["ax", "ay", "az"];

/// Half the side of the cube that the Hilbert curve fills in open space: `EDGE` in `cl/nbody/curve.cl`.
const EDGE: f64 = 32.0;

kernel_structs! {
    pub struct Due<R> in "nbody/due.cl" {
        time: R,
        level: u32,
        padding: u32,
    }
}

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
    /// These six are empty unless the scene needs them.
    pub ids: Buffer<u32>,
    pub radius: Buffer<R>,
    pub softenings: Buffer<R>,
    /// The part of the field that a box's mesh gives.
    pub long_range: Buffer<[R; 4]>,
    /// The level of each body's leapfrog step, and which levels are due a force.
    pub levels: Buffer<u8>,
    pub due: Buffer<Due<R>>,
    /// How many bodies come after the sources, and have no mass.
    pub tracers: usize,
    /// How many bodies all the ranks have, and how many of those have mass.
    pub total_count: usize,
    pub total_sources: usize,
    /// Where the ranks share a tree, it keeps each one's bodies together in space.
    pub exchange: Option<Exchange>,
    /// The place of the heaviest body.
    pub primary: usize,
    /// The time that the positions are at, in the device's units. It grows even where the scene's runs
    /// backwards, since the unit is then negative.
    pub time: f64,
    /// The device's units and origin at time 0.
    pub scale: Scale,
    /// G and the softening, in the device's units.
    pub g: f64,
    pub softening: f64,
    has_own_softenings: bool,
    pub kernel: Kernel,
    pub split: Option<ForceSplit>,
}

impl<R: Real> BodyArrays<R> {
    pub fn declare(nbody: &Nbody, time: &Time, tuning: Tuning, layout: &mut Layout) -> Self {
        let (count, scale) = (nbody.own_ids().len(), device_scale(nbody));
        let (total_count, total_sources) = (nbody.count(), nbody.statistics.massive);
        let tracers = if ranks::is_divided() { 0 } else { count.saturating_sub(total_sources) };
        let scale = Scale { time: time.signed(scale.time), ..scale };
        let (mut store, record, real) =
            (ParticleStore::declare(layout, tuning, count), Record::default, R::SCALAR);
        // While no body is moved, added or removed, its index is its id, and ids need no array.
        let may_move = tracers > 0 && nbody.ensemble.is_none() || ranks::is_divided();
        let ids = match may_move || nbody.statistics.changed_count.is_some() || nbody.has_events() {
            true => store.field(layout, "id", record().id()),
            false => layout.scratch("id", 0),
        };
        if ranks::is_divided() {
            store.field::<u32>(layout, ID_HIGH, record().id_high());
        }
        let field = record().vector(ACCELERATION_COLUMNS, real, ACCELERATION).number(
            "potential",
            real,
            POTENTIAL,
        );
        let position_mass = record().position(real).number("mass", real, MASS);
        let position_mass = store.field(layout, "position_mass", position_mass);
        let velocity = record().velocity(real).number("group", real, NUMBER);
        let velocity = store.field(layout, "velocity", velocity);
        let field = store.optional_field(layout, "field", field);
        nbody.statistics.labels.declare(&mut store, layout, nbody.has_own_softenings());
        let softenings = match nbody.has_own_softenings() {
            true => store.field(layout, SOFTENING, record().number(SOFTENING, real, LENGTH)),
            false => layout.scratch(SOFTENING, 0),
        };
        let long_range = record()
            .vector(["long_ax", "long_ay", "long_az"], real, ACCELERATION)
            .number("long_potential", real, POTENTIAL);
        let long_range = match nbody.side() {
            Some(_) => store.optional_field(layout, "long_range", long_range),
            None => layout.scratch("long_range", 0),
        };
        let has_levels = usize::from(nbody.has_block_leapfrog());
        let radius = match nbody.collisions {
            Some(_) => store.field(layout, RADIUS, record().number(RADIUS, real, LENGTH)),
            None => layout.scratch(RADIUS, 0),
        };
        let cube = Cuboid::around(Vec3::zeros(), nbody.side().map_or(EDGE, |_| SIDE / 2.0));
        let domain = Domain { bounds: cube, periodic: [false; 3] };
        let halo = Halo::within(domain, 0.0);
        let has_tree = nbody.solver == Method::Tree && nbody.ensemble.is_none();
        Self {
            exchange: has_tree.then(|| Exchange::declare(layout, tuning, halo, count)).flatten(),
            ids,
            radius,
            softenings,
            long_range,
            levels: layout.scratch("levels", has_levels * count),
            due: layout.scratch("due", has_levels),
            has_own_softenings: nbody.has_own_softenings(),
            kernel: nbody.kernel(),
            split: nbody.split(),
            primary: 0,
            time: 0.0,
            position_mass,
            velocity,
            field,
            store,
            tracers,
            total_count,
            total_sources,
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

    pub fn sources(&self) -> usize {
        self.len() - self.tracers
    }

    pub fn count(&self) -> Value<u32> {
        Value(self.len() as u32)
    }

    pub fn each_body(&self) -> Work {
        Work::Items(self.len())
    }

    /// Gives each body its group's softening or the scene's, unless it takes its own from a file.
    pub fn set_softenings(&self, on: &Compute, nbody: &Nbody) -> Result<()> {
        if !self.has_own_softenings() {
            return Ok(());
        }
        let mut each = on.read(&self.softenings)?;
        for (own, [.., group]) in each.iter_mut().zip(on.read(&self.velocity)?) {
            let shared = nbody.bodies[group.into() as usize].shared_softening(nbody.softening());
            *own = shared.map_or(*own, |length| R::of(length / self.scale.frame.length));
        }
        on.write(&self.softenings, &each)
    }

    pub fn has_own_softenings(&self) -> bool {
        self.has_own_softenings
    }

    /// Whether the tree keeps a second vector for each position: `HAS_RESIDUALS` in `cl/nbody/tree.cl`.
    pub fn has_residuals(&self) -> bool {
        R::IS_DOUBLE || self.has_own_softenings
    }

    /// The squared softening as `cl/nbody/forces/newton.cl` takes it, for a kernel that works in `P`.
    pub fn soft2<P: Real>(&self) -> P {
        let reach = if self.kernel == Kernel::Spline { SPLINE_REACH } else { 1.0 };
        P::of((reach * self.softening.max(P::LEAST_SOFTENING)).powi(2))
    }

    /// A file of `cl/nbody`, in this precision and for this law of gravity.
    pub fn program(&self, file: &'static str) -> Program {
        let split = self.split.unwrap_or(ForceSplit { cells: 0, cutoff_cells: 1, cloud: 0 });
        Program::new(file)
            .with("DOUBLE", R::IS_DOUBLE)
            .with("SPLINE", self.kernel == Kernel::Spline)
            .with("OWN_SOFTENING", self.has_own_softenings())
            .with("MESH", split.cells)
            .with("CUTOFF_CELLS", split.cutoff_cells)
            .with("CLOUD", split.cloud)
            .with("DIVIDED", ranks::is_divided())
    }
}

//! Keeping each rank's bodies together in space, where ranks share a tree: the host for `cl/nbody/migration.cl`.

use crate::Result;
use crate::compute::{Buffer, Compute, Value};
use crate::families::nbody::device::Real;
use crate::families::nbody::system::System;
use crate::geometry::Float4;
use crate::primitives::{Exchange, KEY_BITS};

/// The sub-intervals between looks at whether the work is still even, and between decompositions in any case,
/// since the cells must follow the bodies as they gather.
const BALANCING_PERIOD: u64 = 4;
const DIVIDING_PERIOD: u64 = 64;

impl<R: Real> System<R> {
    /// The exchange, and an array for the bodies' places in it.
    fn division(&self) -> Option<(&Exchange, &Buffer<Float4>)> {
        self.bodies.exchange.as_ref().zip(self.forces.spare())
    }

    fn find_places(&self, on: &Compute, lead: f64, places: &Buffer<Float4>) -> Result<()> {
        let bodies = &self.bodies;
        places.resize(bodies.len());
        on.launch(
            &bodies.program("nbody/migration.cl").with("KEY_BITS", KEY_BITS),
            "migration_places",
            bodies.each_body(),
            &[
                &bodies.position_mass,
                &bodies.velocity,
                &bodies.field,
                &bodies.count(),
                &Value(R::of(lead)),
                places,
            ],
        )
    }

    /// Takes bodies that have just been loaded to their ranks.
    pub fn distribute(&self, on: &Compute) -> Result<()> {
        let Some((exchange, places)) = self.division() else { return Ok(()) };
        let find_places = || self.find_places(on, 0.0, places).map(|()| places.clone());
        exchange.distribute(on, &self.bodies.store, find_places, &places.cast())
    }

    /// Takes each body to the rank that owns where it will be after a drift of `lead`. This follows the
    /// sub-interval that makes so many `intervals`, in which this rank did this `work`.
    pub fn migrate(&self, on: &Compute, lead: f64, intervals: u64, work: f64) -> Result<()> {
        let Some((exchange, places)) = self.division() else { return Ok(()) };
        self.find_places(on, lead, places)?;
        if intervals.is_multiple_of(DIVIDING_PERIOD)
            || intervals % BALANCING_PERIOD == 1
                && exchange.is_uneven(on, &self.bodies.store, work)?
        {
            exchange.divide(on, &self.bodies.store, places, work)?;
        }
        exchange.settle(on, &self.bodies.store, places, &places.cast())
    }
}

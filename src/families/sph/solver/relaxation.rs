//! Moving still water from its lattice to where it is at rest, before the start.

use super::SphSolver;
use super::structs::Water;
use crate::compute::{Compute, Value};
use crate::particles::POSITION;
use crate::solver::Clock;
use crate::{Particles, Result, ranks};

impl SphSolver {
    /// Moves the particles of still water, whose surface is at `level`, from their lattice to where they lie evenly
    /// against its solids. Meanwhile the tank does not move, and there is no viscosity.
    pub(super) fn relax(&mut self, on: &Compute, fluid: &mut Particles, level: f64) -> Result<()> {
        let mut still = self.sph.clone();
        (still.shake, still.motion, still.lid_velocity) = (None, None, [0.0; 3]);
        (still.viscosity, still.artificial_viscosity) = (0.0, Some(0.0));
        let water = Value(Water::new(&still, self.scale.frame));
        let moving = std::mem::replace(&mut self.verlet.system.water, water);
        self.write_state(on, self.initial_state(fluid), Clock::default())?;
        let background =
            if still.summary.is_full { 0.01 * still.sound_speed().powi(2) } else { 0.0 };
        self.verlet.relax(on, (level - self.scale.frame.origin.z) as f32, background as f32)?;
        self.verlet.system.water = moving;

        let relaxed = self.read_fluid(on)?;
        let [x, y, z] = POSITION.map(|axis| relaxed.column(axis));
        let axes = [x?, y?, z?];
        // Each particle goes back to the rank that made it.
        let (count, places) =
            (self.sph.summary.at_start, relaxed.wide_ids().into_iter().enumerate());
        let places = places.map(|(row, id)| {
            (
                ranks::holder_of(id as usize, count),
                [id as f64, axes[0].get(row), axes[1].get(row), axes[2].get(row)],
            )
        });
        for [id, position @ ..] in ranks::route(places).0 {
            let (row, pressure) = (
                id as usize - ranks::share(count).start,
                -still.density * still.supported_gravity().z * (level - position[2]).max(0.0),
            );
            (fluid.position[row], fluid.columns[0].values[row]) =
                (position, still.density_at(pressure));
        }
        Ok(())
    }
}

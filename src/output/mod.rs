//! A run's folder, and when each file in it is written.

mod folder;
mod log;
mod schedule;

use std::path::Path;

pub use folder::Folder;
pub use schedule::Schedule;

use crate::formats::{table, write_whole};
use crate::simulation::Goal;
use crate::solver::Clock;
use crate::{Result, Simulation};
use log::Log;

/// Steps a simulation, and writes its files as they fall due.
pub struct Recorder {
    folder: Folder,
    schedule: Schedule,
    diagnostics: Log,
}

impl Recorder {
    /// Starts a run in `folder`, with the simulation at time 0.
    pub fn begin(folder: Folder, schedule: Schedule, simulation: &Simulation) -> Result<Self> {
        folder.begin(simulation.scene())?;
        let mut diagnostics = Log::new(folder.join(folder::DIAGNOSTICS));
        diagnostics.add(simulation)?;
        Ok(Self { folder, schedule, diagnostics })
    }

    /// Runs to `goal`, or until `carry_on` says no, and writes the last state.
    pub fn record(
        mut self,
        simulation: &mut Simulation,
        goal: Goal,
        carry_on: &mut dyn FnMut(Clock) -> bool,
    ) -> Result<()> {
        while !goal.is_met(simulation.clock()) {
            let leg = goal.pausing_at(self.schedule.next_row(simulation.time()));
            simulation.advance(leg, carry_on)?;
            self.diagnostics.add(simulation)?;
            if !leg.is_met(simulation.clock()) {
                break;
            }
        }
        let particles = simulation.particles()?;
        write_whole(&self.folder.join(Path::new("final.csv")), |out| table::write(out, &particles))
    }
}

//! Warning of what `motes run` would warn of at its end, such as a drift in energy. A Python program's run
//! has no known end, so it is reviewed from time to time.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use motes::{Result, Simulation};

/// A review takes no more than about one part in this many of the time.
const SPACING: u32 = 20;

#[derive(Default)]
pub struct Reviewer {
    /// The diagnostics from before the first step, or the first since the program last changed anything.
    first: Option<Vec<(String, f64)>>,
    /// When the last review ended, and how long it took.
    last: Option<(Instant, Duration)>,
    /// Whether a review has found something. Its figures change, so it would otherwise be told again and again.
    has_found: bool,
    told: HashSet<String>,
}

impl Reviewer {
    /// Starts afresh, since the program has changed the particles or the physics.
    pub fn restart(&mut self) {
        (self.first, self.has_found) = (None, false);
    }

    pub fn before_stepping(&mut self, simulation: &Simulation) -> Result<()> {
        if self.first.is_none() {
            self.first = Some(simulation.diagnostics()?);
        }
        Ok(())
    }

    /// The scene's warnings that have not been given yet.
    pub fn new_warnings(&mut self, simulation: &Simulation) -> Vec<String> {
        simulation.warnings().map(String::from).filter(|it| self.told.insert(it.clone())).collect()
    }

    /// The warnings about the run so far. Soon after the last review it does not look again, unless
    /// `is_forced`.
    pub fn review(&mut self, simulation: &Simulation, is_forced: bool) -> Result<Vec<String>> {
        let is_due =
            is_forced || self.last.is_none_or(|(ended, took)| ended.elapsed() > SPACING * took);
        let Some(first) = self.first.as_ref().filter(|_| is_due && !self.has_found) else {
            return Ok(Vec::new());
        };
        let (started, warnings) = (Instant::now(), simulation.review(first)?.warnings);
        (self.last, self.has_found) =
            (Some((Instant::now(), started.elapsed())), !warnings.is_empty());
        Ok(warnings)
    }
}

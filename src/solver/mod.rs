//! What every family implements: `Family` for its table in a scene, and `Solver` for its work on a
//! device.

mod canvas;
mod clock;
mod look;
mod palette;
mod stir;

use std::path::Path;

pub use canvas::{Canvas, Coloring, Extent, Mark, PaintBuffers, Painter};
pub use clock::{Clock, Stride, Tick, Time, has_reached, tidy};
pub use look::{Backdrop, Image, Look, Quantity, Style};
pub use palette::Palette;
pub use stir::{Motion, Stir, ViewerInput};

use crate::compute::{Buffer, Compute, Layout, Tuning};
use crate::formats::{Array, Physics};
use crate::geometry::Triangle;
use crate::{Particles, Result};

/// Named figures about a whole state, which are the columns of `diagnostics.csv`.
pub type Measures = Vec<(String, f64)>;

/// Builds `Measures`.
pub fn measures<'a>(figures: impl IntoIterator<Item = (&'a str, f64)>) -> Measures {
    figures.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

/// One of a family's own measures.
pub fn measure(measures: &Measures, name: &str) -> f64 {
    measures.iter().find(|(known, _)| known == name).map_or(f64::NAN, |(_, value)| *value)
}

/// A family's table in a scene.
pub trait Family {
    /// The table's name.
    fn name(&self) -> &'static str;

    /// What the scene's numbers mean. This can be asked before `resolve`.
    fn physics(&self) -> Physics {
        Physics::default()
    }

    /// Reads the files that the table names, which are relative to `folder`.
    fn read_files(&mut self, _folder: &Path, _notes: &mut Vec<String>) -> Result<()> {
        Ok(())
    }

    /// The files that the table names.
    fn files(&self) -> Vec<&Path> {
        Vec::new()
    }

    /// What `resolve` learnt from those files and the table does not show, for a checkpoint.
    fn input_summary(&self) -> serde_json::Value {
        serde_json::Value::Null
    }

    /// Takes a memo in place of `read_files`. The table can then resume a run, but not start one.
    fn restore(&mut self, _memo: serde_json::Value) -> serde_json::Result<()> {
        Ok(())
    }

    /// Changes the resolution to `count` particles, keeping the physics.
    fn rescale(&mut self, count: usize) -> Result<()>;

    /// Whether the viewer may call `rescale` without being asked to.
    fn rescales_unasked(&self) -> bool {
        true
    }

    /// Checks what one key alone cannot show, and fills in the values that were left to Motes.
    /// The methods below are called only after this.
    fn resolve(&mut self, seed: u64, time: &mut Time, notes: &mut Vec<String>) -> Result<()>;

    /// Refuses, or warns of, values that would give wrong results. It also runs when live keys
    /// change, so it may use only the table and the memo.
    fn validate(&self, _time: &Time, _warnings: &mut Vec<String>) -> Result<()> {
        Ok(())
    }

    /// Makes the choices that depend on the device, and checks them. A second call changes nothing.
    fn fit(&mut self, _tuning: Tuning, _warnings: &mut Vec<String>) -> Result<()> {
        Ok(())
    }

    fn count(&self) -> usize;

    /// What `count` counts.
    fn counted(&self) -> &'static str {
        "particles"
    }

    /// Whether its solver has `arrays`.
    fn has_arrays(&self) -> bool {
        false
    }

    /// The table's JSON Schema, where the scene itself declares its parameters.
    fn declared(&self) -> Option<serde_json::Value> {
        None
    }

    /// Those of `files` that hold kernels, which can change without losing the state.
    fn kernel_files(&self) -> Vec<&Path> {
        Vec::new()
    }

    /// The length of a sub-interval or, where it adapts, the most that it can be.
    fn longest_dt(&self, time: &Time) -> f64 {
        time.fixed_dt()
    }

    /// What a sub-interval is likely to be.
    fn usual_dt(&self, time: &Time) -> f64 {
        self.longest_dt(time)
    }

    /// About how many particles these many CPU cores can step 30 times a second.
    fn interactive_count(&self, cores: usize, time: &Time) -> usize;

    /// What the table resolved to, as labelled lines for `iter check`.
    fn facts(&self, time: &Time) -> Vec<(&'static str, String)>;

    fn look(&self) -> Look;

    /// Whether the scene has gauges, and the time between their readings if it gives one.
    fn gauging(&self) -> Option<Option<f64>> {
        None
    }

    /// The surfaces of the scene's solids.
    fn solids(&self) -> Vec<Triangle> {
        Vec::new()
    }

    /// What a run's first and last measures say of its quality: figures for the summary, and
    /// `warnings`.
    fn review(&self, _first: &Measures, _last: &Measures, _warnings: &mut Vec<String>) -> Measures {
        Vec::new()
    }

    /// What to change when the simulation blows up.
    fn blow_up_advice(&self) -> &'static str {
        "shorten the sub-interval with --dt, and look for extreme values in the scene"
    }

    /// Declares a solver and its buffers, without touching a device.
    fn solver(&self, setting: &SolverContext, layout: &mut Layout) -> Box<dyn Solver>;
}

/// What a solver is given besides its family's table.
#[derive(Clone)]
pub struct SolverContext {
    pub seed: u64,
    pub time: Time,
    pub tuning: Tuning,
    /// The flag that `require` raises in kernels.
    pub fault: Buffer<u32>,
}

/// A family's particles on a device. It owns its state, in whatever order and units suit it.
pub trait Solver: Send {
    /// Builds and checks kernels that the user wrote. It comes before any buffer exists.
    fn compile(&mut self, _on: &Compute, _warnings: &mut Vec<String>) -> Result<()> {
        Ok(())
    }

    /// Fills the scratch buffers that follow from the scene alone. It comes before `start`, or
    /// before a checkpoint's state is put back.
    fn prepare(&mut self, _on: &Compute) -> Result<()> {
        Ok(())
    }

    /// Fills the state buffers with the initial state.
    fn start(&mut self, on: &Compute) -> Result<()>;

    /// Rebuilds what follows from the state, once a checkpoint's has been put back.
    fn resume(&mut self, _on: &Compute, _clock: Clock) -> Result<()> {
        Ok(())
    }

    /// Submits some of `stride`, one sub-interval at least, without waiting for the device.
    fn advance(&mut self, on: &Compute, clock: &mut Clock, stride: Stride) -> Result<()>;

    /// Completes `clock` after `advance`, where only the device knows how far time has moved.
    fn settle(&self, _on: &Compute, _clock: &mut Clock) -> Result<()> {
        Ok(())
    }

    /// Whether a key that is declared to be live turns out to matter only at the start.
    fn only_starts_with(&self, _key: &str) -> bool {
        false
    }

    /// Learns where the camera and the mouse are.
    fn set_viewer_input(&mut self, _senses: ViewerInput) {}

    /// Submits the kernel that writes every particle's point and colour.
    fn paint(&self, on: &Compute, canvas: &Canvas) -> Result<()>;

    /// Where the particles are kept, and in what units.
    fn motion(&self) -> Motion;

    fn stir(&self, on: &Compute, stir: &Stir) -> Result<()> {
        self.motion().stir(on, stir)
    }

    fn particles(&self, on: &Compute) -> Result<Particles>;

    /// Whether its kernels raise the fault flag as soon as a particle is not finite.
    fn detects_blow_ups(&self) -> bool {
        true
    }

    /// The state that does not belong to particles, by name.
    fn arrays(&self, _on: &Compute) -> Result<Vec<(String, Array)>> {
        Ok(Vec::new())
    }

    fn measures(&self, on: &Compute) -> Result<Measures>;

    /// The readings of the scene's gauges.
    fn gauges(&self, _on: &Compute) -> Result<Measures> {
        Ok(Vec::new())
    }

    /// How many pairs one sub-interval sums, in solvers that sum them all.
    fn interactions(&self) -> Option<f64> {
        None
    }

    /// In solvers that approximate the forces: their relative errors on a sample of particles.
    fn force_errors(&self, _on: &Compute) -> Result<Option<Vec<f64>>> {
        Ok(None)
    }
}

/// Shares out `total` in proportion to `weights`, exactly, and with at least one for each.
pub fn apportion(total: usize, weights: &[usize]) -> Option<Vec<usize>> {
    let mut weight_left: u128 = weights.iter().map(|&weight| weight as u128).sum();
    let mut left = total;
    if total < weights.len() || weight_left == 0 {
        return None;
    }
    let shares = weights.iter().enumerate().map(|(index, &weight)| {
        let fair = (left as u128 * weight as u128 + weight_left / 2) / weight_left.max(1);
        let share = (fair as usize).clamp(1, left - (weights.len() - 1 - index));
        weight_left -= weight as u128;
        left -= share;
        share
    });
    Some(shares.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_are_proportional_exact_and_never_empty() {
        assert_eq!(apportion(1000, &[30, 10, 60]), Some(vec![300, 100, 600]));
        assert_eq!(apportion(10, &[1, 1, 1]).unwrap().iter().sum::<usize>(), 10);
        assert_eq!(apportion(3, &[1000, 1, 1]), Some(vec![1, 1, 1]));
        assert_eq!(apportion(2, &[1, 1, 1]), None);
    }
}

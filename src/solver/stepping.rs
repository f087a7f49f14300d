//! What a family's solver must provide, as one trait for each kind of caller.

use std::any::Any;
use std::ops::Range;

use super::canvas::Canvas;
use super::clock::{Clock, Stride, Time};
use super::measures::Measures;
use super::stir::{Motion, Stir, ViewerInput};
use crate::compute::{Buffer, Compute, Tuning};
use crate::formats::Array;
use crate::geometry::{Solid, Triangle};
use crate::particles::{PARTICLES, State};
use crate::{Column, Particles, Result, ranks};

/// What a solver is given besides its family's table.
#[derive(Clone)]
pub struct SolverContext {
    pub seed: u64,
    pub time: Time,
    pub tuning: Tuning,
    /// The flag that a kernel sets, through `require`, when it meets a value that is not finite or not
    /// physical.
    pub fault: Buffer<u32>,
}

/// A family's particles on a device, in whatever order and units suit it.
///
/// After `compile` and `prepare`, its state comes from `start`, from `load`, or from a copy of its
/// state buffers. `resume` follows either of the last two.
///
/// Where a run is divided, every rank makes the same calls. Particles and their state are then the rank's
/// own, while measures and gauges are of the whole run.
pub trait Solver: Observables + Interactive + Any + Send {
    /// The version of its state buffers. Raise it whenever their bytes come to mean something else,
    /// so that older checkpoints continue from their portable state.
    fn exact_version(&self) -> u32;

    /// Whether `load` gives back every bit that `state` read, so that a checkpoint needs no copy of
    /// the state buffers.
    fn has_exact_state(&self) -> bool {
        false
    }

    /// Builds and checks kernels that the user wrote. It comes before any buffer exists.
    fn compile(&mut self, _on: &Compute, _warnings: &mut Vec<String>) -> Result<()> {
        Ok(())
    }

    /// What `compile` found, as labelled lines for `motes check`.
    fn facts(&self) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// Fills the scratch buffers that follow from the scene alone.
    fn prepare(&mut self, _on: &Compute) -> Result<()> {
        Ok(())
    }

    /// Makes the scene's state at time 0.
    fn start(&mut self, on: &Compute) -> Result<()>;

    /// All that a run needs in order to continue, in the scene's units. Checkpoints hold it, so every
    /// later version must be able to load it.
    fn state(&self, on: &Compute) -> Result<State>;

    /// The inverse of `state`, which was taken at `clock`. Rates that the state lacks are found.
    fn load(&mut self, on: &Compute, state: State, clock: Clock) -> Result<()>;

    /// The rows of a saved table that this rank should `load`, given how many there are in all. `None` means
    /// that every rank needs the whole table.
    fn share_of(&self, table: &str, rows: usize) -> Option<Range<usize>> {
        (table == PARTICLES).then(|| ranks::share(rows))
    }

    /// Takes over any state that the `former` solver kept on the host. It is called after a live key has
    /// changed, when this solver has inherited the other's state buffers.
    fn continue_from(&mut self, _on: &Compute, _former: &mut dyn Solver) -> Result<()> {
        Ok(())
    }

    /// Recomputes the accelerations and other rates that carry over between sub-intervals, after a caller has
    /// changed the particles.
    fn refresh_rates(&mut self, _on: &Compute) -> Result<()> {
        Ok(())
    }

    /// Rebuilds whatever is derived from the state buffers, after they have been filled with the state at
    /// `clock`.
    fn resume(&mut self, _on: &Compute, _clock: Clock) -> Result<()> {
        Ok(())
    }

    /// Submits at least one sub-interval and at most what `stride` allows, and advances `clock`. It does not
    /// wait for the device.
    fn advance(&mut self, on: &Compute, clock: &mut Clock, stride: Stride) -> Result<()>;

    /// Whether `advance` should be given many steps at once. That suits a solver for which each call is
    /// costly, and which does nothing special at the end of a step.
    fn prefers_long_strides(&self) -> bool {
        false
    }

    /// Brings `clock` up to date after `advance`, in a solver whose time steps are chosen on the device.
    fn settle(&mut self, _on: &Compute, _clock: &mut Clock) -> Result<()> {
        Ok(())
    }

    /// Whether a key that is declared live is in fact read only at the start, so that changing it needs a
    /// restart.
    fn needs_restart_to_change(&self, _key: &str) -> bool {
        false
    }
}

/// A surface that changes as a simulation runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MeshKind {
    Solids,
    Surface,
}

impl MeshKind {
    /// What follows a state's stem in the name of its file.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Solids => "solids.stl",
            Self::Surface => "surface.stl",
        }
    }
}

/// What can be read from a solver. Reading never changes the trajectory.
pub trait Observables {
    /// The living particles, with the columns of the family's output files.
    fn particles(&self, on: &Compute) -> Result<Particles>;

    /// Whether its kernels raise the fault flag as soon as a particle is not finite.
    fn detects_blow_ups(&self) -> bool {
        true
    }

    /// The grids and other arrays that are written beside the particles, by name.
    fn arrays(&self, _on: &Compute) -> Result<Vec<(String, Array)>> {
        Ok(Vec::new())
    }

    /// The columns of `diagnostics.csv`.
    fn measures(&self, on: &Compute) -> Result<Measures>;

    /// The readings of the scene's gauges.
    fn gauges(&self, _on: &Compute) -> Result<Measures> {
        Ok(Vec::new())
    }

    /// The solids that move, where they now are.
    fn moving_solids(&self, _on: &Compute) -> Result<Vec<Solid>> {
        Ok(Vec::new())
    }

    /// All the solids, or the surface of a liquid.
    fn mesh(&self, _on: &Compute, _kind: MeshKind) -> Result<Vec<Triangle>> {
        Ok(Vec::new())
    }

    /// The columns of `events.csv`, in a scene that has events.
    fn events(&self) -> Option<Vec<Column>> {
        None
    }

    /// The columns of `ensemble.csv`, in an ensemble.
    fn ensemble(&self, _on: &Compute) -> Result<Option<Vec<Column>>> {
        Ok(None)
    }

    /// What looks wrong in the state, short of a blow-up, for the end of a run.
    fn warnings(&self, _on: &Compute) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// In a divided run, a count of what this rank did in the last sub-interval, to compare with the others'.
    fn work(&self, _on: &Compute) -> Result<f64> {
        Ok(0.0)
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

/// What the viewer does with a solver.
pub trait Interactive {
    /// Submits the kernel that writes every particle's point and colour.
    fn paint(&self, on: &Compute, canvas: &Canvas) -> Result<()>;

    /// Where the positions and velocities are kept, and in what units.
    fn motion(&self) -> Motion;

    /// Submits a push by the mouse.
    fn stir(&self, on: &Compute, stir: &Stir) -> Result<()> {
        self.motion().stir(on, stir)
    }

    /// Tells it where the camera and the mouse are.
    fn set_viewer_input(&mut self, _input: ViewerInput) {}
}

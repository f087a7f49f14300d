//! Bringing a simulation back from a checkpoint.

use std::path::Path;
use std::sync::Arc;

use super::checkpoint::{Checkpoint, RowSelection};
use super::plan::SolverPlan;
use super::stepping::Simulation;
use crate::compute::Compute;
use crate::formats::checkpoint::damaged;
use crate::particles::{ID_HIGH, PARTICLES, State};
use crate::text::grouped;
use crate::{Device, Error, ErrorKind, Overrides, Result, Scene, ranks};

/// The memory that a particle of a thinned checkpoint is allowed, which is ample for its solver and its drawing.
const BYTES_PER_VIEWED_PARTICLE: u64 = 1024;

impl Checkpoint {
    /// Puts the state on a device: the exact part if it fits, and otherwise the portable state.
    /// `scene` is this checkpoint's own.
    pub fn restore(mut self, scene: &Scene, compute: Arc<Compute>) -> Result<Simulation> {
        let mut simulation = Simulation::allocated(scene, compute)?;
        simulation.clock = self.clock();
        let (why_inexact, former) = (self.why_inexact(&simulation), self.header.device.clone());
        let is_exact = !ranks::any(why_inexact.is_some());
        if is_exact && !simulation.solver().has_exact_state() {
            match self.is_divided() {
                true => self
                    .part(ranks::rank())?
                    .copy_buffers(&simulation)
                    .and_then(|()| self.read_rest()),
                false => self.copy_buffers(&simulation),
            }?;
        } else {
            let (solver, unreadable) = (simulation.solver(), self.unreadable(""));
            let state = self
                .read_joined(|table, rows| solver.share_of(table, rows).map(RowSelection::Range))?;
            simulation.load(state).map_err(|error| match error.kind() {
                ErrorKind::Input => Error::input(format!("{unreadable}{error}")),
                _ => error,
            })?;
        }
        let now = &simulation.compute.device.name;
        simulation.notes.extend(match why_inexact {
            Some(why) => Some(format!("{why}, so the run continues from its portable state, and its rounding may differ from here on")),
            None => (*now != former).then(|| format!("the run was on {former}; on {now} its rounding will differ")),
        });
        simulation.resume().map(|()| simulation)
    }

    /// Restores it for the viewer or the renderer. `fit` is the result of checking that the whole scene fits
    /// the device. A divided run is thinned to about `count` particles if that is given, or to as many as fit
    /// if the whole does not.
    pub fn restore_for_viewing(
        self,
        scene: &Scene,
        compute: Arc<Compute>,
        count: Option<usize>,
        fit: Result<()>,
    ) -> Result<Simulation> {
        let room = compute.device.usable_bytes().min(4 * compute.device.max_buffer_bytes)
            / BYTES_PER_VIEWED_PARTICLE;
        let count = count
            .or(fit.is_err().then_some(room as usize))
            .filter(|&it| it < scene.count() && self.is_divided());
        let Some(count) = count else { return fit.and_then(|()| self.restore(scene, compute)) };
        let (clock, whole) = (self.clock(), SolverPlan::new(scene, compute.tuning));
        let part = count as f64 / scene.count() as f64;
        let mut state = self.read_joined(|table, rows| {
            whole.solver.share_of(table, rows).map(|_| RowSelection::Sample(part))
        })?;
        let sample = state.table_mut(PARTICLES)?;
        ["id", ID_HIGH].into_iter().for_each(|name| sample.remove(name));
        sample.next_id = sample.len() as u32;
        let shown = grouped(u64::from(sample.next_id));
        let mut simulation = Simulation::allocated(&scene.thinned(&mut state, clock)?, compute)?;
        (simulation.clock, simulation.is_thinned) = (clock, true);
        simulation.notes.push(format!(
            "this shows a sample of {shown} of the run's particles, which stand still"
        ));
        simulation.load(state).and_then(|()| simulation.resume()).map(|()| simulation)
    }

    /// Why `simulation` cannot use the exact part, or `None` if it can. For a rank's part, this also resizes
    /// the simulation's buffers to match.
    fn why_inexact(&self, simulation: &Simulation) -> Option<String> {
        let (parts, device) = (&self.header.parts, &simulation.compute.device);
        let saved = match (parts.len().max(1), ranks::count()) {
            (1, 1) => self.header.exact.as_ref(),
            (then, now) if then == now => Some(&parts[ranks::rank()].exact),
            (1, now) => return Some(format!("the run was on one rank, and is now on {now}")),
            (then, now) => {
                return Some(format!("the run was on {then} ranks, and is now on {now}"));
            }
        };
        let own = simulation.exact_label();
        match saved {
            Some(saved) if saved.variant != own.variant => Some(format!(
                "the run was on {}, and {} is another kind of device",
                self.header.device, device.name
            )),
            Some(saved) if *saved == own => None,
            Some(saved)
                if self.is_divided()
                    && saved.version == own.version
                    && simulation.plan.layout.resize_state(&saved.buffers) =>
            {
                None
            }
            _ => Some("the checkpoint has no exact state for this version of the solver".into()),
        }
    }

    /// Fills a simulation's state buffers from the exact part.
    fn copy_buffers(mut self, simulation: &Simulation) -> Result<()> {
        // The portable state is read too, so that a damaged file is always refused.
        self.read_state(|_, _| RowSelection::Range(0..0))?;
        simulation.plan.layout.saved().iter().enumerate().try_for_each(|(index, buffer)| {
            let bytes = Some(self.next_array(&format!("exact/{index}"))?)
                .filter(|bytes| bytes.len() == buffer.len());
            let bytes =
                bytes.ok_or_else(|| self.unreadable(damaged("an array has the wrong size")))?;
            simulation.compute.write(buffer, &bytes)
        })
    }
}

impl Simulation {
    fn load(&mut self, state: State) -> Result<()> {
        let high = state.table(PARTICLES)?.find(ID_HIGH).filter(|_| !ranks::is_divided());
        if high.is_some_and(|it| it.bytes.iter().any(|&byte| byte > 0)) {
            return Err(Error::input("its ids pass 2³², so it needs two ranks at least"));
        }
        self.plan.solver.load(&self.compute, state, self.clock)
    }

    /// Carries on from a checkpoint. On the device and with the version that wrote it, the same bits
    /// follow as if it had never stopped. Otherwise it continues to within rounding, and
    /// [`notes`](Self::notes) says so.
    pub fn restore(path: impl AsRef<Path>, device: &Device) -> Result<Self> {
        Self::from_checkpoint(Checkpoint::open(path.as_ref())?, device)
    }

    /// The same, from what [`to_bytes`](Self::to_bytes) gave.
    pub fn from_bytes(bytes: Vec<u8>, device: &Device) -> Result<Self> {
        Self::from_checkpoint(Checkpoint::from_bytes("checkpoint".as_ref(), bytes)?, device)
    }

    fn from_checkpoint(checkpoint: Checkpoint, device: &Device) -> Result<Self> {
        let scene = checkpoint.scene(&Overrides::default())?;
        checkpoint.restore(&scene, Arc::new(Compute::new(device)?))
    }
}

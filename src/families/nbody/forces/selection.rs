//! Listing the bodies that are due a force: the host for `cl/nbody/forces/selection.cl`.

use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Program, Tuning, Value, Work};
use crate::families::nbody::device::{BodyArrays, Real};

fn program<R: Real>(bodies: &BodyArrays<R>) -> Program {
    bodies.program("nbody/forces/selection.cl").with("ONLY_DUE", true)
}

/// Cuts an `order` of the bodies into windows of this length. The same stretch of `places` then starts with
/// the places in that window whose bodies are due, and the rest of it is `NO_PLACE`.
pub fn list_by_window<R: Real>(
    on: &Compute,
    bodies: &BodyArrays<R>,
    order: &Buffer<u32>,
    window: usize,
    places: &Buffer<u32>,
) -> Result<()> {
    on.launch(
        &program(bodies),
        "selection_by_window",
        Work::Groups(bodies.len().div_ceil(window)),
        &[&bodies.levels, &bodies.due, order, &bodies.count(), &Value(window as u32), places],
    )
}

/// One list of all the bodies that are due.
pub struct Selection {
    /// How many there are.
    pub selected: Buffer<u32>,
    starts: Buffer<u32>,
}

impl Selection {
    pub fn declare(layout: &mut Layout, tuning: Tuning, count: usize) -> Self {
        Self {
            selected: layout.scratch("selection.selected", 1),
            starts: layout.scratch("selection.starts", tuning.chunks(count)),
        }
    }

    /// Lists their `places`.
    pub fn list<R: Real>(
        &self,
        on: &Compute,
        bodies: &BodyArrays<R>,
        places: &Buffer<u32>,
    ) -> Result<()> {
        let (Self { selected, starts }, BodyArrays { levels, due, .. }) = (self, bodies);
        let (program, count) = (&program(bodies), &bodies.count());
        let (each_chunk, chunks) = (Work::Groups(starts.len()), &Value(starts.len() as u32));
        on.launch(program, "selection_count", each_chunk, &[levels, due, count, starts])?;
        on.launch(program, "selection_scan", Work::Groups(1), &[starts, chunks, selected])?;
        on.launch(program, "selection_list", each_chunk, &[levels, due, count, starts, places])
    }
}

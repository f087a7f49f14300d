//! Listing the bodies that are due a force: the host for `cl/nbody/forces/selection.cl`.

use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Tuning, Value, Work};
use crate::families::nbody::device::{BodyArrays, Real};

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

    /// Lists their `places`, in an `order` if there is one.
    pub fn list<R: Real>(
        &self,
        on: &Compute,
        bodies: &BodyArrays<R>,
        order: Option<&Buffer<u32>>,
        places: &Buffer<u32>,
    ) -> Result<()> {
        let program = &bodies
            .program("nbody/forces/selection.cl")
            .with("ONLY_DUE", true)
            .with("REORDERED", order.is_some());
        let (Self { selected, starts }, BodyArrays { levels, due, .. }) = (self, bodies);
        let (order, count, each_chunk) =
            (order.unwrap_or(&bodies.ids), &bodies.count(), Work::Groups(starts.len()));
        on.launch(program, "selection_count", each_chunk, &[levels, due, order, count, starts])?;
        on.launch(
            program,
            "selection_scan",
            Work::Groups(1),
            &[starts, &Value(starts.len() as u32), selected],
        )?;
        on.launch(
            program,
            "selection_list",
            each_chunk,
            &[levels, due, order, count, starts, places],
        )
    }
}

//! Collective operations on buffers that are on the ranks' devices.

use bytemuck::Pod;

use crate::compute::{Buffer, Compute};
use crate::{Result, ranks};

/// Sends the first `lengths[0]` items of `message` to rank 0, the next `lengths[1]` to rank 1, and so on round the
/// ranks. Replaces them by the items that come here, in the same form, and returns the lengths of those.
pub fn send_to_ranks<T: Pod>(
    on: &Compute,
    message: &Buffer<T>,
    lengths: &[usize],
) -> Result<Vec<usize>> {
    let coming = ranks::lengths_to_receive(lengths);
    on.rewrite(message, coming.iter().sum(), |sent, room| {
        ranks::deliver(&ranks::lists_in(sent, lengths), room, &coming);
    })?;
    Ok(coming)
}

/// Replaces each of a few numbers on the device by its sum over the ranks.
pub fn sum_over_ranks(on: &Compute, numbers: &Buffer<f32>) -> Result<()> {
    if !ranks::is_divided() {
        return Ok(());
    }
    let mut values = on.read(numbers)?;
    ranks::sum_in_place(&mut values);
    on.write(numbers, &values)
}

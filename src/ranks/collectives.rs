//! The operations that all the ranks do together. Every sum is in the order of the ranks, so it repeats exactly.

use std::ops::AddAssign;

use bytemuck::{Pod, cast_slice, cast_slice_mut, zeroed_vec};

use super::world::{collective, count, is_divided, rank};

/// Every rank's `own`, in the order of the ranks. All must give the same number of items.
pub fn all_gather_equal<T: Pod>(own: &[T]) -> Vec<T> {
    let gathered = collective(size_of_val(own) * (count() - 1), |communicator| {
        let mut all = zeroed_vec(own.len() * count());
        if !own.is_empty() {
            communicator.all_gather(cast_slice(own), cast_slice_mut(&mut all));
        }
        all
    });
    gathered.unwrap_or_else(|| own.into())
}

/// Every rank's value.
pub fn each<T: Pod>(own: T) -> Vec<T> {
    all_gather_equal(&[own])
}

/// Whether `own` is true on any rank.
pub fn any(own: bool) -> bool {
    each(u8::from(own)).contains(&1)
}

/// The greatest of the ranks' values. A NaN is kept.
pub fn max(own: f64) -> f64 {
    each(own).into_iter().fold(own, |most, it| if it > most || it.is_nan() { it } else { most })
}

/// The sum of the ranks' counts.
pub fn total(own: usize) -> usize {
    each(own).iter().sum()
}

/// The sum of the counts of the ranks before this one.
pub fn before(own: usize) -> usize {
    each(own)[..rank()].iter().sum()
}

/// Replaces each number by its sum over the ranks.
pub fn sum_in_place<T: Pod + AddAssign>(values: &mut [T]) {
    let (all, length) = (all_gather_equal(values), values.len());
    for (index, &value) in all.iter().enumerate() {
        if index < length { values[index] = value } else { values[index % length] += value }
    }
}

/// The sums of a few numbers.
pub fn sum<const N: usize>(mut own: [f64; N]) -> [f64; N] {
    sum_in_place(&mut own);
    own
}

/// Tells each rank the length of the list that this one has for it, and returns the lengths that they have for this
/// one. `lengths` may hold several rounds, each with one length for every rank.
pub fn lengths_to_receive(lengths: &[usize]) -> Vec<usize> {
    let sent = Vec::from_iter(lengths.iter().map(|&length| length as u64));
    let mut received = sent.clone();
    collective(0, |communicator| {
        let rounds = sent.chunks(count()).zip(received.chunks_mut(count()));
        rounds.for_each(|(sent, received)| communicator.all_to_all(sent, received));
    });
    received.into_iter().map(|length| length as usize).collect()
}

/// Sends one of the `lists` to each rank in turn, and fills `room` with those that arrive. `lengths` is what
/// `lengths_to_receive` returned.
pub fn deliver<T: Pod>(lists: &[&[T]], mut room: &mut [T], lengths: &[usize]) {
    let to_others = lists.iter().enumerate().filter(|(index, _)| index % count() != rank());
    let bytes = to_others.map(|(_, &list)| size_of_val(list)).sum();
    if !is_divided() {
        return room.copy_from_slice(&lists.concat());
    }
    let rooms = lengths.iter().filter_map(|&length| room.split_off_mut(..length));
    let (sent, rooms) = (lists.iter().map(|list| cast_slice(list)), rooms.map(cast_slice_mut));
    collective(bytes, |communicator| {
        communicator.send_and_receive(sent.collect(), rooms.collect())
    });
}

/// Cuts `items` into lists of these `lengths`.
pub fn lists_in<'a, T>(mut items: &'a [T], lengths: &[usize]) -> Vec<&'a [T]> {
    lengths.iter().filter_map(|&length| items.split_off(..length)).collect()
}

/// Sends a list to each rank. Returns what each sent here, one after another, and their lengths.
fn send_lists<T: Pod>(lists: Vec<&[T]>) -> (Vec<T>, Vec<usize>) {
    let lengths = lengths_to_receive(&Vec::from_iter(lists.iter().map(|list| list.len())));
    let mut received = zeroed_vec(lengths.iter().sum());
    deliver(&lists, &mut received, &lengths);
    (received, lengths)
}

/// Sends the first `lengths[0]` items to rank 0, the next `lengths[1]` to rank 1, and so on. Returns the
/// items that come here, in the same form.
pub fn all_to_all<T: Pod>(items: &[T], lengths: &[usize]) -> (Vec<T>, Vec<usize>) {
    send_lists(lists_in(items, lengths))
}

/// Every rank's items, in the order of the ranks, and how many each gave.
pub fn all_gather<T: Pod>(own: &[T]) -> (Vec<T>, Vec<usize>) {
    send_lists(vec![own; count()])
}

/// Every rank's items, on the first rank alone. The others get none.
pub fn gather<T: Pod>(own: &[T]) -> Vec<T> {
    send_lists((0..count()).map(|rank| if rank == 0 { own } else { &[] }).collect()).0
}

/// Sends each item to the rank that it is paired with. Returns those that come here, by the rank that
/// sent them and then in its order, and how many each sent.
pub fn route<T: Pod>(items: impl IntoIterator<Item = (usize, T)>) -> (Vec<T>, Vec<usize>) {
    let mut lists = vec![Vec::new(); count()];
    items.into_iter().for_each(|(rank, item)| lists[rank].push(item));
    send_lists(lists.iter().map(Vec::as_slice).collect())
}

/// Sends some items to the next rank round a ring, and returns those of the rank before.
pub fn ring_shift<T: Pod>(own: &[T]) -> Vec<T> {
    let next = (rank() + 1) % count();
    send_lists((0..count()).map(|rank| if rank == next { own } else { &[] }).collect()).0
}

/// Waits until every rank has come this far.
pub fn barrier() {
    collective(0, |_| ());
}

//! Cutting a numbered list into even runs, one for each rank.

use std::ops::Range;

use super::world::{count, rank};

fn run_of(rank: usize, ranks: usize, items: usize) -> Range<usize> {
    items * rank / ranks..items * (rank + 1) / ranks
}

fn run_holding(item: usize, ranks: usize, items: usize) -> usize {
    ((item + 1) * ranks - 1) / items
}

/// This rank's range of a list of this many items.
pub fn share(items: usize) -> Range<usize> {
    share_for(rank(), items)
}

/// The same range for any rank.
pub fn share_for(rank: usize, items: usize) -> Range<usize> {
    run_of(rank, count(), items)
}

/// The rank whose run has this item.
pub fn holder_of(item: usize, items: usize) -> usize {
    run_holding(item, count(), items)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_is_in_the_run_of_its_holder_and_in_no_other() {
        for (ranks, items) in [(1, 5), (3, 2), (3, 100), (7, 64), (16, 16)] {
            let runs =
                (0..ranks).flat_map(|rank| run_of(rank, ranks, items).map(move |k| (k, rank)));
            assert!(runs.eq((0..items).map(|k| (k, run_holding(k, ranks, items)))));
        }
        assert_eq!(run_of(511, 512, 1 << 40), (1 << 40) - (1 << 31)..1 << 40);
    }
}

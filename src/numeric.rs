//! Small tools for lists of numbers.

use std::ops::Range;

use nalgebra::SVector;

/// The value below which this fraction of `values` lies, or 0 if there are none.
pub fn quantile(values: impl IntoIterator<Item = f64>, fraction: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    if values.is_empty() {
        return 0.0;
    }
    let rank = ((values.len() as f64 * fraction) as usize).min(values.len() - 1);
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// Interpolates linearly in `table` at a fractional index. Beyond either end it gives the end's value.
pub fn entry_at(table: &[f64], place: f64) -> f64 {
    let below = (place as usize).min(table.len() - 2);
    table[below] + (table[below + 1] - table[below]) * (place - below as f64).clamp(0.0, 1.0)
}

/// The ranges that runs of these lengths take up, one after another from 0.
pub fn consecutive_ranges(
    lengths: impl IntoIterator<Item = usize>,
) -> impl Iterator<Item = Range<usize>> {
    lengths.into_iter().scan(0, |end, length| Some(std::mem::replace(end, *end + length)..*end))
}

/// One step of the classical Runge-Kutta method for y' = `slope(x, y)`, from `x` to `x + h`.
pub fn runge_kutta_step<const N: usize>(
    slope: impl Fn(f64, SVector<f64, N>) -> SVector<f64, N>,
    x: f64,
    y: SVector<f64, N>,
    h: f64,
) -> SVector<f64, N> {
    let k1 = slope(x, y);
    let k2 = slope(x + h / 2.0, y + k1 * (h / 2.0));
    let k3 = slope(x + h / 2.0, y + k2 * (h / 2.0));
    y + (k1 + 2.0 * (k2 + k3) + slope(x + h, y + k3 * h)) * (h / 6.0)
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

/// Whether a row belongs to a sample that holds the fraction `part` of a list. Rows are chosen by multiples
/// of the golden ratio, which spread evenly. Taking every nth row could pick out whole planes of a lattice.
pub fn is_in_sample(row: usize, part: f64) -> bool {
    (row as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) <= (part * u64::MAX as f64) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_range_starts_where_the_last_ends() {
        assert!(consecutive_ranges([2, 0, 3]).eq([0..2, 2..2, 2..5]));
    }

    #[test]
    fn shares_are_proportional_exact_and_never_empty() {
        assert_eq!(apportion(1000, &[30, 10, 60]), Some(vec![300, 100, 600]));
        assert_eq!(apportion(10, &[1, 1, 1]).unwrap().iter().sum::<usize>(), 10);
        assert_eq!(apportion(3, &[1000, 1, 1]), Some(vec![1, 1, 1]));
        assert_eq!(apportion(2, &[1, 1, 1]), None);
    }
}

//! Small tools for lists of numbers.

/// The value below which this fraction of `values` lies, or 0 if there are none.
pub fn quantile(values: impl IntoIterator<Item = f64>, fraction: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    if values.is_empty() {
        return 0.0;
    }
    let rank = ((values.len() as f64 * fraction) as usize).min(values.len() - 1);
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// The entry at an index with a fraction, which is held within the table.
pub fn entry_at(table: &[f64], place: f64) -> f64 {
    let below = (place as usize).min(table.len() - 2);
    table[below] + (table[below + 1] - table[below]) * (place - below as f64).clamp(0.0, 1.0)
}

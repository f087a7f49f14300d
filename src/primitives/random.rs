//! The host's side of the counter-based random numbers in `cl/lib/random.cl`.

use std::f64::consts::TAU;

use crate::geometry::Vec3;

/// A seed as kernels take it.
pub fn key(seed: u64) -> [u32; 2] {
    [seed as u32, (seed >> 32) as u32]
}

/// Philox4x32-10.
pub fn bits(mut counter: [u32; 4], seed: u64) -> [u32; 4] {
    let mut key = key(seed);
    for _ in 0..10 {
        let a = 0xD251_1F53 * u64::from(counter[0]);
        let b = 0xCD9E_8D57 * u64::from(counter[2]);
        let (high_a, high_b) = ((a >> 32) as u32, (b >> 32) as u32);
        counter = [high_b ^ counter[1] ^ key[0], b as u32, high_a ^ counter[3] ^ key[1], a as u32];
        key = [key[0].wrapping_add(0x9E37_79B9), key[1].wrapping_add(0xBB67_AE85)];
    }
    counter
}

/// What `random_uniform` gives in a kernel.
pub fn uniform(counter: [u32; 4], seed: u64) -> [f64; 4] {
    bits(counter, seed).map(|word| (f64::from(word >> 9) + 0.5) / f64::from(1 << 23))
}

/// Random numbers for setting up one particle. No particle's draws depend on another's, so they
/// can be made in any order.
pub struct Draws {
    counter: [u32; 4],
    seed: u64,
}

impl Draws {
    pub fn new(seed: u64, group: usize, particle: usize) -> Self {
        // The last word keeps these apart from the counters that kernels use.
        let last = u32::MAX - (particle as u64 >> 32) as u32;
        Self { counter: [particle as u32, group as u32, 0, last], seed }
    }

    /// Uniform between 0 and 1, and never equal to either.
    pub fn uniform(&mut self) -> f64 {
        let [high, low, ..] = bits(self.counter, self.seed);
        self.counter[2] += 1;
        let whole = (u64::from(high) << 32 | u64::from(low)) >> 12;
        (whole as f64 + 0.5) / (1u64 << 52) as f64
    }

    /// Normal with mean 0 and variance 1, by the Box-Muller transform.
    pub fn normal(&mut self) -> f64 {
        (-2.0 * self.uniform().ln()).sqrt() * (TAU * self.uniform()).cos()
    }

    /// A unit vector, uniform over the sphere.
    pub fn direction(&mut self) -> Vec3 {
        let z = 2.0 * self.uniform() - 1.0;
        let (sin, cos) = (TAU * self.uniform()).sin_cos();
        let across = (1.0 - z * z).sqrt();
        Vec3::new(across * cos, across * sin, z)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn philox_gives_the_known_answers_published_with_random123() {
        assert_eq!(bits([0; 4], 0), [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]);
        assert_eq!(
            bits([u32::MAX; 4], u64::MAX),
            [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd]
        );
        assert_eq!(
            bits([0x243f_6a88, 0x85a3_08d3, 0x1319_8a2e, 0x0370_7344], 0x299f_31d0_a409_3822),
            [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1]
        );
    }

    #[test]
    fn draws_have_the_moments_of_their_distributions() {
        let n = 40_000;
        let mean = |draw: fn(&mut Draws) -> f64| {
            (0..n).map(|particle| draw(&mut Draws::new(7, 0, particle))).sum::<f64>() / n as f64
        };
        // Each bound is four standard errors or more.
        assert!((mean(|d| d.uniform()) - 0.5).abs() < 0.006);
        assert!((mean(|d| d.uniform() * d.uniform()) - 0.25).abs() < 0.005);
        assert!(mean(|d| d.normal()).abs() < 0.02);
        assert!((mean(|d| d.normal().powi(2)) - 1.0).abs() < 0.03);
        assert!((mean(|d| d.direction().x.powi(2)) - 1.0 / 3.0).abs() < 0.006);
    }
}

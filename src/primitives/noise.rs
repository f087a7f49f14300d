//! The reference for `curl_noise` in `cl/lib/noise.cl`. It differentiates the potential numerically.

use crate::geometry::Vec3;

fn hash(mut h: u32) -> u32 {
    h = (h ^ h >> 16).wrapping_mul(0x85eb_ca6b);
    h = (h ^ h >> 13).wrapping_mul(0xc2b2_ae35);
    h ^ h >> 16
}

fn potential(point: Vec3, phase: [f64; 2], seed: u32) -> Vec3 {
    let vector = |bits: u32| Vec3::from_fn(|k, _| f64::from(bits >> (10 * k) & 1023) / 511.5 - 1.0);
    let term = |step: usize| {
        let corner = Vec3::from_fn(|axis, _| point[axis].floor() + (step >> axis & 1) as f64);
        let factors = corner.iter().zip([0x9e37_79b1u32, 0x7feb_352d, 0x846c_a68b]);
        let key = factors.fold(0u32, |sum, (&x, factor)| {
            sum.wrapping_add((x as i32 as u32).wrapping_mul(factor))
        });
        let (bits, d) = (hash(key ^ seed), point - corner);
        let weight =
            d.map(|d| 1.0 - d.abs()).map(|f| f.powi(3) * (6.0 * f * f - 15.0 * f + 10.0)).product();
        (vector(bits) * phase[0] + vector(hash(bits)) * phase[1]).cross(&d) * weight
    };
    (0..8).map(term).sum::<Vec3>() * 0.85
}

pub fn curl(point: Vec3, phase: [f64; 2], seed: u32) -> Vec3 {
    let term = |axis| {
        let (unit, h) = (Vec3::ith(axis, 1.0), 1e-5);
        unit.cross(
            &(potential(point + unit * h, phase, seed) - potential(point - unit * h, phase, seed)),
        ) / (2.0 * h)
    };
    (0..3).map(term).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::primitives::random::Draws;

    #[test]
    fn the_root_mean_square_speed_is_about_one() {
        let speeds2 = (0..3000)
            .map(|k| curl(Draws::new(1, 0, k).direction() * 50.0, [0.6, 0.8], 7).norm_squared());
        let rms = (speeds2.sum::<f64>() / 3000.0).sqrt();
        assert!((0.95..1.05).contains(&rms), "{rms}");
    }
}

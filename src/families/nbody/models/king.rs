//! King's lowered isothermal sphere (AJ 71, 1966).

use nalgebra::Vector2;

use crate::numeric::{entry_at, runge_kutta_step};

/// The radius at which the table starts, in core radii, and its step in the logarithm of radius.
const INNERMOST: f64 = 1e-3;
const LOG_STEP: f64 = 1e-3;

/// The density where the potential is `depth` below that at the edge, but for a constant factor.
fn density_at(depth: f64) -> f64 {
    // The series of e^W erf(√W) without its first two terms, which the lowering takes away.
    let depth = depth.max(0.0);
    let terms = (0..70).scan(depth.powf(2.5), |term, k| {
        Some(std::mem::replace(term, *term * depth / (3.5 + f64::from(k))))
    });
    terms.sum()
}

/// The density from the centre out to the tidal radius.
#[derive(Clone)]
pub struct King(Vec<f64>);

impl King {
    /// Integrates Poisson's equation outwards from the central `depth`, by Runge and Kutta's method.
    pub fn new(depth: f64) -> Self {
        let central = density_at(depth);
        // The state is the depth and its slope against ln r.
        let rates = |log_r: f64, state: Vector2<f64>| {
            Vector2::new(
                state.y,
                -state.y - 9.0 * (2.0 * log_r).exp() * density_at(state.x) / central,
            )
        };
        let mut state = Vector2::new(depth - 1.5 * INNERMOST.powi(2), -3.0 * INNERMOST.powi(2));
        let mut densities = vec![1.0];
        while state.x > 0.0 {
            let log_r = INNERMOST.ln() + (densities.len() - 1) as f64 * LOG_STEP;
            state = runge_kutta_step(rates, log_r, state, LOG_STEP);
            densities.push(density_at(state.x) / central);
        }
        Self(densities)
    }

    /// In core radii.
    pub fn tidal_radius(&self) -> f64 {
        INNERMOST * ((self.0.len() - 1) as f64 * LOG_STEP).exp()
    }

    /// At `x` core radii, as a part of the central density.
    pub fn density(&self, x: f64) -> f64 {
        entry_at(&self.0, (x / INNERMOST).ln() / LOG_STEP)
    }

    /// Its derivative with respect to ln r.
    pub fn density_slope(&self, x: f64) -> f64 {
        let (inner, step) = (x.max(2.0 * INNERMOST), LOG_STEP.exp());
        let slope = (self.density(inner * step) - self.density(inner / step)) / (2.0 * LOG_STEP);
        slope * (x / inner).powi(2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_depth_has_the_concentration_in_kings_table() {
        for (depth, concentration) in [(3.0, 0.672), (6.0, 1.255), (9.0, 2.119)] {
            assert!(
                (King::new(depth).tidal_radius().log10() - concentration).abs() < 2e-3,
                "{depth}"
            );
        }
    }
}

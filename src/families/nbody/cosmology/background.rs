//! Friedmann's equation for matter, curvature and a cosmological constant, and the growth of small contrasts.

use std::f64::consts::PI;

use nalgebra::Vector4;

use crate::numeric::runge_kutta_step;

#[derive(Clone, Copy, Debug)]
pub struct Background {
    pub omega_matter: f64,
    pub omega_lambda: f64,
    /// Hubble's constant.
    pub hubble: f64,
}

/// The growing modes of first and second order. The first is the scale factor at early times, and the second
/// then -3/7 of its square.
#[derive(Clone, Copy, Debug)]
pub struct Growth {
    pub factors: [f64; 2],
    /// Their derivatives in the logarithm of the scale factor.
    pub rates: [f64; 2],
}

impl Background {
    /// The square of Hubble's parameter over today's.
    fn friedmann(self, a: f64) -> f64 {
        (self.omega_matter / a + 1.0 - self.omega_matter - self.omega_lambda) / (a * a)
            + self.omega_lambda
    }

    pub fn hubble_at(self, a: f64) -> f64 {
        self.hubble * self.friedmann(a).sqrt()
    }

    /// The densities of matter and of the cosmological constant, over the critical one at that time.
    pub fn omegas_at(self, a: f64) -> [f64; 2] {
        [self.omega_matter / a.powi(3), self.omega_lambda].map(|omega| omega / self.friedmann(a))
    }

    /// The comoving density of matter.
    pub fn density(self, g: f64) -> f64 {
        self.omega_matter * 3.0 * self.hubble.powi(2) / (8.0 * PI * g)
    }

    /// A scale factor just before the first at which the expansion stops, if it ever does.
    pub fn turning_point(self) -> Option<f64> {
        let grid = (-1400..1400).map(|k| 1.01f64.powi(k));
        grid.into_iter().find(|&a| self.friedmann(1.01 * a) <= 0.0)
    }

    /// By the classical Runge-Kutta method, from long before anything but matter counts.
    pub fn growth(self, a: f64) -> Growth {
        const STEPS: usize = 2000;
        let slope = |log_a: f64, y: Vector4<f64>| {
            let [matter, lambda] = self.omegas_at(log_a.exp());
            let (drag, source) = (1.0 - matter / 2.0 + lambda, 1.5 * matter);
            Vector4::new(
                y[2],
                y[3],
                source * y[0] - drag * y[2],
                source * (y[1] - y[0] * y[0]) - drag * y[3],
            )
        };
        let early = 1e-9f64;
        let (h, second) = ((a / early).ln() / STEPS as f64, -3.0 / 7.0 * early * early);
        let y = (0..STEPS).fold(Vector4::new(early, second, early, 2.0 * second), |y, step| {
            runge_kutta_step(slope, early.ln() + step as f64 * h, y, h)
        });
        Growth { factors: [y[0], y[1]], rates: [y[2], y[3]] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn universe(omega_matter: f64, omega_lambda: f64) -> Background {
        Background { omega_matter, omega_lambda, hubble: 1.0 }
    }

    #[test]
    fn growth_in_an_open_universe_has_its_closed_form() {
        // Peebles (1980), equation 11.16, with x = (1/Ω - 1) a. It starts as 2x/5.
        let x: f64 = 1.0 / 0.3 - 1.0;
        let exact = 1.0
            + 3.0 / x
            + 3.0 * (1.0 + x).sqrt() / x.powf(1.5) * ((1.0 + x).sqrt() - x.sqrt()).ln();
        assert!((universe(0.3, 0.0).growth(1.0).factors[0] * 0.4 * x / exact - 1.0).abs() < 1e-6);
    }

    #[test]
    fn second_order_growth_follows_the_fit_of_bouchet_and_others() {
        let Growth { factors: [first, second], rates } = universe(0.3, 0.7).growth(1.0);
        assert!(
            (second / (-3.0 / 7.0 * first * first * 0.3f64.powf(-1.0 / 143.0)) - 1.0).abs() < 2e-3
        );
        assert!((rates[1] / second / (2.0 * 0.3f64.powf(6.0 / 11.0)) - 1.0).abs() < 0.02);
    }

    #[test]
    fn a_closed_universe_turns_where_friedmann_says() {
        assert!((universe(2.0, 0.0).turning_point().unwrap() / 2.0 - 0.995).abs() < 0.006);
        assert!(universe(0.3, 0.7).turning_point().is_none());
    }
}

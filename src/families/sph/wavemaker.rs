//! Wavemakers, by linear theory (Dean and Dalrymple, Water Wave Mechanics for Engineers and Scientists, 1991, chapter 6).

use std::f64::consts::{PI, TAU};

use super::keys::{Focus, Paddle, PaddleKind, Waves};
use super::track::{Channels, EXPECTED_LOAD, PIECES_IN_A_CYCLE, PITCH, Track};
use crate::primitives::random::Draws;
use crate::text::brief;
use crate::{Error, Result};

/// An irregular sea repeats after this many of its peak periods.
const PERIODS_IN_A_SEA: usize = 128;

/// A paddle's keys, with the depth and the gravity that decide how it must move.
#[derive(Clone, Copy)]
pub struct Wavemaker {
    pub paddle: Paddle,
    pub depth: f64,
    pub g: f64,
    pub seed: u64,
}

/// The water's linear response to a paddle that oscillates at one frequency with an amplitude of one metre or radian.
/// The damping and the added mass are per unit of density and of width.
pub struct Response {
    pub wave_amplitude: f64,
    pub damping: f64,
    pub added_mass: f64,
}

impl Wavemaker {
    fn wavenumber(&self, frequency: f64) -> f64 {
        let deep = frequency * frequency / self.g;
        (0..100).fold(deep, |k, _| (k * deep / (k * self.depth).tanh()).sqrt())
    }

    /// The angular frequency of the waves, or of their spectrum's peak. A solitary wave has none.
    pub fn frequency(&self) -> Option<f64> {
        self.paddle.period.map(|period| TAU / period)
    }

    pub fn wavelength(&self) -> Option<f64> {
        self.frequency().map(|frequency| TAU / self.wavenumber(frequency))
    }

    /// The channel of its track that it moves in.
    pub fn channel(&self) -> usize {
        if self.paddle.kind == PaddleKind::Flap { PITCH } else { 0 }
    }

    /// By Biésel's theory, with the first evanescent modes for the added mass.
    pub fn response(&self, frequency: f64) -> Response {
        let (k, d, is_flap) = (self.wavenumber(frequency), self.depth, self.channel() == PITCH);
        // These are all over cosh(k d), so that deep water does not overflow them.
        let (tanh, sech) = ((k * d).tanh(), (k * d).cosh().recip());
        let overlap = if is_flap { (k * d * tanh - 1.0 + sech) / (k * k) } else { tanh / k };
        let norm = (tanh + k * d * sech * sech) / (2.0 * k);
        let evanescent = (1..=50).map(|mode| {
            let turns = f64::from(mode) * PI;
            let kd = (0..20)
                .fold(turns, |kd, _| turns - (frequency * frequency * d / (self.g * kd)).atan());
            let ((sin, cos), k) = (kd.sin_cos(), kd / d);
            let overlap = if is_flap { (kd * sin + cos - 1.0) / (k * k) } else { sin / k };
            2.0 * overlap * overlap / (sin * cos + kd)
        });
        Response {
            wave_amplitude: tanh * overlap / norm,
            damping: frequency * overlap * overlap / (k * norm),
            added_mass: evanescent.sum(),
        }
    }

    /// Each sinusoid of the stroke: its frequency, amplitude and phase.
    fn components(&self, peak: f64) -> Vec<[f64; 3]> {
        let Paddle { waves, wave_height: height, peakedness, focus, .. } = self.paddle;
        let stroke = |frequency: f64, amplitude: f64, phase: f64| {
            [frequency, amplitude / self.response(frequency).wave_amplitude, phase]
        };
        if matches!(waves, Waves::Regular | Waves::SecondOrder) {
            // Madsen, J. Geophys. Res. 76 (1971).
            let kd = (self.wavenumber(peak) * self.depth).min(50.0);
            let bound =
                3.0 * kd.cosh() / kd.sinh().powi(3) - 2.0 / self.response(peak).wave_amplitude;
            let second = [2.0 * peak, height * height / (32.0 * self.depth) * bound, 0.0];
            let second = (waves == Waves::SecondOrder).then_some(second);
            return [stroke(peak, height / 2.0, 0.0)].into_iter().chain(second).collect();
        }
        // Hasselmann et al., Dtsch. Hydrogr. Z. A8 (1973), from 0.6 to 2.5 times the peak's frequency.
        let ratios = (PERIODS_IN_A_SEA * 3 / 5..=PERIODS_IN_A_SEA * 5 / 2)
            .map(|k| k as f64 / PERIODS_IN_A_SEA as f64);
        let density = |ratio: f64| {
            let off_peak = (ratio - 1.0) / if ratio < 1.0 { 0.07 } else { 0.09 };
            let enhancement = peakedness.unwrap_or(3.3).powf((-off_peak * off_peak / 2.0).exp());
            ratio.powi(-5) * (-1.25 * ratio.powi(-4)).exp() * enhancement
        };
        let (total, mut draws) =
            (ratios.clone().map(density).sum::<f64>(), Draws::new(self.seed, 0, 0));
        let component = |ratio: f64| {
            let (frequency, share) = (ratio * peak, density(ratio) / total);
            match focus {
                Some(Focus { distance, time }) => stroke(
                    frequency,
                    share * height / 2.0,
                    self.wavenumber(frequency) * distance - frequency * time,
                ),
                None => stroke(frequency, height * (share / 8.0).sqrt(), TAU * draws.uniform()),
            }
        };
        ratios.map(component).collect()
    }

    /// Rayleigh's wave, with the piston at the speed of the water beside it (Guizien and Barthélemy, J. Hydraul. Res. 40, 2002).
    fn solitary_track(&self) -> Track {
        let (height, depth) = (self.paddle.wave_height, self.depth);
        let k = (0.75 * height / (height + depth)).sqrt() / depth;
        let (celerity, half_stroke) = ((self.g * (depth + height)).sqrt(), height / (k * depth));
        let knots = (0..=PIECES_IN_A_CYCLE).map(|piece| {
            let run = 7.6 * piece as f64 / PIECES_IN_A_CYCLE as f64;
            let (x, rise) = (
                half_stroke * ((run - 3.8).tanh() + 3.8f64.tanh()),
                height / (run - 3.8).cosh().powi(2),
            );
            (
                (run / k + x) / celerity,
                Channels::ith(0, x),
                Channels::ith(0, celerity * rise / (depth + rise)),
            )
        });
        Track::through(&knots.collect::<Vec<_>>())
    }

    /// Its motion, and the load that it expects from still water, which is multiplied by `load_unit`.
    pub fn track(&self, load_unit: f64) -> Track {
        let Some(peak) = self.frequency() else { return self.solitary_track() };
        let components: Vec<_> =
            self.components(peak).into_iter().map(|it| (it, self.response(it[0]))).collect();
        let at = |time: f64| {
            let mut sums = [Channels::zeros(); 2];
            for &([frequency, amplitude, phase], Response { damping, added_mass, .. }) in
                &components
            {
                let (sin, cos) = (frequency * time + phase).sin_cos();
                let [x, v] = [amplitude * sin, amplitude * frequency * cos];
                let [a, jerk] = [x, v].map(|it| -frequency * frequency * it);
                for (sum, [own, speed, change]) in sums.iter_mut().zip([[x, v, a], [v, a, jerk]]) {
                    sum[self.channel()] += own;
                    sum[EXPECTED_LOAD] -= load_unit * (damping * speed + added_mass * change);
                }
            }
            sums
        };
        let (periods, pieces) = match components.len() {
            1 | 2 => (1, PIECES_IN_A_CYCLE),
            _ => (PERIODS_IN_A_SEA, 32 * PERIODS_IN_A_SEA),
        };
        Track { ease: PI / peak, ..Track::repeating(periods as f64 * TAU / peak, pieces, at) }
    }

    /// How far it moves or turns from where it rests.
    pub fn amplitude(&self) -> f64 {
        self.track(0.0).extremes()[0][self.channel()]
    }

    /// How far it is from one end of its travel to the other, at most.
    pub fn stroke(&self) -> f64 {
        self.amplitude() * if self.paddle.waves == Waves::Solitary { 1.0 } else { 2.0 }
    }

    pub fn check(&self) -> Result<()> {
        let Paddle { kind, waves, wave_height, period, focus, absorption, .. } = self.paddle;
        let refuse = |key: &str, why: &str| Err(Error::at_key(format!("sph.paddle.{key}"), why));
        let is_solitary = waves == Waves::Solitary;
        if period.is_some() == is_solitary {
            return refuse("period", "a solitary wave has no period, and all other waves need one");
        } else if focus.is_some() != (waves == Waves::Focused) {
            return refuse(
                "focus",
                "waves = \"focused\" and focus = { distance, time } go together",
            );
        } else if kind == PaddleKind::Flap && (is_solitary || waves == Waves::SecondOrder) {
            return refuse("kind", "only a piston makes second-order and solitary waves");
        } else if absorption && is_solitary {
            return refuse("absorption", "a paddle absorbs only waves that have a period");
        }
        let steepest = (0.78 * self.depth).min(self.wavelength().unwrap_or(f64::INFINITY) / 7.0);
        if wave_height > steepest {
            let (depth, steepest) = (brief(self.depth), brief(steepest));
            return refuse(
                "wave_height",
                &format!(
                    "in {depth} m of water and at this period, a wave breaks above {steepest} m"
                ),
            );
        } else if kind == PaddleKind::Flap && self.amplitude() > 0.6 {
            return refuse(
                "kind",
                "a flap would have to lean by over 35° for these waves; use a piston",
            );
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wavemaker(keys: &str) -> Wavemaker {
        Wavemaker { paddle: toml::from_str(keys).unwrap(), depth: 0.5, g: 9.81, seed: 1 }
    }

    #[test]
    fn a_paddle_does_the_work_that_its_waves_carry_away() {
        for kind in ["piston", "flap"] {
            let maker = wavemaker(&format!("kind = '{kind}'\nwave_height = 0.1\nperiod = 1.3"));
            let (frequency, k) = (TAU / 1.3, TAU / maker.wavelength().unwrap());
            let Response { wave_amplitude, damping, .. } = maker.response(frequency);
            let group_speed = frequency / k / 2.0 * (1.0 + k / k.sinh());
            let flux = 9.81 * wave_amplitude.powi(2) * group_speed;
            assert!((damping * frequency * frequency / flux - 1.0).abs() < 1e-9);
        }
    }

    #[test]
    fn an_irregular_sea_has_its_significant_height() {
        let maker = wavemaker("waves = 'jonswap'\nwave_height = 0.1\nperiod = 1.3");
        let components = maker.components(TAU / 1.3).into_iter();
        let variance: f64 =
            components.map(|[w, a, _]| (a * maker.response(w).wave_amplitude).powi(2) / 2.0).sum();
        assert!((4.0 * variance.sqrt() - 0.1).abs() < 1e-12);
    }
}

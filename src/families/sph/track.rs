//! Prescribed motion as cubic pieces in time. `cl/sph/tracks.cl` follows the same pieces on the device.

use nalgebra::SVector;

/// x, y and z; roll, pitch and yaw in radians; and the load that a paddle expects.
pub type Channels = SVector<f64, 8>;
pub const PITCH: usize = 4;
pub const EXPECTED_LOAD: usize = 6;

/// Pieces that follow a sinusoid's acceleration to within 5e-5.
pub const PIECES_IN_A_CYCLE: usize = 256;

#[derive(Clone, Debug)]
pub struct Segment {
    pub start: f64,
    /// For each power of the time since its start.
    pub coefficients: [Channels; 4],
}

#[derive(Clone, Debug)]
pub struct Track {
    pub segments: Vec<Segment>,
    /// The time after which it repeats, if it does.
    pub period: Option<f64>,
    /// The time after which it stands still.
    pub end: f64,
    /// It is multiplied by 1 - exp(-t / ease), so that it starts from rest, unless this is 0.
    pub ease: f64,
}

/// A time, and the channels' values and rates then.
pub type Knot = (f64, Channels, Channels);

impl Track {
    /// Hermite's cubics through the knots, of which the first is at time 0. It stays at the last.
    pub fn through(knots: &[Knot]) -> Self {
        let pieces = knots.windows(2).map(|pair| {
            let [(start, from, leaving), (end, to, arriving)] = [pair[0], pair[1]];
            let (mean, span) = ((to - from) / (end - start), end - start);
            let bend = (3.0 * mean - 2.0 * leaving - arriving) / span;
            let jerk = (leaving + arriving - 2.0 * mean) / (span * span);
            Segment { start, coefficients: [from, leaving, bend, jerk] }
        });
        let zero = Channels::zeros();
        let last = knots
            .last()
            .map(|&(start, value, _)| Segment { start, coefficients: [value, zero, zero, zero] });
        Self { segments: pieces.chain(last).collect(), period: None, end: f64::INFINITY, ease: 0.0 }
    }

    pub fn constant(value: Channels) -> Self {
        Self::through(&[(0.0, value, Channels::zeros())])
    }

    /// A periodic motion, given its values and rates at any time.
    pub fn repeating(period: f64, pieces: usize, at: impl Fn(f64) -> [Channels; 2]) -> Self {
        let times = (0..=pieces).map(|k| period * k as f64 / pieces as f64);
        let knots: Vec<_> =
            times.map(|time| (time, at(time))).map(|(t, [x, v])| (t, x, v)).collect();
        Self { period: Some(period), ..Self::through(&knots) }
    }

    /// A smooth curve through rows whose times increase. Each slope is a parabola's through three rows,
    /// limited so that the curve does not overshoot them (Hyman, SIAM J. Sci. Stat. Comput. 4, 1983).
    pub fn interpolating(rows: &[(f64, Channels)]) -> Self {
        let held = rows.first().filter(|(time, _)| *time > 0.0).map(|&(_, value)| (0.0, value));
        let rows: Vec<_> = held.into_iter().chain(rows.iter().copied()).collect();
        let chord = |k: usize| {
            let [(start, from), (end, to)] = [rows.get(k)?, rows.get(k + 1)?];
            Some(((to - from) / (end - start), end - start))
        };
        let knots = rows.iter().enumerate().map(|(k, &(time, value))| {
            let slope = match (k.checked_sub(1).and_then(chord), chord(k)) {
                (Some((before, a)), Some((after, b))) => before.zip_map(&after, |before, after| {
                    let most = 3.0 * before.abs().min(after.abs());
                    ((before * b + after * a) / (a + b)).clamp(-most, most)
                }),
                (before, after) => before.or(after).map_or(Channels::zeros(), |(slope, _)| slope),
            };
            (time, value, slope)
        });
        Self::through(&knots.collect::<Vec<_>>())
    }

    /// The values, and their first two derivatives.
    pub fn at(&self, time: f64) -> [Channels; 3] {
        let (is_on, time) = (f64::from(time < self.end), time.min(self.end));
        let phase = self.period.map_or(time, |period| time % period);
        let place = self.segments.partition_point(|segment| segment.start <= phase);
        let Segment { start, coefficients: [c0, c1, c2, c3] } = self.segments[place.max(1) - 1];
        let t = phase - start;
        let [x, v, a] = [
            c0 + t * (c1 + t * (c2 + t * c3)),
            c1 + t * (2.0 * c2 + 3.0 * t * c3),
            2.0 * c2 + 6.0 * t * c3,
        ];
        let (k, fading) = if self.ease > 0.0 {
            (self.ease.recip(), (-time / self.ease).exp())
        } else {
            (0.0, 0.0)
        };
        let grown = 1.0 - fading;
        [
            grown * x,
            is_on * (grown * v + k * fading * x),
            is_on * (grown * a + k * fading * (2.0 * v - k * x)),
        ]
    }

    /// The largest size of each channel, and of its rate.
    pub fn extremes(&self) -> [Channels; 2] {
        let mut most = [Channels::zeros(); 2];
        for (k, Segment { start, coefficients: [c0, c1, c2, c3] }) in
            self.segments.iter().enumerate()
        {
            let half = self.segments.get(k + 1).map_or(0.0, |next| (next.start - start) / 2.0);
            let midway = c1 + half * (2.0 * c2 + 3.0 * half * c3);
            most = [most[0].sup(&c0.abs()), most[1].sup(&c1.abs()).sup(&midway.abs())];
        }
        most
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn through(rows: impl IntoIterator<Item = (f64, f64)>) -> Track {
        let rows = rows.into_iter().map(|(time, x)| (time, Channels::repeat(x)));
        Track::interpolating(&rows.collect::<Vec<_>>())
    }

    #[test]
    fn a_gate_that_is_lifted_and_held_does_not_overshoot() {
        let gate = through([(0.1, 0.0), (0.3, 0.3), (10.0, 0.3)]);
        for time in (0..1200).map(|k| f64::from(k) / 100.0) {
            let height = gate.at(time)[0][0];
            assert!((0.0..=0.3).contains(&height) && (time < 0.3 || height == 0.3), "{time}");
        }
    }

    #[test]
    fn a_sampled_sine_has_a_sines_velocity() {
        let swing = through((0..700).map(|k| f64::from(k) / 100.0).map(|time| (time, time.sin())));
        for time in (1..690).map(|k| f64::from(k) / 100.0 + 0.003) {
            assert!((swing.at(time)[1][0] - time.cos()).abs() < 3e-3, "{time}");
        }
    }
}

//! Today's linear power spectrum of matter, with k in h/Mpc and power in (Mpc/h)³.

use std::f64::consts::{E, PI};
use std::path::Path;

use super::table::Cosmology;
use crate::formats::table::EveryColumn;
use crate::text::brief;
use crate::{Error, Result, formats};

const USUAL_SIGMA_8: f64 = 0.81;

/// The logarithms of k and of the power, between which it is interpolated.
pub struct Spectrum(Vec<[f64; 2]>);

impl Spectrum {
    /// The rows of a table from CAMB or CLASS.
    pub fn read(path: &Path, notes: &mut Vec<String>) -> Result<Vec<[f64; 2]>> {
        let table = formats::read_array(path, &EveryColumn, notes)?;
        let rows = table.values.as_chunks::<2>().0;
        let why = match () {
            () if table.shape.len() != 2 || table.shape[1] != 2 => {
                "it must have two columns, k in h/Mpc and the power in (Mpc/h)³, as in CAMB's matterpower and CLASS's pk files"
            }
            () if !table.values.iter().all(|value| value.is_normal() && *value > 0.0) => {
                "its k and its power must all be finite numbers above 0"
            }
            () if rows.len() < 2 || !rows.is_sorted_by(|a, b| a[0] < b[0]) => {
                "its first column must be k, and rise from row to row"
            }
            () => return Ok(rows.into()),
        };
        Err(Error::reading(path, why))
    }

    pub fn of(cosmology: &Cosmology) -> Self {
        let formula = || {
            let (transfer, slope) =
                (EisensteinHu::of(cosmology), cosmology.spectral_index.unwrap_or(0.965));
            let wavenumbers = (-5000..6000).map(|step| 10f64.powf(f64::from(step) / 1000.0));
            wavenumbers.map(|k| [k, k.powf(slope) * transfer.at(k).powi(2)]).collect()
        };
        let rows: Vec<_> = cosmology.tabulated.as_deref().map_or_else(formula, Vec::clone);
        let mut spectrum = Self(rows.into_iter().map(|row| row.map(f64::ln)).collect());
        if let Some(wanted) =
            cosmology.sigma_8.or(cosmology.tabulated.is_none().then_some(USUAL_SIGMA_8))
        {
            let gain = 2.0 * (wanted.max(1e-100) / spectrum.sigma_8()).ln();
            spectrum.0.iter_mut().for_each(|row| row[1] += gain);
        }
        spectrum
    }

    fn range(&self) -> [f64; 2] {
        [self.0[0][0], self.0[self.0.len() - 1][0]].map(f64::exp)
    }

    /// Refuses to stand for wavenumbers that it does not reach.
    pub fn require(&self, [low, high]: [f64; 2]) -> Result<()> {
        let [first, last] = self.range();
        let [from, to, low_text, high_text] = [first, last, low, high].map(brief);
        let why = format!(
            "the spectrum runs from k = {from} to {to} h/Mpc, and this lattice needs {low_text} to {high_text}"
        );
        Error::at_first("nbody.cosmology", &[("power_spectrum", first > low || last < high, &why)])
    }

    pub fn at(&self, k: f64) -> f64 {
        let after = self.0.partition_point(|row| row[0] < k.ln()).clamp(1, self.0.len() - 1);
        let ([x0, y0], [x1, y1]) = (self.0[after - 1], self.0[after]);
        (y0 + (y1 - y0) * (k.ln() - x0) / (x1 - x0)).exp()
    }

    /// The root mean square contrast in spheres of 8 Mpc/h.
    pub fn sigma_8(&self) -> f64 {
        const STEP: f64 = 0.005;
        let [first, last] = self.range();
        let wavenumbers =
            (0..).map(|step| first.max(1e-4) * ((f64::from(step) + 0.5) * STEP).exp());
        let terms = wavenumbers.take_while(|&k| k < last).map(|k| {
            let x = 8.0 * k;
            k.powi(3) * self.at(k) * (3.0 * (x.sin() - x * x.cos()) / x.powi(3)).powi(2)
        });
        (terms.sum::<f64>() * STEP / (2.0 * PI * PI)).sqrt()
    }
}

/// The transfer function of Eisenstein and Hu (Astrophys. J. 496, 1998), with its baryon oscillations. The
/// names are theirs, and lengths are in Mpc.
struct EisensteinHu {
    h: f64,
    baryon_part: f64,
    k_equality: f64,
    sound_horizon: f64,
    k_silk: f64,
    alpha_c: f64,
    beta_c: f64,
    alpha_b: f64,
    beta_b: f64,
    beta_node: f64,
}

impl EisensteinHu {
    fn of(cosmology: &Cosmology) -> Self {
        let (h, theta2) = (cosmology.hubble.unwrap_or(1.0), (2.7255f64 / 2.7).powi(2));
        let [matter, baryons] = [cosmology.omega_matter.unwrap_or(1.0), cosmology.omega_baryon()]
            .map(|omega| omega * h * h);
        let (part, z_equality, k_equality) =
            (baryons / matter, 2.5e4 * matter / (theta2 * theta2), 0.0746 * matter / theta2);
        let [b1, b2] = [
            0.313 * matter.powf(-0.419) * (1.0 + 0.607 * matter.powf(0.674)),
            0.238 * matter.powf(0.223),
        ];
        let z_drag = 1291.0 * matter.powf(0.251) / (1.0 + 0.659 * matter.powf(0.828))
            * (1.0 + b1 * baryons.powf(b2));
        let [r_drag, r_equality] =
            [1.0 + z_drag, z_equality].map(|z| 31.5e3 * baryons / (theta2 * theta2 * z));
        let sound_horizon = 2.0 / (3.0 * k_equality)
            * (6.0 / r_equality).sqrt()
            * (((1.0 + r_drag).sqrt() + (r_drag + r_equality).sqrt()) / (1.0 + r_equality.sqrt()))
                .ln();
        let a1 = (46.9 * matter).powf(0.670) * (1.0 + (32.1 * matter).powf(-0.532));
        let a2 = (12.0 * matter).powf(0.424) * (1.0 + (45.0 * matter).powf(-0.582));
        let [c1, c2] =
            [0.944 / (1.0 + (458.0 * matter).powf(-0.708)), (0.395 * matter).powf(-0.0266)];
        let y = z_equality / (1.0 + z_drag);
        let root = (1.0 + y).sqrt();
        let suppression = y * ((2.0 + 3.0 * y) * ((root + 1.0) / (root - 1.0)).ln() - 6.0 * root);
        Self {
            h,
            baryon_part: part,
            k_equality,
            sound_horizon,
            k_silk: 1.6
                * baryons.powf(0.52)
                * matter.powf(0.73)
                * (1.0 + (10.4 * matter).powf(-0.95)),
            alpha_c: a1.powf(-part) * a2.powf(-part.powi(3)),
            beta_c: 1.0 / (1.0 + c1 * ((1.0 - part).powf(c2) - 1.0)),
            alpha_b: 2.07 * k_equality * sound_horizon * (1.0 + r_drag).powf(-0.75) * suppression,
            beta_b: 0.5 + part + (3.0 - 2.0 * part) * (17.2 * matter).hypot(1.0),
            beta_node: 8.41 * matter.powf(0.435),
        }
    }

    /// At a wavenumber in h/Mpc.
    fn at(&self, k: f64) -> f64 {
        let k = k * self.h;
        let (q, ks) = (k / (13.41 * self.k_equality), k * self.sound_horizon);
        let pressureless = |alpha: f64, beta: f64| {
            let log = (E + 1.8 * beta * q).ln();
            log / (log + (14.2 / alpha + 386.0 / (1.0 + 69.9 * q.powf(1.08))) * q * q)
        };
        let f = 1.0 / (1.0 + (ks / 5.4).powi(4));
        let cold = f * pressureless(1.0, self.beta_c)
            + (1.0 - f) * pressureless(self.alpha_c, self.beta_c);
        let phase = ks / (1.0 + (self.beta_node / ks).powi(3)).cbrt();
        let acoustic = self.alpha_b / (1.0 + (self.beta_b / ks).powi(3))
            * (-(k / self.k_silk).powf(1.4)).exp();
        let baryons =
            (pressureless(1.0, 1.0) / (1.0 + (ks / 5.2).powi(2)) + acoustic) * phase.sin() / phase;
        self.baryon_part * baryons + (1.0 - self.baryon_part) * cold
    }
}

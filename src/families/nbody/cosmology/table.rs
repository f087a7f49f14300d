//! The `[nbody.cosmology]` table.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::background::Background;
use crate::particles::units::System;
use crate::{Error, Result, formats};

/// Makes the box expand, in flat or curved ΛCDM. Time is then the scale factor, lengths are comoving and
/// velocities peculiar, and lengths and masses are over h. The first four keys default to a GADGET file's.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Cosmology {
    /// Today's density of all matter, over the critical density.
    #[schemars(range(min = 0.001, max = 10))]
    pub omega_matter: Option<f64>,
    /// The same for the cosmological constant. The default makes space flat.
    #[schemars(range(min = 0, max = 10))]
    pub omega_lambda: Option<f64>,
    /// h, which is Hubble's constant over 100 km/s/Mpc.
    #[schemars(range(min = 0.1, max = 2))]
    pub hubble: Option<f64>,
    /// The redshift at which the run starts.
    #[schemars(range(min = -0.99, max = 10_000))]
    pub start_redshift: Option<f64>,
    /// The baryons' part of `omega_matter`, for Eisenstein and Hu's spectrum. The default is 0.049.
    #[schemars(range(min = 0.001, max = 1))]
    pub omega_baryon: Option<f64>,
    /// The primordial slope of that spectrum. The default is 0.965.
    #[schemars(range(min = 0, max = 2))]
    pub spectral_index: Option<f64>,
    /// Today's linear root mean square contrast in spheres of 8 Mpc/h. The default is 0.81, or what
    /// `power_spectrum` has.
    #[schemars(range(min = 0, max = 10))]
    pub sigma_8: Option<f64>,
    /// A table of today's linear power, as CAMB and CLASS write it, in place of Eisenstein and Hu's. Its two
    /// columns are k in h/Mpc and P in (Mpc/h)³.
    pub power_spectrum: Option<PathBuf>,
    /// Gives every mode exactly the mean power, so that only the phases are random.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub fixed_amplitudes: bool,
    /// The rows of `power_spectrum`.
    #[serde(skip)]
    pub tabulated: Option<Arc<Vec<[f64; 2]>>>,
}

impl Cosmology {
    /// Takes from a file's header whatever the scene leaves out.
    pub fn complete_from(&mut self, header: formats::Cosmology) {
        if header.omega_matter > 0.0 && self.omega_matter.is_none() {
            self.omega_matter = Some(header.omega_matter);
            self.omega_lambda.get_or_insert(header.omega_lambda);
        }
        self.hubble.get_or_insert(header.hubble);
        self.start_redshift.get_or_insert(header.redshift());
    }

    pub fn resolve(&mut self) -> Result<()> {
        let needed = "an expanding box needs this, and no file's header gives it";
        let is_tabulated = self.power_spectrum.is_some();
        let replaced = "`power_spectrum` takes the place of this";
        let faults = [
            ("omega_matter", self.omega_matter.is_none(), needed),
            ("hubble", self.hubble.is_none(), needed),
            ("start_redshift", self.start_redshift.is_none(), needed),
            ("omega_baryon", is_tabulated && self.omega_baryon.is_some(), replaced),
            ("spectral_index", is_tabulated && self.spectral_index.is_some(), replaced),
        ];
        Error::at_first("nbody.cosmology", &faults)?;
        self.omega_lambda.get_or_insert(
            crate::text::rounded(1.0 - self.omega_matter.unwrap_or(1.0), 14).max(0.0),
        );
        let why = "with these densities the universe does not expand all the way from a big bang to today";
        Error::at_first(
            "nbody.cosmology",
            &[(
                "omega_lambda",
                self.background(System::SI)
                    .turning_point()
                    .is_some_and(|a| a <= self.start().max(1.0)),
                why,
            )],
        )
    }

    /// Whether it has keys that only making the initial conditions uses.
    pub fn describes_perturbations(&self) -> bool {
        [self.omega_baryon, self.spectral_index, self.sigma_8].iter().any(Option::is_some)
            || self.power_spectrum.is_some()
            || self.fixed_amplitudes
    }

    pub fn omega_baryon(&self) -> f64 {
        self.omega_baryon.unwrap_or(0.049)
    }

    /// The scale factor at the start.
    pub fn start(&self) -> f64 {
        crate::solver::tidy(1.0 / (1.0 + self.start_redshift.unwrap_or(0.0)))
    }

    /// Its history, in units whose lengths are over h.
    pub fn background(&self, system: System) -> Background {
        let (omega_matter, omega_lambda) =
            (self.omega_matter.unwrap_or(1.0), self.omega_lambda.unwrap_or(0.0));
        let hubble = 100.0 * system.factor("km/s/Mpc", [0, 0, -1]).expect("these are known units");
        Background { omega_matter, omega_lambda, hubble }
    }

    /// What a snapshot at the scale factor `a` says of it.
    pub fn at(&self, a: f64) -> formats::Cosmology {
        let Background { omega_matter, omega_lambda, .. } = self.background(System::SI);
        formats::Cosmology {
            scale_factor: a,
            hubble: self.hubble.unwrap_or(1.0),
            omega_matter,
            omega_lambda,
            is_peculiar: true,
        }
    }
}

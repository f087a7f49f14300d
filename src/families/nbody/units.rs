//! The units that an `[nbody]` table can name.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::formats::Physics;
use crate::particles::units::System;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Units {
    /// G = 1.
    Nbody,
    /// Astronomical units, Julian years and solar masses.
    AuYrMsun,
    /// Kiloparsecs, millions of years and solar masses.
    KpcMyrMsun,
    /// Kiloparsecs, kilometres a second and solar masses. The unit of time is 0.978 Gyr.
    KpcKmsMsun,
    /// Parsecs, millions of years and solar masses.
    PcMyrMsun,
    /// Metres, seconds and kilograms.
    Si,
    /// GADGET's usual ones: kiloparsecs, 10¹⁰ solar masses, and kilometres a second.
    Gadget,
    /// The same, with megaparsecs. An expanding box has these by default.
    GadgetMpc,
}

impl Units {
    pub fn system(self) -> Option<System> {
        match self {
            Self::Nbody => None,
            Self::AuYrMsun => Some(System::AU_YR_MSUN),
            Self::KpcMyrMsun => Some(System::KPC_MYR_MSUN),
            Self::KpcKmsMsun => Some(System::KPC_KMS_MSUN),
            Self::PcMyrMsun => Some(System::PC_MYR_MSUN),
            Self::Si => Some(System::SI),
            Self::Gadget => Some(System::GADGET),
            Self::GadgetMpc => Some(System::GADGET_MPC),
        }
    }

    pub fn physics(self) -> Physics {
        self.system().map_or(Physics { g: Some(1.0), ..Physics::default() }, Physics::gravity_in)
    }
}

/// Units as a GADGET parameter file gives them.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CodeUnits {
    /// The unit of length, in centimetres.
    #[schemars(range(min = 1e-100, max = 1e100))]
    pub length_in_cm: f64,
    /// The unit of mass, in grams.
    #[schemars(range(min = 1e-100, max = 1e100))]
    pub mass_in_g: f64,
    /// The unit of speed, in centimetres a second.
    #[schemars(range(min = 1e-100, max = 1e100))]
    pub velocity_in_cm_per_s: f64,
}

impl CodeUnits {
    pub fn of(system: System) -> Self {
        let [length_in_cm, mass_in_g, velocity_in_cm_per_s] = system.cgs();
        Self { length_in_cm, mass_in_g, velocity_in_cm_per_s }
    }

    pub fn system(self) -> System {
        System::of_cgs([self.length_in_cm, self.mass_in_g, self.velocity_in_cm_per_s])
    }
}

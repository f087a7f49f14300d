//! The keys of the forces besides Newton's.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::table::Nbody;
use crate::formats::built_in;
use crate::{Error, Result};

/// The length of `parameters` in the kernels' `Constants`.
pub const MOST_PARAMETERS: usize = 8;

/// The equatorial bulge of the heaviest body, whose pole is z.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Oblateness {
    /// Its second zonal harmonic, J2.
    #[schemars(range(min = -1, max = 1))]
    pub j2: f64,
    /// The equatorial radius that J2 refers to.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "length"))]
    pub radius: f64,
}

/// A force of your own on every body.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UserForce {
    /// An OpenCL file with the function `acceleration`.
    pub source: PathBuf,
    /// Up to eight numbers, which the function is given.
    #[serde(default)]
    #[schemars(extend("live" = true))]
    pub parameters: Vec<f64>,
}

impl Nbody {
    pub(super) fn read_user_force(&mut self, folder: &Path) -> Result<()> {
        if let Some(UserForce { source, .. }) = &mut self.force {
            let name = source.display().to_string();
            *source = folder.join(&source);
            self.user_file = Some(Arc::new((name, built_in::read_text(source, 4 << 20)?)));
        }
        Ok(())
    }

    /// Whether any group feels radiation or migrates.
    pub(super) fn has_group_forces(&self) -> bool {
        self.bodies.iter().any(|group| group.forces().iter().any(Option::is_some))
    }

    pub(super) fn has_extra_forces(&self) -> bool {
        self.relativity
            || self.oblateness.is_some()
            || self.force.is_some()
            || self.has_group_forces()
    }

    /// Whether the energy in the diagnostics should stay as it is, but for what events take.
    pub(super) fn conserves_energy(&self) -> bool {
        !self.has_extra_forces()
            && self.potential.iter().all(|it| it.pattern_speed.unwrap_or(0.0) == 0.0)
    }

    pub(super) fn check_extra_forces(&self) -> Result<()> {
        let needs_light = "this needs the speed of light, and so physical units; set nbody.units";
        let parameters = self.force.as_ref().map_or(0, |force| force.parameters.len());
        let faults = [
            ("relativity", self.relativity && self.system().is_none(), needs_light),
            (
                "force.parameters",
                parameters > MOST_PARAMETERS,
                "a force has at most eight parameters",
            ),
        ];
        Error::at_first("nbody", &faults)?;
        self.bodies.iter().enumerate().try_for_each(|(index, group)| {
            let faults = [
                ("beta", group.beta.is_some() && self.system().is_none(), needs_light),
                ("migration_time", group.migration_time == Some(0.0), "it cannot be 0"),
            ];
            Error::at_first(&format!("nbody.bodies.{index}"), &faults)
        })
    }
}

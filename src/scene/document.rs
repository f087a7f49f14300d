//! The top level of a scene file.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::view::View;
use crate::families::boids::Boids;
use crate::families::custom::Custom;
use crate::families::fountain::Fountain;
use crate::families::nbody::{Ensemble, Nbody};
use crate::families::sph::Sph;
use crate::solver::{Family, Time};
use crate::{Error, Result};

/// The newest version of the scene format.
pub const FORMAT: u32 = 1;

/// A Motes scene. It has exactly one family's table.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "Motes scene")]
pub struct Document {
    /// The version of the scene format.
    #[schemars(range(min = 1))]
    pub format: u32,
    /// One line about the scene.
    pub description: String,
    /// Chooses all the random numbers.
    #[schemars(range(max = i64::MAX))]
    pub seed: u64,
    pub time: Time,
    pub fountain: Option<Fountain>,
    pub nbody: Option<Nbody>,
    pub boids: Option<Boids>,
    pub sph: Option<Sph>,
    pub custom: Option<Custom>,
    pub ensemble: Option<Ensemble>,
    pub view: View,
}

impl Default for Document {
    fn default() -> Self {
        Self {
            format: FORMAT,
            description: String::new(),
            seed: 1,
            time: Time::default(),
            fountain: None,
            nbody: None,
            boids: None,
            sph: None,
            custom: None,
            ensemble: None,
            view: View::default(),
        }
    }
}

impl Document {
    /// Refuses top-level keys that the family has no use for, and gives it the ensemble.
    pub fn apply_top_level_keys(&mut self) -> Result<()> {
        if self.time.backwards && !self.family().is_reversible() {
            return Err(Error::at_key(
                "time.backwards",
                "only gravity can run backwards, to a time below 0",
            ));
        }
        match &mut self.nbody {
            Some(nbody) => nbody.ensemble = self.ensemble.clone(),
            None if self.ensemble.is_some() => {
                return Err(Error::at_key("ensemble", "only an N-body scene can be an ensemble"));
            }
            None => {}
        }
        Ok(())
    }

    pub fn to_toml(&self) -> Result<String> {
        toml::to_string(self)
            .map_err(|cause| Error::input(format!("the scene cannot be saved: {cause}")))
    }
}

/// Lists the fields of `Document` that are families.
macro_rules! families {
    ($($table:ident),*) => {
        pub const FAMILIES: &[&str] = &[$(stringify!($table)),*];

        impl Document {
            pub fn family(&self) -> &dyn Family {
                None$(.or(self.$table.as_ref().map(|table| table as &dyn Family)))*
                    .expect("parsing demands a family")
            }

            pub fn family_mut(&mut self) -> &mut dyn Family {
                None$(.or(self.$table.as_mut().map(|table| table as &mut dyn Family)))*
                    .expect("parsing demands a family")
            }
        }
    };
}

families!(fountain, nbody, boids, sph, custom);

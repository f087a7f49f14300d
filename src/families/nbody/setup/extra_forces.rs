//! Reading and checking the forces besides Newton's.

use std::path::Path;
use std::sync::Arc;

use crate::families::nbody::table::{MOST_PARAMETERS, Nbody, UserForce};
use crate::formats::built_in;
use crate::{Error, Result};

impl Nbody {
    pub fn read_user_force(&mut self, folder: &Path) -> Result<()> {
        if let Some(UserForce { source, .. }) = &mut self.force {
            let name = source.display().to_string();
            *source = folder.join(&source);
            self.user_file = Some(Arc::new((name, built_in::read_text(source, 4 << 20)?)));
        }
        Ok(())
    }

    /// Whether any group feels radiation or migrates.
    pub fn has_group_forces(&self) -> bool {
        self.bodies.iter().any(|group| group.extra_forces().iter().any(Option::is_some))
    }

    pub fn has_extra_forces(&self) -> bool {
        self.relativity
            || self.oblateness.is_some()
            || self.force.is_some()
            || self.has_group_forces()
    }

    /// Whether there are extra forces, collisions or escapes, which only some integrators can take.
    pub fn has_more_than_gravity(&self) -> bool {
        self.has_extra_forces() || self.collisions.is_some() || self.escape_radius.is_some()
    }

    /// Whether the energy in the diagnostics should stay as it is, but for what events take.
    pub fn conserves_energy(&self) -> bool {
        !self.has_extra_forces()
            && self.potential.iter().all(|it| it.pattern_speed.unwrap_or(0.0) == 0.0)
    }

    pub fn check_extra_forces(&self) -> Result<()> {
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

//! Changing the keys of a simulation that is under way.

use super::plan::SolverPlan;
use super::stepping::Simulation;
use crate::{Error, Overrides, Result, Scene, ranks};

impl Simulation {
    /// Changes keys that the scene reference calls live, from now on, as `motes resume --set` does.
    pub fn change(&mut self, changes: &Overrides) -> Result<()> {
        let refuse = |why: String| Err(Error::input(why + "; start a new run with `motes run`"));
        self.scene.require_live(changes)?;
        if let Some(key) = changes.keys().find(|key| self.solver().needs_restart_to_change(key)) {
            return refuse(format!(
                "in this scene `{key}` decides how the run starts, so it cannot change now"
            ));
        }
        if changes.is_empty()
            || !changes.has_count()
                && self.continue_under(&self.scene.with_live_changes(changes)?)?
        {
            return Ok(());
        }
        refuse("these changes would alter the number of particles, or the units that the saved state is in".into())
    }

    /// Continues from the same state under `scene`, which came from `Scene::with_live_changes`. It returns
    /// false, and changes nothing, if that scene needs other state buffers or other units.
    pub(crate) fn continue_under(&mut self, scene: &Scene) -> Result<bool> {
        let mut scene = scene.fitted(self.compute.tuning)?;
        if let Some(pixels) = self.scene.family().screen() {
            scene = scene.with_screen(pixels);
        }
        let plan = SolverPlan::checked(&scene, &self.compute, 0)?;
        if ranks::is_divided() {
            plan.layout.resize_state(&self.plan.layout.state_shapes());
        }
        if !plan.layout.has_state_of(&self.plan.layout) || plan.scale != self.plan.scale {
            return Ok(false);
        }
        self.continue_with(plan, scene).map(|()| true)
    }

    /// Gives the scene's screen another size. The buffers of that size are cleared, and the rest kept.
    pub(crate) fn resize_screen(&mut self, pixels: [u32; 2]) -> Result<()> {
        let scene = self.scene.with_screen(pixels);
        self.continue_with(SolverPlan::checked(&scene, &self.compute, 0)?, scene)
    }

    fn continue_with(&mut self, plan: SolverPlan, mut scene: Scene) -> Result<()> {
        scene.add_warnings(plan.warnings.clone());
        plan.layout.inherit(&self.plan.layout, &self.compute)?;
        if scene.time().dt != self.scene.time().dt {
            self.clock.rebase();
        }
        let input = self.viewer_input();
        let mut former = std::mem::replace(&mut self.plan, plan);
        self.scene = scene;
        self.plan.solver.prepare(&self.compute)?;
        self.plan.solver.continue_from(&self.compute, &mut *former.solver)?;
        self.plan.solver.set_viewer_input(input);
        self.resume()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Device;
    use crate::compute::Compute;
    use std::sync::Arc;

    #[test]
    fn a_live_change_keeps_the_state_and_acts_from_then_on() {
        let on = Arc::new(Compute::new(&Device::best().unwrap()).unwrap());
        let cases = [
            ("fountain", "fountain.drag", 2.0),
            ("plummer", "nbody.softening", 0.3),
            ("murmuration", "boids.radius", 2.0),
            ("pier", "sph.artificial_viscosity", 0.2),
            ("gas", "custom.parameters.stiffness", 50.0),
        ];
        for (name, key, value) in cases {
            let scene = Scene::load_with(name, &Overrides::default().count(500)).unwrap();
            let after = |changes: &[Overrides]| {
                let mut simulation = Simulation::on(&scene, on.clone()).unwrap();
                simulation.step(2).unwrap();
                for change in changes {
                    assert!(
                        simulation
                            .continue_under(&simulation.scene.with_live_changes(change).unwrap())
                            .unwrap(),
                        "{name}"
                    );
                }
                simulation.step(2).and_then(|()| simulation.particles()).unwrap()
            };
            let (plain, change) = (after(&[]), Overrides::default().set(key, value));
            assert!(after(&[Overrides::default()]) == plain && after(&[change]) != plain, "{name}");
        }
    }

    #[test]
    fn a_change_that_would_give_the_state_another_meaning_is_declined() {
        // The device's unit of length follows a softening that is larger than the cluster.
        let scene = Scene::load_with("plummer", &Overrides::default().count(500)).unwrap();
        let mut cluster = Simulation::new(&scene, &Device::best().unwrap()).unwrap();
        let softer = cluster
            .scene
            .with_live_changes(&Overrides::default().set("nbody.softening", 90))
            .unwrap();
        assert!(!cluster.continue_under(&softer).unwrap());
    }
}

//! The rules for a scene in a periodic box, which may expand.

use crate::families::nbody::cosmology::{Background, Lattice, Spectrum};
use crate::families::nbody::force_split::{FINEST_ACCURACY, MOST_SOFTENING};
use crate::families::nbody::initial_conditions::{Bodies, Model};
use crate::families::nbody::labels::Labels;
use crate::families::nbody::softening::Kernel;
use crate::families::nbody::statistics::Statistics;
use crate::families::nbody::table::{IntegratorChoice, Nbody, Steps};
use crate::families::nbody::units::Units;
use crate::particles::units::SPEED;
use crate::solver::Time;
use crate::text::{brief, rounded};
use crate::{Error, Result};

/// The default softening of an expanding box, in mean spacings, and its default sub-interval.
const USUAL_SOFTENING: f64 = 1.0 / 40.0;
const USUAL_DT: f64 = 0.01;
/// How far the bodies' mean density may be from the universe's.
pub const DENSITY_TOLERANCE: f64 = 0.01;

impl Bodies {
    /// Whether nothing says how heavy it is. A file without masses is read with each set to 1.
    pub fn lacks_mass(&self) -> bool {
        let is_unweighed =
            self.listed.as_ref().map(|listed| listed.mass.iter().all(|&mass| mass == 1.0));
        self.mass.is_none() && is_unweighed.unwrap_or(self.model.is_some())
    }
}

impl Nbody {
    pub fn background(&self) -> Option<Background> {
        Some(self.cosmology.as_ref()?.background(self.system()?))
    }

    /// The mass that an expanding box must hold.
    pub fn cosmic_mass(&self) -> Option<f64> {
        Some(self.background()?.density(self.g()) * self.side()?.powi(3))
    }

    /// The lattice that a group is, if it is one.
    pub fn lattice(&self, group: &Bodies) -> Option<Lattice<'_>> {
        Some(Lattice {
            cosmology: self.cosmology.as_ref().filter(|_| group.model == Some(Model::Lpt))?,
            system: self.system()?,
            side: self.side()?,
            bodies: group.lattice_side(),
            mass: group.mass(),
        })
    }

    /// Gives an expanding box its usual units, unless the scene has others.
    pub fn take_cosmic_units(&mut self) {
        if self.cosmology.is_some() && self.code_units.is_none() && self.g.is_none() {
            self.units.get_or_insert(Units::GadgetMpc);
        }
    }

    /// Refuses what a box cannot have, and what only a box can.
    pub fn check_box(&mut self) -> Result<()> {
        self.take_cosmic_units();
        let (is_box, expands) = (self.side().is_some(), self.cosmology.is_some());
        let has_lattice = self.bodies.iter().any(|group| group.model == Some(Model::Lpt));
        let is_leapfrog = matches!(
            self.integrator,
            None | Some(IntegratorChoice::Auto | IntegratorChoice::Leapfrog)
        );
        if expands {
            self.softening_kernel.get_or_insert(Kernel::Spline);
        }
        let faults = [
            ("box", expands && !is_box, "[nbody.cosmology] needs the side of its periodic box"),
            ("cosmology", has_lattice && !expands, "the model \"2lpt\" needs this table"),
            (
                "cosmology",
                !has_lattice
                    && self.cosmology.as_ref().is_some_and(|it| it.describes_perturbations()),
                "only the model \"2lpt\" uses the keys of the spectrum; remove them",
            ),
            (
                "bodies",
                has_lattice && self.bodies.len() > 1,
                "the model \"2lpt\" fills the box, so it must be the only group",
            ),
            ("units", expands && self.system().is_none(), "an expanding box needs physical units"),
            (
                "linking_length",
                self.linking_length.is_some() && !is_box,
                "halos are found only in a `box`",
            ),
            ("integrator", is_box && !is_leapfrog, "a box needs leapfrog"),
            (
                "potential",
                is_box && !self.potential.is_empty(),
                "an external potential is not periodic, so a box cannot have one",
            ),
            (
                "box",
                is_box && (self.has_more_than_gravity() || self.ensemble.is_some()),
                "a box cannot have collisions, escapes, extra forces or an ensemble",
            ),
            (
                "softening_kernel",
                is_box && self.has_own_softenings() && self.kernel() == Kernel::Plummer,
                "in a box, groups with their own softenings need \"spline\"",
            ),
        ];
        Error::at_first("nbody", &faults)?;
        self.cosmology.as_mut().map_or(Ok(()), |cosmology| cosmology.resolve())
    }

    /// Shares among the groups that have no mass what an expanding box lacks, and refuses any other total.
    fn share_out_cosmic_mass(&mut self, needed: f64) -> Result<()> {
        let (mut lacking, weighed): (Vec<_>, Vec<_>) =
            self.bodies.iter_mut().partition(|group| group.lacks_mass());
        let held: f64 = weighed.iter().map(|group| group.mass()).sum();
        let count: usize = lacking.iter().map(|group| group.count()).sum();
        if count > 0 && held < needed {
            lacking.iter_mut().for_each(|group| {
                group.mass = Some((needed - held) * group.count() as f64 / count as f64)
            });
        } else if count > 0 || (held / needed - 1.0).abs() > DENSITY_TOLERANCE {
            let (held, needed) = (brief(held), brief(needed));
            return Err(Error::at_key(
                "nbody.bodies",
                format!(
                    "the bodies' mass is {held}, but this box holds {needed} at this omega_matter. Check the units, or give the group that `mass`; if the bodies are only a part of a box, set nbody.box=0 to run them as an isolated system"
                ),
            ));
        }
        Ok(())
    }

    /// Measures the bodies of an expanding box, and chooses its softening and its steps.
    pub fn choose_for_expansion(&mut self, time: &mut Time, notes: &mut Vec<String>) -> Result<()> {
        let (side, needed) = self.side().zip(self.cosmic_mass()).expect("the box has been checked");
        self.share_out_cosmic_mass(needed)?;
        if let Some(lattice) = self.lattice(&self.bodies[0]) {
            let cosmology = lattice.cosmology;
            let has_few_baryons = cosmology.power_spectrum.is_some()
                || Some(cosmology.omega_baryon()) < cosmology.omega_matter;
            Error::at_first(
                "nbody.cosmology",
                &[("omega_baryon", !has_few_baryons, "it must be below omega_matter")],
            )?;
            let spectrum = Spectrum::of(cosmology);
            spectrum.require(lattice.wavenumbers())?;
            if cosmology.power_spectrum.is_some() && cosmology.sigma_8.is_none() {
                notes.push(format!(
                    "the power spectrum is taken to be today's, and its sigma_8 is {}",
                    brief(spectrum.sigma_8())
                ));
            }
        }
        let (initial, fast) = (
            self.initial(),
            self.system().and_then(|it| it.factor("km/s", SPEED)).unwrap_or(1.0) * 1000.0,
        );
        let massive: usize = initial.bodies.iter().map(Bodies::massive).sum();
        self.statistics = Statistics {
            centre: [side / 2.0; 3],
            mass: initial.bodies.iter().map(Bodies::mass).sum(),
            massive,
            farthest: side,
            typical_radius: side / 2.0,
            visible_radius: side / 2.0,
            smooth_softening: rounded(USUAL_SOFTENING * side / (massive as f64).cbrt(), 3),
            speeds: [0.0, fast],
            labels: Labels::of(initial.bodies),
            listed_softenings: initial.listed_softenings(),
            ..Statistics::default()
        };
        if self.softening.is_none() {
            self.softening = Some(self.statistics.smooth_softening);
            if self.bodies.iter().any(|group| group.softening.is_none()) {
                notes.push(format!(
                    "chose softening {}, which is a fortieth of the bodies' mean spacing",
                    brief(self.softening())
                ));
            }
        }
        self.integrator = Some(IntegratorChoice::Leapfrog);
        self.steps =
            Some(if self.steps == Some(Steps::Shared) { Steps::Shared } else { Steps::Individual });
        time.dt.get_or_insert(USUAL_DT);
        Ok(())
    }

    /// Checks what can change while a box runs.
    pub fn validate_box(&self, warnings: &mut Vec<String>) -> Result<()> {
        let Some(side) = self.side() else { return Ok(()) };
        if self.softening_range()[1] > MOST_SOFTENING * side {
            let why =
                format!("in this box a softening can be at most {}", brief(MOST_SOFTENING * side));
            return Err(Error::at_key("nbody.softening", why));
        }
        if self.accuracy < FINEST_ACCURACY {
            let finest = brief(FINEST_ACCURACY);
            warnings.push(format!("a box's forces are summed in single precision, which may not hold an accuracy below {finest} where the bodies are nearly even"));
        }
        if self.cosmology.is_some() && self.steps == Some(Steps::Shared) {
            warnings.push("a shared step follows the expansion, but not the orbits within halos unless it is very short; for those, set nbody.steps=individual".into());
        }
        Ok(())
    }
}

//! What a GADGET file says about itself, in whichever dialect.

use crate::formats::physics::{Cosmology, Physics};
use crate::particles::units::System;
use crate::particles::{Column, Particles, SOFTENING};

/// No code has more kinds of particle than this.
pub const MOST_KINDS: usize = 256;

/// The bodies of one kind in one file, whose `source_id` holds their ids. Their `mass` is empty if
/// the header gives it, and their `id` is empty.
pub type Block = (usize, Particles);

/// Values that a file may leave out are `None`, or empty.
#[derive(Clone, Debug, Default)]
pub struct Header {
    /// For each kind, how many bodies are in this file and in the whole snapshot.
    pub counts: Vec<u64>,
    pub totals: Vec<u64>,
    /// The mass that all the bodies of each kind share, or 0 where each has its own.
    pub masses: Vec<f64>,
    /// The Plummer-equivalent softening of each kind, or 0.
    pub softenings: Vec<f64>,
    /// How many files the snapshot is in.
    pub files: usize,
    pub time: f64,
    pub redshift: f64,
    pub box_size: f64,
    pub is_comoving: Option<bool>,
    /// Whether its velocities lack GADGET's factor of √a.
    pub is_peculiar: bool,
    pub hubble: Option<f64>,
    pub omega_matter: Option<f64>,
    pub omega_lambda: f64,
    /// Length, mass and speed, with `h` and `a` left out of them as GADGET leaves them out.
    pub units_in_cgs: Option<[f64; 3]>,
    /// G in the file's units, if it does not follow from them.
    pub g: Option<f64>,
    /// Whether Motes wrote the file, whose other datasets are then its columns.
    pub is_ours: bool,
}

impl Header {
    /// Refuses values that no code writes.
    pub fn require_sensible(&self) -> Result<(), String> {
        let is_positive = |value: &f64| (1e-100..1e100).contains(value);
        let is_size = |value: &f64| (0.0..f64::INFINITY).contains(value);
        let faults = [
            (self.counts.len() > MOST_KINDS, "more than 256 kinds of particle"),
            (!self.masses.iter().all(is_size), "a mass that is negative or not finite"),
            (self.files > 1_000_000, "over a million files"),
            (
                !self.units_in_cgs.iter().flatten().all(is_positive),
                "a unit that is not a positive number",
            ),
            (!self.g.iter().all(is_positive), "a G that is not a positive number"),
            (!is_size(&self.box_size), "a box whose size is negative or not finite"),
            (
                !self.scale_factor().iter().all(is_positive),
                "a scale factor that is not a positive number",
            ),
        ];
        let fault = faults.into_iter().find(|(is_wrong, _)| *is_wrong);
        fault.map_or(Ok(()), |(_, what)| Err(format!("its header is damaged: it gives {what}")))
    }

    /// `a`, if the numbers are comoving. GADGET-2 does not say whether they are, and initial
    /// conditions may have a meaningless time.
    pub fn scale_factor(&self) -> Option<f64> {
        let by_redshift = 1.0 / (1.0 + self.redshift);
        let time_agrees = (self.time / by_redshift - 1.0).abs() < 1e-5;
        let has_matter = self.omega_matter.map(|omega| omega > 0.0);
        let seems_comoving = match self.redshift > 0.0 {
            true => time_agrees || has_matter == Some(true),
            false => time_agrees && self.box_size > 0.0 && has_matter != Some(false),
        };
        let a = if time_agrees || self.redshift == 0.0 && self.time > 0.0 {
            self.time
        } else {
            by_redshift
        };
        self.is_comoving.unwrap_or(seems_comoving).then_some(a)
    }

    /// `h`, which is 1 where a file gives 0 or nothing.
    pub fn hubble(&self) -> f64 {
        self.hubble.filter(|h| (1e-3..1e3).contains(h)).unwrap_or(1.0)
    }

    pub fn physics(&self) -> Physics {
        let cosmology = self.scale_factor().map(|scale_factor| Cosmology {
            scale_factor,
            hubble: self.hubble(),
            omega_matter: self.omega_matter.unwrap_or(0.0),
            omega_lambda: self.omega_lambda,
            is_peculiar: self.is_peculiar,
        });
        // Lengths and masses carry 1/h even where nothing expands.
        let h = if cosmology.is_some() { 1.0 } else { self.hubble() };
        let system = self
            .units_in_cgs
            .map(|[length, mass, speed]| System::of_cgs([length / h, mass / h, speed]));
        // A G of the run's own choosing leaves the units with no meaning.
        let system =
            system.filter(|system| self.g.is_none_or(|g| (g / system.g() - 1.0).abs() < 0.01));
        Physics {
            system,
            g: system.map(System::g).or(self.g),
            softening: 0.0,
            box_size: Some(self.box_size).filter(|&size| size > 0.0),
            cosmology,
        }
    }

    /// Gives a block what the header says of all its bodies.
    pub fn complete(&self, (kind, bodies): &mut Block) {
        let (count, of_kind) = (bodies.position.len(), |all: &[f64]| all.get(*kind).copied());
        if bodies.mass.is_empty() {
            bodies.mass = vec![of_kind(&self.masses).unwrap_or(0.0); count];
        }
        if let Some(softening) = of_kind(&self.softenings).filter(|&it| it > 0.0 && it.is_finite())
            && bodies.column(SOFTENING).is_none()
        {
            bodies.columns.push(Column::new(SOFTENING, vec![softening; count]));
        }
    }

    /// The kinds that have bodies in this file, and how many.
    pub fn kinds(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.counts.iter().map(|&count| count as usize).enumerate().filter(|(_, count)| *count > 0)
    }

    pub fn has_shared_mass(&self, kind: usize) -> bool {
        self.masses.get(kind).is_some_and(|&mass| mass > 0.0)
    }
}

/// The sum of counts that a damaged file may make absurd.
pub fn sum(counts: &[u64]) -> usize {
    let sum = counts.iter().fold(0, |sum: u64, &count| sum.saturating_add(count));
    sum.try_into().unwrap_or(usize::MAX)
}

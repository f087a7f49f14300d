//! What a file's numbers mean.

use crate::particles::units::{LENGTH, MASS, SPEED, System, ratio};
use crate::text::rounded;

/// What a file's numbers mean, to the file itself or to the scene that reads or writes it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Physics {
    pub system: Option<System>,
    /// G, where the particles attract one another.
    pub g: Option<f64>,
    pub softening: f64,
    /// The side of the periodic box, if the particles are in one.
    pub box_size: Option<f64>,
    /// Present if the numbers are comoving.
    pub cosmology: Option<Cosmology>,
}

/// An expanding universe, in GADGET's convention: a length is its number times `a / h`, a mass is
/// its number over `h`, and a peculiar velocity is its number times `√a`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cosmology {
    /// `a`.
    pub scale_factor: f64,
    /// `h`.
    pub hubble: f64,
    pub omega_matter: f64,
    pub omega_lambda: f64,
    /// Whether velocities are peculiar as they stand, as in SWIFT and in a scene.
    pub is_peculiar: bool,
}

impl Cosmology {
    /// The redshift, rounded so that a scale factor of 0.02 gives exactly 49.
    pub fn redshift(self) -> f64 {
        rounded(1.0 / self.scale_factor, 14) - 1.0
    }

    /// What the units of length, mass and speed are multiplied by to make them physical.
    pub fn factors(self) -> [f64; 3] {
        let Self { scale_factor: a, hubble: h, .. } = self;
        [a / h, 1.0 / h, if self.is_peculiar { 1.0 } else { a.sqrt() }]
    }
}

impl Physics {
    /// For gravity in these units.
    pub fn gravity_in(system: System) -> Self {
        Self { system: Some(system), g: Some(system.g()), ..Self::default() }
    }

    /// The physics under which the same numbers describe an isolated system, with no box and no expansion.
    /// Factors of `a` and `h` move into the units.
    pub fn isolated(self) -> Self {
        let physical = self.system.zip(self.cosmology).map(|(system, cosmology)| {
            let (own, factors) = (system.cgs(), cosmology.factors());
            Self::gravity_in(System::of_cgs([0, 1, 2].map(|k| own[k] * factors[k])))
        });
        Self {
            softening: self.softening,
            box_size: None,
            cosmology: None,
            ..physical.unwrap_or(self)
        }
    }

    /// What lengths, masses and speeds are multiplied by to mean the same under `target`. Where
    /// either has no units, masses make up for any difference in G.
    pub fn factors_to(self, target: Self) -> [f64; 3] {
        if let Some(universe) = target.cosmology {
            let plain = |physics: Self| Self { cosmology: None, g: None, ..physics };
            let [length, mass, speed] = plain(self).factors_to(plain(target));
            let own = self.cosmology.unwrap_or(Cosmology { is_peculiar: false, ..universe });
            return [length, mass, speed * own.factors()[2] / universe.factors()[2]];
        }
        let own = self.isolated();
        match (own.system.zip(target.system), own.g.zip(target.g)) {
            (Some((from, to)), _) => {
                [LENGTH, MASS, SPEED].map(|it| ratio(from.size(it), to.size(it)))
            }
            (None, Some((from, to))) => [1.0, ratio(from, to), 1.0],
            (None, None) => [1.0; 3],
        }
    }
}

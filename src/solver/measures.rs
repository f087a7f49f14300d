//! Named figures about a whole state.

/// Named figures about a whole state, which are the columns of `diagnostics.csv`.
pub type Measures = Vec<(String, f64)>;

/// Builds `Measures`.
pub fn measures<'a>(figures: impl IntoIterator<Item = (&'a str, f64)>) -> Measures {
    figures.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

/// One of a family's own measures.
pub fn measure(measures: &Measures, name: &str) -> f64 {
    measures.iter().find(|(known, _)| known == name).map_or(f64::NAN, |(_, value)| *value)
}

/// A table that is worked out from all the particles at one time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Analysis {
    Power,
    Halos,
}

impl Analysis {
    /// What follows a state's stem in the name of its file.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Power => "power.csv",
            Self::Halos => "halos.csv",
        }
    }
}

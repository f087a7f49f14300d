//! Reading GADGET's HDF5, as GADGET-2 and -4, AREPO, GIZMO, SWIFT and Motes write it. The group
//! `Header` has the counts, and each group `PartTypeN` has a dataset for each quantity of one kind.

use std::collections::BTreeSet;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use rust_hdf5::{H5Dataset, H5File, Hdf5Error};

use super::header::{Header, MOST_KINDS};
use crate::formats::headings::listed;
use crate::formats::reading::Keep;
use crate::particles::SOFTENING;
use crate::{Column, Particles};

pub const MAGIC: &[u8] = b"\x89HDF\r\n\x1a\n";

/// The attribute of `Header` that marks a file as Motes' own. It is 1 if the units mean something,
/// and 0 if they only give G its value.
pub const OUR_MARK: &str = "MotesUnits";
/// The attribute of `Header` that lists the columns of such a file, in order.
pub const OUR_COLUMNS: &str = "MotesColumns";

/// The columns that have a dataset with GADGET's name for them, and which component of it each is.
pub const NAMED: [(&str, &str, Option<usize>); 5] = [
    ("ax", "Acceleration", Some(0)),
    ("ay", "Acceleration", Some(1)),
    ("az", "Acceleration", Some(2)),
    ("potential", "Potential", None),
    (SOFTENING, "Softenings", None),
];

/// What the dialects call each quantity, with the usual name first.
const POSITIONS: &[&str] = &["Coordinates"];
const VELOCITIES: &[&str] = &["Velocities", "Velocity"];
const IDS: &[&str] = &["ParticleIDs"];
const MASSES: &[&str] = &["Masses", "Mass", "DynamicalMasses"];
const SOFTENINGS: &[&str] = &["Softenings", "Softening"];

/// The dataset that holds one of Motes' other columns. The prefix keeps it apart from GADGET's own.
pub fn dataset_of(column: &str) -> String {
    let is_taken =
        [POSITIONS, VELOCITIES, IDS, MASSES, SOFTENINGS, &["Acceleration", "Potential", "."]]
            .iter()
            .any(|names| names.contains(&column));
    format!("{}{}", if is_taken { "column_" } else { "" }, column.replace(['/', '\0'], "_"))
}

pub struct Hdf5 {
    file: H5File,
    folder: PathBuf,
    pub header: Header,
}

/// Reads numbers as doubles, whether the file has floats or integers. Codes differ in which they write, and
/// the HDF5 library does not convert between the two.
macro_rules! reals {
    ($source:expr, $read:ident($($argument:expr),*)) => {
        $source.$read::<f64>($($argument),*).or_else(|cause| {
            let whole = $source.$read::<i64>($($argument),*).map_err(|_| cause)?;
            Ok::<_, Hdf5Error>(whole.into_iter().map(|value| value as f64).collect())
        })
    };
}

impl Hdf5 {
    pub fn open(path: &Path) -> Result<Self, String> {
        // Many clusters' file systems have no locks.
        let file = catching(|| H5File::options().no_locking().open(path).map_err(damaged))?;
        let folder = path.parent().unwrap_or(path).into();
        let mut opened = Self { file, folder, header: Header::default() };
        opened.header = catching(|| opened.read_header())?;
        Ok(opened)
    }

    /// The value of the first of these attributes that is in any of the groups where codes keep their
    /// settings.
    fn numbers(&self, names: &[&str]) -> Option<Vec<f64>> {
        let groups = ["Header", "Parameters", "Units", "Cosmology"];
        let groups: Vec<_> =
            groups.iter().filter_map(|it| self.file.root_group().group(it).ok()).collect();
        let mut found =
            names.iter().flat_map(|name| groups.iter().filter_map(|it| it.attr(name).ok()));
        found.find_map(|attribute| reals!(attribute, read_numeric_as()).ok())
    }

    fn number(&self, names: &[&str]) -> Option<f64> {
        self.numbers(names)?.first().copied()
    }

    fn counts(&self, name: &str) -> Result<Vec<u64>, String> {
        let count = |value: f64| Some(value as u64).filter(|&count| count as f64 == value);
        let counts: Option<_> =
            self.numbers(&[name]).unwrap_or_default().into_iter().map(count).collect();
        counts.ok_or_else(|| {
            format!("its header is damaged: `{name}` holds something that is no count")
        })
    }

    fn read_header(&self) -> Result<Header, String> {
        let counts = self.counts("NumPart_ThisFile")?;
        if counts.is_empty() {
            return Err("this HDF5 file is no GADGET snapshot, or is damaged: it has no group `Header` with the attribute `NumPart_ThisFile`".into());
        }
        let mut header = Header {
            totals: self.counts("NumPart_Total")?,
            masses: self.numbers(&["MassTable"]).unwrap_or_default(),
            files: self.number(&["NumFilesPerSnapshot"]).unwrap_or(1.0) as usize,
            time: self.number(&["Time"]).unwrap_or(0.0),
            redshift: self.number(&["Redshift"]).unwrap_or(0.0),
            box_size: self.number(&["BoxSize"]).unwrap_or(0.0),
            is_comoving: self
                .number(&["ComovingIntegrationOn", "Cosmological run"])
                .map(|it| it != 0.0),
            hubble: self.number(&["HubbleParam", "h"]),
            omega_matter: self.number(&["Omega0", "Omega_Matter", "Omega_m"]),
            omega_lambda: self
                .number(&["OmegaLambda", "Omega_Lambda", "Omega_lambda"])
                .unwrap_or(0.0),
            g: self
                .number(&["GravityConstantInternal", "Gravitational_Constant_In_Code_Inits"])
                .filter(|&g| g != 0.0),
            is_ours: self.number(&[OUR_MARK]).is_some(),
            counts,
            ..Header::default()
        };
        header.units_in_cgs = self.units(&mut header);
        let a = header.scale_factor();
        let kinds = 0..header.counts.len().min(MOST_KINDS);
        header.softenings = kinds.map(|kind| self.softening(kind, a).unwrap_or(0.0)).collect();
        Ok(header)
    }

    /// Finds the units in GADGET's convention, whichever the file has.
    fn units(&self, header: &mut Header) -> Option<[f64; 3]> {
        let all = |[a, b, c]: [&str; 3]| {
            Some([self.number(&[a])?, self.number(&[b])?, self.number(&[c])?])
        };
        let swift =
            ["Unit length in cgs (U_L)", "Unit mass in cgs (U_M)", "Unit time in cgs (U_t)"];
        if let Some([length, mass, time]) = all(swift) {
            // SWIFT's `Time` is never the scale factor, its numbers have no h, and its velocities are peculiar.
            header.is_comoving.get_or_insert(header.redshift > 0.0);
            match header.is_comoving {
                Some(true) => {
                    header.time =
                        self.number(&["Scale-factor"]).unwrap_or(1.0 / (1.0 + header.redshift))
                }
                _ => header.hubble = None,
            }
            header.is_peculiar = true;
            return Some([length * header.hubble(), mass * header.hubble(), length / time]);
        }
        // GIZMO's units have been divided by h already.
        let gizmo = all(["UnitLength_In_CGS", "UnitMass_In_CGS", "UnitVelocity_In_CGS"]);
        let gizmo = gizmo
            .map(|[length, mass, speed]| [length * header.hubble(), mass * header.hubble(), speed]);
        let gadget = all(["UnitLength_in_cm", "UnitMass_in_g", "UnitVelocity_in_cm_per_s"]);
        gizmo.or(gadget).filter(|_| self.number(&[OUR_MARK]) != Some(0.0))
    }

    /// The softening of a kind in the parameters of GADGET-4 or AREPO, at the scale factor `a`.
    fn softening(&self, kind: usize, a: Option<f64>) -> Option<f64> {
        ["Class", "Type"].into_iter().find_map(|word| {
            let class = self.number(&[&format!("Softening{word}OfPartType{kind}")])?;
            let comoving = self.number(&[&format!("SofteningComoving{word}{class}")])?;
            let most = a.zip(self.number(&[&format!("SofteningMaxPhys{word}{class}")]));
            Some(most.map_or(comoving, |(a, most)| comoving.min(most / a)))
        })
    }

    /// The files that its positions are really in, as in the snapshots that SWIFT joins from parts.
    pub fn sources(&self) -> Vec<PathBuf> {
        let datasets = self.header.kinds().filter_map(|(kind, _)| self.find(kind, POSITIONS));
        let sources =
            catching(|| Ok(BTreeSet::from_iter(datasets.flat_map(|it| self.sources_of(&it)))));
        sources.into_iter().flatten().collect()
    }

    fn sources_of(&self, dataset: &H5Dataset) -> Vec<PathBuf> {
        let names = dataset
            .virtual_mappings()
            .unwrap_or_default()
            .into_iter()
            .map(|it| it.source_file_name);
        names.filter(|name| name != ".").map(|name| self.folder.join(name)).collect()
    }

    fn find(&self, kind: usize, names: &[impl AsRef<str>]) -> Option<H5Dataset> {
        names
            .iter()
            .find_map(|name| self.file.dataset(&format!("PartType{kind}/{}", name.as_ref())).ok())
    }

    /// Reads the first of the datasets with these names, if there is one. It must have this shape.
    fn read<T>(
        &self,
        (kind, names): (usize, &[impl AsRef<str>]),
        shape: &[usize],
        read: impl Fn(&H5Dataset) -> Result<T, Hdf5Error>,
    ) -> Result<Option<T>, String> {
        let Some(dataset) = self.find(kind, names) else { return Ok(None) };
        let (name, found) = (dataset.name().to_owned(), dataset.shape().map_err(damaged)?);
        if !found.iter().map(|&length| length as usize).eq(shape.iter().copied()) {
            return Err(format!(
                "its header calls for the shape {shape:?}, but `{name}` has {found:?}"
            ));
        }
        // HDF5 would fill in zeros for a part that is missing.
        for source in self.sources_of(&dataset) {
            let opened = H5File::options().no_locking().open(&source);
            opened.map_err(|cause| {
                format!("its part {} is missing or damaged: {cause}", source.display())
            })?;
        }
        read(&dataset)
            .map(Some)
            .map_err(|cause| format!("`{name}` is damaged or cut short: {cause}"))
    }

    /// Some rows of the bodies of one kind.
    pub fn block(&self, kind: usize, rows: Range<usize>, keep: Keep) -> Result<Particles, String> {
        catching(|| self.read_block(kind, rows, keep))
    }

    fn read_block(&self, kind: usize, rows: Range<usize>, keep: Keep) -> Result<Particles, String> {
        let count = self.header.counts[kind] as usize;
        let (starts, lengths) = ([rows.start as u64, 0], [rows.len() as u64, 3]);
        let lacks = |names: &[&str]| {
            format!(
                "its header has {count} particles of kind {kind}, but there is no `PartType{kind}/{}`",
                names[0]
            )
        };
        let reals = |names: &[&str], shape: &[usize]| {
            self.read((kind, names), shape, |it| match rows.len() == count {
                true => reals!(it, read_numeric_as()),
                false => reals!(
                    it,
                    read_numeric_slice_as(&starts[..shape.len()], &lengths[..shape.len()])
                ),
            })
        };
        let vectors = |names| {
            let values = reals(names, &[count, 3])?.ok_or_else(|| lacks(names))?;
            Ok::<_, String>(values.as_chunks().0.to_vec())
        };
        let mut bodies = Particles {
            position: vectors(POSITIONS)?,
            velocity: vectors(VELOCITIES)?,
            ..Particles::default()
        };
        match reals(MASSES, &[count])? {
            Some(masses)
                if !self.header.has_shared_mass(kind) || masses.iter().any(|&mass| mass != 0.0) =>
            {
                bodies.mass = masses
            }
            _ if self.header.has_shared_mass(kind) => {}
            _ => return Err(lacks(MASSES) + " and no mass for them in `MassTable`"),
        }
        if keep == Keep::Nothing {
            return Ok(bodies);
        }
        // Some codes' ids are signed, and they keep their bits.
        let ids = |it: &H5Dataset| {
            let (start, length) = (&starts[..1], &lengths[..1]);
            it.read_numeric_slice_as::<u64>(start, length).or_else(|_| {
                Ok(bytemuck::cast_vec(it.read_numeric_slice_as::<i64>(start, length)?))
            })
        };
        bodies.source_id = self.read((kind, IDS), &[count], ids)?.unwrap_or_default();
        if keep == Keep::Everything && self.header.is_ours {
            bodies.columns = self.our_columns(kind, count)?;
        } else {
            bodies
                .columns
                .extend(reals(SOFTENINGS, &[count])?.map(|it| Column::new(SOFTENING, it)));
        }
        Ok(bodies)
    }

    fn our_columns(&self, kind: usize, count: usize) -> Result<Vec<Column>, String> {
        let header = self.file.root_group().group("Header").map_err(damaged)?;
        let names = header.attr_string(OUR_COLUMNS).map_err(damaged)?;
        let names: Vec<String> = serde_json::from_str(&names).map_err(damaged)?;
        let columns = names.iter().map(|name| {
            let read = |it: &H5Dataset| {
                Ok((
                    reals!(it, read_numeric_as())?,
                    it.read_numeric_slice_as::<i64>(&[0], &[1]).is_ok(),
                ))
            };
            let own = self.read((kind, &[dataset_of(name)]), &[count], read)?;
            let (values, is_whole) = match (own, NAMED.iter().find(|(column, ..)| column == name)) {
                (Some(found), _) => found,
                (None, Some(&(_, dataset, axis))) => {
                    let shape = if axis.is_some() { &[count, 3][..] } else { &[count] };
                    let all = self
                        .read((kind, &[dataset]), shape, |it| reals!(it, read_numeric_as()))?
                        .unwrap_or_default();
                    (
                        axis.map_or_else(
                            || all.clone(),
                            |k| all.iter().skip(k).step_by(3).copied().collect(),
                        ),
                        false,
                    )
                }
                // The group that the bodies are in gives their kind.
                (None, None) => (vec![kind as f64; count], true),
            };
            Ok(Column { is_whole, ..Column::new(name, values) })
        });
        columns.collect()
    }

    /// A note of the datasets that are not read, if there are any.
    pub fn passed_over(&self) -> Option<String> {
        let groups = self
            .header
            .kinds()
            .filter_map(|(kind, _)| self.file.root_group().group(&format!("PartType{kind}")).ok());
        let names = groups.flat_map(|group| group.dataset_names().unwrap_or_default());
        let names = catching(|| Ok(BTreeSet::from_iter(names))).ok()?;
        let is_read = |name: &&str| {
            [POSITIONS, VELOCITIES, IDS, MASSES, SOFTENINGS].iter().any(|it| it.contains(name))
        };
        let others: Vec<_> =
            names.iter().map(String::as_str).filter(|name| !is_read(name)).collect();
        (!others.is_empty()).then(|| format!("passed over {}", listed(&others)))
    }
}

/// The HDF5 crate trusts some of the sizes in a file, and panics where they are wrong. This makes that an error.
fn catching<T>(read: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(read)).map_err(|_| damaged("its structure cannot be followed"))?
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("this HDF5 file is damaged or cut short: {cause}")
}

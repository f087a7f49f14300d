//! Writing GADGET's HDF5. The dialect is AREPO's, since that is the one whose units both yt and
//! pynbody take from the file.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use rust_hdf5::{H5File, H5Group, H5Type, Result};

use super::hdf5::{NAMED, OUR_COLUMNS, OUR_MARK, dataset_of};
use crate::formats::physics::Physics;
use crate::formats::snapshot::{Snapshot, Values};
use crate::particles::units::{
    self, ACCELERATION, Dimension, LENGTH, MASS, NUMBER, POTENTIAL, SPEED, System,
};
use crate::particles::{DARK, KIND, Particles, SOFTENING};

/// Readers expect arrays with an entry for each of GADGET's six kinds.
const USUAL_KINDS: usize = 6;

/// Values are gathered for so many rows at a time, which a processor's cache can hold.
const ROWS_PER_BLOCK: usize = 1 << 15;

/// The scene's units or, if it has none, GADGET's length and mass with the speed that gives its G.
fn system(physics: Physics) -> System {
    let System([length, mass, _]) = System::GADGET;
    let time = (physics.g.unwrap_or(1.0) * length.powi(3) / (units::G * mass)).sqrt();
    physics.system.unwrap_or(System([length, mass, time]))
}

/// The rows of each kind. `None` stands for all of them, which then need no gathering.
fn rows_by_kind(particles: &Particles) -> Vec<Option<Vec<usize>>> {
    let mut rows = vec![Vec::new(); USUAL_KINDS];
    let Some(kinds) = particles.column(KIND) else {
        return (0..USUAL_KINDS).map(|kind| (kind != usize::from(DARK)).then(Vec::new)).collect();
    };
    for (row, &kind) in kinds.iter().enumerate() {
        let kind = usize::from(kind as u8);
        rows.resize(rows.len().max(kind + 1), Vec::new());
        rows[kind].push(row);
    }
    rows.into_iter().map(|rows| Some(rows).filter(|rows| rows.len() < kinds.len())).collect()
}

pub fn write(path: &Path, snapshot: &Snapshot) -> Result<()> {
    // Without times in it, the same run gives the same bytes.
    let file = H5File::options().no_locking().track_times(false).create(path)?;
    let (rows, count) = (rows_by_kind(&snapshot.particles), snapshot.particles.len());
    let mut counts: Vec<_> =
        rows.iter().map(|rows| rows.as_ref().map_or(count, Vec::len) as u32).collect();
    counts.resize(counts.len().max(snapshot.all_parts.as_ref().map_or(0, |it| it.totals.len())), 0);
    write_header(&file, snapshot, &counts)?;
    for (kind, rows) in rows.iter().enumerate().filter(|(kind, _)| counts[*kind] > 0) {
        let group = file.create_group(&format!("PartType{kind}"))?;
        let (count, physics) = (counts[kind] as usize, snapshot.physics);
        Kind { group, rows: rows.as_deref(), count, physics }.write(snapshot)?;
    }
    file.close_no_sync()
}

fn write_header(file: &H5File, snapshot: &Snapshot, counts: &[u32]) -> Result<()> {
    let Snapshot { particles, physics, all_parts, .. } = snapshot;
    let cosmology = physics.cosmology;
    let [length, mass, speed] = system(*physics).cgs();
    let time = cosmology.map_or(snapshot.time, |it| it.scale_factor);
    let shared = [
        ("BoxSize", physics.box_size.unwrap_or(0.0)),
        ("Omega0", cosmology.map_or(0.0, |it| it.omega_matter)),
        ("OmegaLambda", cosmology.map_or(0.0, |it| it.omega_lambda)),
        ("HubbleParam", cosmology.map_or(1.0, |it| it.hubble)),
        ("UnitLength_in_cm", length),
        ("UnitMass_in_g", mass),
        ("UnitVelocity_in_cm_per_s", speed),
    ];
    let (header, parameters) = (file.create_group("Header")?, file.create_group("Parameters")?);
    for (name, value) in shared {
        header.set_attr_numeric(name, &value)?;
        parameters.set_attr_numeric(name, &value)?;
    }
    header.set_attr_array_numeric("NumPart_ThisFile", counts)?;
    let total = |kind: usize| {
        all_parts
            .as_ref()
            .map_or(counts[kind].into(), |it| it.totals.get(kind).copied().unwrap_or(0))
    };
    for (name, shift) in [("NumPart_Total", 0), ("NumPart_Total_HighWord", 32)] {
        header.set_attr_array_numeric(
            name,
            &Vec::from_iter((0..counts.len()).map(|kind| (total(kind) >> shift) as u32)),
        )?;
    }
    header.set_attr_array_numeric("MassTable", &vec![0.0f64; counts.len()])?;
    header.set_attr_numeric("Time", &time)?;
    header.set_attr_numeric("Redshift", &cosmology.map_or(0.0, |_| 1.0 / time - 1.0))?;
    header.set_attr_numeric(
        "NumFilesPerSnapshot",
        &all_parts.as_ref().map_or(1, |it| it.files as i32),
    )?;
    header.set_attr_numeric("Flag_DoublePrecision", &1i32)?;
    header.set_attr_numeric(OUR_MARK, &i32::from(physics.system.is_some()))?;
    let names = particles.columns.iter().map(|column| column.name.as_str());
    let names: Vec<_> = names.chain((!particles.source_id.is_empty()).then_some("id")).collect();
    header.set_attr_string(OUR_COLUMNS, &serde_json::json!(names).to_string())?;
    parameters.set_attr_numeric("ComovingIntegrationOn", &i32::from(cosmology.is_some()))?;
    // GADGET takes 0 to mean that G follows from the units.
    let own_g = physics.g.filter(|_| physics.system.is_none()).unwrap_or(0.0);
    parameters.set_attr_numeric("GravityConstantInternal", &own_g)?;
    // yt knows the dialect by this.
    file.create_group("Config")?.set_attr_string("VORONOI", "")
}

/// The group that holds the bodies of one kind.
struct Kind<'a> {
    group: H5Group,
    rows: Option<&'a [usize]>,
    count: usize,
    physics: Physics,
}

impl Kind<'_> {
    fn write(&self, snapshot: &Snapshot) -> Result<()> {
        let particles = &snapshot.particles;
        self.put_vectors("Coordinates", &particles.position, LENGTH)?;
        match self.physics.cosmology.filter(|it| it.is_peculiar) {
            Some(it) => self.put_each("Velocities", SPEED, |row| {
                particles.velocity[row].map(|v| v / it.scale_factor.sqrt())
            }),
            None => self.put_vectors("Velocities", &particles.velocity, SPEED),
        }?;
        self.put_numbers("Masses", &particles.mass, MASS)?;
        self.put_each("ParticleIDs", NUMBER, |row| [snapshot.exported_id(row)])?;
        if !particles.source_id.is_empty() {
            self.put_column("id", &snapshot.ids(), NUMBER)?;
        }
        // Only under gravity do these names mean what GADGET's do.
        let mut written = vec![KIND];
        if self.physics.g.is_some() {
            if let [Some(x), Some(y), Some(z)] =
                ["ax", "ay", "az"].map(|name| particles.column(name))
            {
                self.put_each(NAMED[0].1, ACCELERATION, |row| [x[row], y[row], z[row]])?;
                written.extend(["ax", "ay", "az"]);
            }
            for ((name, dataset, _), dimension) in NAMED[3..].iter().zip([POTENTIAL, LENGTH]) {
                particles
                    .column(name)
                    .map(|all| self.put_numbers(dataset, all, dimension))
                    .transpose()?;
                written.push(name);
            }
        }
        for column in particles.columns.iter().filter(|it| !written.contains(&it.name.as_str())) {
            let dimension = if column.name == SOFTENING { LENGTH } else { NUMBER };
            self.put_column(&dataset_of(&column.name), &Values::of(column), dimension)?;
        }
        Ok(())
    }

    /// Writes a column in its own type. Only real numbers have a `dimension`.
    fn put_column(&self, name: &str, values: &Values, dimension: Dimension) -> Result<()> {
        match values {
            Values::NarrowIds(ids) => self.put_numbers(name, ids, NUMBER),
            Values::WideIds(ids) => self.put_numbers(name, ids, NUMBER),
            Values::Whole(all) => self.put_each(name, NUMBER, |row| [all[row] as i64]),
            Values::Real(all) => self.put_numbers(name, all, dimension),
            Values::Axis(..) => self.put_each(name, dimension, |row| [values.real(row)]),
        }
    }

    fn put_numbers<T: H5Type>(&self, name: &str, all: &[T], dimension: Dimension) -> Result<()> {
        self.put_vectors(name, all.as_chunks::<1>().0, dimension)
    }

    /// Writes this kind's rows of an array that has every kind's.
    fn put_vectors<T: H5Type, const N: usize>(
        &self,
        name: &str,
        all: &[[T; N]],
        dimension: Dimension,
    ) -> Result<()> {
        match self.rows {
            Some(_) => self.put_each(name, dimension, |row| all[row]),
            None => self.put(name, dimension, |block| all[block].into()),
        }
    }

    fn put_each<T: H5Type, const N: usize>(
        &self,
        name: &str,
        dimension: Dimension,
        value: impl Fn(usize) -> [T; N],
    ) -> Result<()> {
        let row = |k: usize| self.rows.map_or(k, |rows| rows[k]);
        self.put(name, dimension, |block| block.map(|k| value(row(k))).collect())
    }

    /// Writes a dataset of numbers or of vectors, with the attributes that give its unit.
    fn put<'a, T: H5Type, const N: usize>(
        &self,
        name: &str,
        dimension: Dimension,
        block: impl Fn(Range<usize>) -> Cow<'a, [[T; N]]>,
    ) -> Result<()> {
        let shape = |rows: usize| [rows as u64, N as u64];
        let axes = if N > 1 { 2 } else { 1 };
        let dataset =
            self.group.new_dataset::<T>().shape(&shape(self.count)[..axes]).create(name)?;
        for first in (0..self.count).step_by(ROWS_PER_BLOCK) {
            let values = block(first..self.count.min(first + ROWS_PER_BLOCK));
            let (start, size) = ([first as u64, 0], shape(values.len()));
            dataset.write_slice(&start[..axes], &size[..axes], values.as_flattened())?;
        }
        let [length, mass, time] = dimension;
        let powers = [length + time, mass, -time];
        let units = system(self.physics).cgs();
        let to_cgs: f64 = units.iter().zip(powers).map(|(unit, power)| unit.powi(power)).product();
        let [length, mass, speed] = powers.map(f64::from);
        let comoving = f64::from(u8::from(self.physics.cosmology.is_some()));
        let attributes = [
            ("length_scaling", length),
            ("mass_scaling", mass),
            ("velocity_scaling", speed),
            // Accelerations and potentials are those of the comoving positions.
            ("a_scaling", comoving * (length + if speed == 2.0 { -1.0 } else { speed / 2.0 })),
            ("h_scaling", comoving * (0.0 - length - mass)),
            ("to_cgs", if dimension == NUMBER { 0.0 } else { to_cgs }),
        ];
        attributes.iter().try_for_each(|(name, value)| {
            dataset.new_attr::<f64>().shape(()).create(name)?.write_numeric(value)
        })
    }
}

//! Reading the groups' files, and taking from them the units, the box and the cosmology that a scene leaves out.

use std::path::Path;
use std::sync::Arc;

use super::file_notes::{fills_a_cube, unused_contents};
use super::periodic::DENSITY_TOLERANCE;
use crate::families::nbody::cosmology::Spectrum;
use crate::families::nbody::initial_conditions::Bodies;
use crate::families::nbody::softening::OwnSoftening;
use crate::families::nbody::table::Nbody;
use crate::families::nbody::units::{CodeUnits, Units};
use crate::formats::{self, Keep, Request};
use crate::particles::units::System;
use crate::particles::{RADIUS, SOFTENING};
use crate::solver::Dynamics;
use crate::text::brief;
use crate::{Error, Result};

impl Nbody {
    /// Reads the groups' files. A cosmological file may hold only a part cut from its box. If it seems to, and the
    /// scene names no box, it is read again as an isolated system.
    pub fn read_groups(&mut self, folder: &Path, notes: &mut Vec<String>) -> Result<()> {
        let files = self.bodies.iter_mut().filter_map(|group| group.file.as_mut());
        files.for_each(|file| *file = folder.join(&file));
        let (written, said) = (self.clone(), notes.len());
        self.read_particles(notes)?;
        let is_unasked =
            written.cosmology.is_none() && written.box_size.is_none() && self.cosmology.is_some();
        let mut listed = self.bodies.iter().filter_map(|group| group.listed.as_deref());
        if is_unasked
            && !self.system().is_some_and(|it| self.has_cosmic_density(it))
            && !listed.any(fills_a_cube)
        {
            *self = Self { box_size: Some(0.0), ..written };
            notes.truncate(said);
            self.read_particles(notes)?;
        }
        Ok(())
    }

    /// Whether the bodies have the universe's mean density, if their numbers are in these units.
    fn has_cosmic_density(&self, system: System) -> bool {
        let mass: f64 = self.bodies.iter().map(Bodies::mass).sum();
        let universe =
            self.cosmology.as_ref().filter(|it| it.omega_matter.is_some()).zip(self.side());
        universe.is_some_and(|(it, side)| {
            (mass / (it.background(system).density(system.g()) * side.powi(3)) - 1.0).abs()
                <= DENSITY_TOLERANCE
        })
    }

    fn read_particles(&mut self, notes: &mut Vec<String>) -> Result<()> {
        let is_free = self.units.is_none() && self.code_units.is_none() && self.g.is_none();
        self.take_universe_from_files(notes)?;
        if is_free && self.cosmology.is_none() {
            notes.extend(self.take_units_from_files());
        }
        self.take_cosmic_units();
        let (physics, keep) =
            (self.physics(), if self.collisions.is_some() { Keep::Sizes } else { Keep::Labels });
        for group in &mut self.bodies {
            let Some(file) = &group.file else { continue };
            let (needs_mass, columns) =
                (group.mass.is_none() && physics.cosmology.is_none(), &group.columns);
            let request = Request { physics, needs_mass, infers_mass: false, columns, keep };
            let mut snapshot = formats::read_share(file, request, notes)?;
            let (file, own) = (&file.clone(), std::mem::take(&mut snapshot.particles));
            notes.extend(group.list(own).map(|note| format!("{}: {note}", file.display())));
            let particles = &group.listed.clone().unwrap_or_default();
            // A cosmological run's softenings are a part of it, and a file of one runs as it is.
            let softenings = particles.column(SOFTENING).filter(|_| physics.cosmology.is_some());
            if self.softening.is_none()
                && softenings.is_some_and(|all| all.iter().all(|&it| it > 0.0))
            {
                group.softening.get_or_insert(OwnSoftening::File);
            }
            notes.extend(
                unused_contents((&snapshot, particles), group, physics.box_size.is_some())
                    .map(|note| format!("{}: {note}", file.display())),
            );
            if keep == Keep::Sizes
                && group.body_radius.is_none()
                && particles.column(RADIUS).is_none()
            {
                let why = "collisions need its bodies' sizes, and it has no usable column `radius`; add one, or set the group's `body_radius`";
                return Err(Error::reading(file, why));
            }
        }
        if is_free && self.cosmology.is_some() {
            notes.extend(self.find_units_by_density());
        }
        self.share_equal_softenings();
        Ok(())
    }

    /// The forces are quicker with one softening for the scene than with the same one for each body.
    fn share_equal_softenings(&mut self) {
        let are_all_listed = self.bodies.iter().all(|group| group.listed_softenings().is_some());
        if let Some([least, _]) = self
            .initial()
            .listed_softenings()
            .filter(|[least, most]| least == most && are_all_listed)
        {
            self.softening = Some(least);
            self.bodies.iter_mut().for_each(|group| group.softening = None);
        }
    }

    pub fn read_spectrum(&mut self, folder: &Path, notes: &mut Vec<String>) -> Result<()> {
        let Some(cosmology) = &mut self.cosmology else { return Ok(()) };
        if let Some(file) = &mut cosmology.power_spectrum {
            *file = folder.join(&file);
            cosmology.tabulated = Some(Arc::new(Spectrum::read(file, notes)?));
        }
        Ok(())
    }

    /// Gives the scene what it leaves out of the box, the cosmology and the units of its first GADGET file, if either
    /// of the two is cosmological.
    fn take_universe_from_files(&mut self, notes: &mut Vec<String>) -> Result<()> {
        let mut files = self.bodies.iter().filter_map(|group| group.file.as_ref());
        let header = files
            .find_map(|file| Some((file.display().to_string(), formats::gadget_physics(file)?)));
        let Some((file, own)) = header.filter(|_| self.box_size != Some(0.0)) else {
            return Ok(());
        };
        if let Some(header) = own.cosmology.filter(|_| own.box_size.or(self.box_size).is_some()) {
            let cosmology = self.cosmology.get_or_insert_default();
            cosmology.complete_from(header);
            let redshift = brief(header.redshift());
            if (cosmology.start() / header.scale_factor - 1.0).abs() > 1e-3 {
                let why = format!("{file} is at the redshift {redshift}; leave this out");
                return Err(Error::input(format!("nbody.cosmology.start_redshift: {why}")));
            }
            notes.push(format!("{file}: it is an expanding box at the redshift {redshift}, and time is its scale factor"));
        }
        if self.cosmology.is_some() {
            if self.units.is_none() && self.g.is_none() {
                self.code_units = self.code_units.or(own.system.map(CodeUnits::of));
            }
            let length =
                own.system.zip(self.system()).map_or(1.0, |(from, to)| from.cgs()[0] / to.cgs()[0]);
            self.box_size = self.box_size.or(own.box_size.map(|side| side * length));
        }
        Ok(())
    }

    /// Headers often leave out their units, or whether those are over h. If the bodies have the universe's density
    /// only in another of the usual ones, the scene takes those, and this returns a note of it.
    fn find_units_by_density(&mut self) -> Option<String> {
        let (first, h) = (self.system()?, self.cosmology.as_ref()?.hubble?);
        let [length, unit_mass, speed] = first.cgs();
        let is_stated = self.units != Some(Units::GadgetMpc);
        let other = if is_stated {
            System::of_cgs([length * h, unit_mass * h, speed])
        } else {
            System::GADGET
        };
        (!self.has_cosmic_density(first) && self.has_cosmic_density(other)).then(|| {
            (self.units, self.code_units) = (None, Some(CodeUnits::of(other)));
            format!("the bodies have the universe's density in the units {other}, with lengths and masses over h, so the scene takes those")
        })
    }

    /// Gives the scene the units of its first GADGET file that states any, and returns a note of that.
    fn take_units_from_files(&mut self) -> Option<String> {
        let (file, own) = self.bodies.iter().find_map(|group| {
            let file = group.file.as_ref()?;
            Some((file.display().to_string(), formats::gadget_physics(file)?.isolated()))
                .filter(|(_, own)| own.g.is_some())
        })?;
        self.code_units = own.system.map(CodeUnits::of);
        self.g = own.g.filter(|_| own.system.is_none());
        own.system.map(|system| format!("{file}: the scene takes its units, which are {system}"))
    }
}

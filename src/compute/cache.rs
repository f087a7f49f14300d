//! Built programs, kept in files between runs for the drivers that do not keep them themselves.
//!
//! A file holds a checksum, everything that the build depended on, and the driver's binary. Any file
//! that is missing, damaged or for another build only means that the program is built again.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Device;

/// The place of one program's binary.
pub struct CacheEntry {
    path: PathBuf,
    key: String,
}

impl CacheEntry {
    /// In the user's cache folder, unless the driver has a cache of its own.
    pub fn for_build(device: &Device, options: &str, text: &str) -> Option<Self> {
        let folder = dirs::cache_dir().filter(|_| !device.caches_programs())?;
        Some(Self::within(&folder.join("motes"), device, options, text))
    }

    pub fn within(folder: &Path, device: &Device, options: &str, text: &str) -> Self {
        let Device { platform, name, driver, .. } = device;
        let key = format!("{platform}\n{name}\n{driver}\n{options}\n{text}\0");
        Self { path: folder.join(format!("{:08x}.bin", crc32fast::hash(key.as_bytes()))), key }
    }

    pub fn read(&self) -> Option<Vec<u8>> {
        let file = fs::read(&self.path).ok()?;
        let (checksum, rest) = file.split_first_chunk()?;
        let binary = rest.strip_prefix(self.key.as_bytes())?;
        (crc32fast::hash(binary).to_le_bytes() == *checksum).then(|| binary.to_vec())
    }

    /// Another process sees the file either whole or not at all.
    pub fn write(&self, binary: &[u8]) -> io::Result<()> {
        let folder = self.path.parent().unwrap_or(&self.path);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(
            &[&crc32fast::hash(binary).to_le_bytes(), self.key.as_bytes(), binary].concat(),
        )?;
        Ok(file.persist(&self.path).map(drop)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::Compute;
    use crate::compute::source::JoinedSource;

    #[test]
    fn a_kept_binary_is_used_in_place_of_the_source_unless_it_is_damaged_or_for_another() {
        let (folder, on) =
            (tempfile::tempdir().unwrap(), Compute::new(&Device::best().unwrap()).unwrap());
        let entry = |text| CacheEntry::within(folder.path(), &on.device, "", text);
        let [probe, other] = ["lib/group_probe.cl", "lib/percentiles.cl"]
            .map(|file| JoinedSource::of_own(file, &[], None, on.tuning));
        // Given the other program's source, only the kept binary can supply the probe.
        let has_probe = |source, text| {
            let built = on.compile_or_load(source, Some(entry(text))).unwrap().unwrap();
            on.find_kernel(&built, "group_probe").is_ok()
        };
        assert!(has_probe(&probe, "a") && has_probe(&other, "a") && !has_probe(&other, "b"));

        let mut file = fs::read(entry("a").path).unwrap();
        *file.last_mut().unwrap() ^= 1;
        fs::write(entry("a").path, file).unwrap();
        assert!(!has_probe(&other, "a"));
    }
}

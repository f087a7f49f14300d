//! Where rendered frames go: a PNG, a numbered series of them, or a video through ffmpeg.

use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::TempPath;

use super::writer::Writer;
use crate::formats::{picture, unfinished_beside};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Medium {
    Picture,
    Series,
    Mp4,
    Gif,
}

/// A name such as `frame-%04d.png`: what comes before the number, its digits, and what comes after.
fn numbering(path: &Path) -> Option<(&str, usize, &str)> {
    let (before, rest) = path.file_name()?.to_str()?.split_once('%')?;
    let (digits, after) = rest.split_once('d')?;
    if after.starts_with(char::is_alphabetic) {
        return None;
    }
    Some((before, if digits.is_empty() { 1 } else { digits.parse::<u8>().ok()?.into() }, after))
}

impl Medium {
    /// What a file's name asks for. A PNG is a series if it `is_moving` or its name has a `%04d`.
    pub fn of(path: &Path, is_moving: bool) -> Result<Self> {
        let medium = match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "png" if is_moving || numbering(path).is_some() => return Ok(Self::Series),
            "png" => return Ok(Self::Picture),
            "mp4" => Self::Mp4,
            "gif" => Self::Gif,
            _ => {
                return Err(Error::input(format!(
                    "-o {}: the name must end in .png, .mp4 or .gif",
                    path.display()
                )));
            }
        };
        match Command::new("ffmpeg").arg("-version").stdin(Stdio::null()).output() {
            Ok(_) => Ok(medium),
            Err(cause) => Err(Error::writing(
                path,
                format!(
                    "a video needs ffmpeg, which cannot be started ({cause}). Install it (Debian and Ubuntu: sudo apt install ffmpeg), or write a series with -o frame-%04d.png"
                ),
            )),
        }
    }
}

struct Encoder {
    process: Child,
    log: std::fs::File,
    unfinished: Option<TempPath>,
}

impl Drop for Encoder {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Encoder {
    fn start(
        path: &Path,
        medium: Medium,
        [width, height]: [u32; 2],
        fps: f64,
    ) -> std::io::Result<Self> {
        let (unfinished, log) = (unfinished_beside(path)?.into_temp_path(), tempfile::tempfile()?);
        let encoding = match medium {
            Medium::Gif => {
                "-filter_complex split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=bayer:bayer_scale=4 -f gif"
            }
            // Players need even sides, and assume BT.709 for large pictures.
            _ => {
                "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv420p -crf 17 -movflags +faststart -f mp4"
            }
        };
        let options = format!(
            "-y -v error -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {fps} -i - {encoding}"
        );
        let mut command = Command::new("ffmpeg");
        command.args(options.split(' ')).arg(std::path::absolute(&unfinished)?);
        // Ctrl-C is for Motes, which then ends the video properly.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let process =
            command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log.try_clone()?).spawn()?;
        Ok(Self { process, log, unfinished: Some(unfinished) })
    }

    fn finish(&mut self, path: &Path) -> std::io::Result<()> {
        drop(self.process.stdin.take());
        if !self.process.wait()?.success() {
            let mut said = String::new();
            self.log.rewind().and_then(|()| self.log.read_to_string(&mut said))?;
            return Err(std::io::Error::other(format!("ffmpeg failed: {}", said.trim())));
        }
        self.unfinished.take().map_or(Ok(()), |unfinished| Ok(unfinished.persist(path)?))
    }
}

pub struct Film {
    path: PathBuf,
    medium: Medium,
    size: [u32; 2],
    pub frames: usize,
    writer: Writer,
    encoder: Option<Encoder>,
}

impl Film {
    /// Fails now if the file could not be written later.
    pub fn begin(path: &Path, medium: Medium, size: [u32; 2], fps: f64) -> Result<Self> {
        let start = || {
            std::fs::create_dir_all(path.parent().unwrap_or(path))?;
            if path.is_dir() {
                return Err(std::io::ErrorKind::IsADirectory.into());
            }
            match medium {
                Medium::Picture | Medium::Series => unfinished_beside(path).map(|_| None),
                Medium::Mp4 | Medium::Gif => Encoder::start(path, medium, size, fps).map(Some),
            }
        };
        let encoder = start().map_err(|cause| Error::writing(path, cause))?;
        Ok(Self { path: path.into(), medium, size, frames: 0, writer: Writer::start(), encoder })
    }

    /// The file that holds the frame with this index.
    pub fn path_of(&self, frame: usize) -> PathBuf {
        let path = &self.path;
        match (self.medium, numbering(path)) {
            (Medium::Series, Some((before, digits, after))) => {
                path.with_file_name(format!("{before}{frame:0digits$}{after}"))
            }
            (Medium::Series, None) => path.with_file_name(format!(
                "{}-{frame:06}.png",
                path.file_stem().unwrap_or_default().display()
            )),
            _ => path.clone(),
        }
    }

    /// Takes RGB bytes whose top row comes first.
    pub fn add(&mut self, pixels: Vec<u8>) -> Result<()> {
        let (path, size) = (self.path_of(self.frames), self.size);
        self.frames += 1;
        let Some(encoder) = &mut self.encoder else {
            return self.writer.submit(move || picture::write(&path, size, &pixels));
        };
        let sent = encoder.process.stdin.iter_mut().try_for_each(|pipe| pipe.write_all(&pixels));
        // A broken pipe means that ffmpeg has stopped, and it can say why.
        sent.or_else(|cause| encoder.finish(&path).and(Err(cause)))
            .map_err(|cause| Error::writing(&path, cause))
    }

    pub fn finish(mut self) -> Result<()> {
        let finished = self.encoder.iter_mut().try_for_each(|encoder| encoder.finish(&self.path));
        finished.map_err(|cause| Error::writing(&self.path, cause))?;
        self.writer.finish()
    }
}

//! Where rendered frames go: a picture, a numbered series of them, or a video through ffmpeg.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread::JoinHandle;

use tempfile::TempPath;

use super::writer::Writer;
use crate::formats::picture::{self, Pixels};
use crate::formats::series::numbering;
use crate::formats::unfinished_beside;
use crate::formats::video::{Ffmpeg, ffmpeg_tool};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Medium {
    Picture,
    Series,
    Mp4,
    Gif,
}

impl Medium {
    /// What a file's name asks for. A picture is a series if it `is_moving` or its name has a `%04d`.
    pub fn of(path: &Path, is_moving: bool) -> Result<Self> {
        let medium = match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "png" | "exr" if is_moving || numbering(path).is_some() => return Ok(Self::Series),
            "png" | "exr" => return Ok(Self::Picture),
            "mp4" => Self::Mp4,
            "gif" => Self::Gif,
            _ => {
                return Err(Error::input(format!(
                    "-o {}: the name must end in .exr, .png, .mp4 or .gif",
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

/// The options for the best encoder in `listing`, which is what `ffmpeg -encoders` prints. Left to
/// itself, a build without x264 would use MPEG-4 at 200 kbit/s.
fn mp4_codec(listing: &str, pixels_per_second: f64) -> String {
    let has = |name: &str| listing.lines().any(|line| line.split_whitespace().nth(1) == Some(name));
    let bit_rate = (0.4 * pixels_per_second).ceil();
    match ["libx264", "libopenh264", "h264_videotoolbox", "h264_mf"]
        .into_iter()
        .find(|name| has(name))
    {
        Some("libx264") => "-c:v libx264 -crf 17".into(),
        Some(name) => format!("-c:v {name} -b:v {bit_rate}"),
        None => "-c:v mpeg4 -q:v 2".into(),
    }
}

struct Encoder {
    process: Ffmpeg,
    /// The thread that collects ffmpeg's error messages. A temporary file would not do, since the error may
    /// be that the disk is full.
    errors: Option<JoinHandle<String>>,
    unfinished: Option<TempPath>,
}

impl Encoder {
    fn start(path: &Path, medium: Medium, [width, height]: [u32; 2], fps: f64) -> io::Result<Self> {
        let unfinished = unfinished_beside(path)?.into_temp_path();
        let encoding = match medium {
            // One palette for the whole film would make ffmpeg hold every frame until the last.
            Medium::Gif => {
                "-filter_complex split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=bayer:bayer_scale=4 -f gif".into()
            }
            // Players need even sides, and assume BT.709 for large pictures.
            _ => {
                let listing = Command::new("ffmpeg").arg("-encoders").stdin(Stdio::null()).output()?.stdout;
                let codec = mp4_codec(&String::from_utf8_lossy(&listing), f64::from(width * height) * fps);
                format!("-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv420p {codec} -movflags +faststart -f mp4")
            }
        };
        // Without -xerror, ffmpeg exits with 0 when it cannot write the end of the file.
        let options = format!(
            "-y -v error -xerror -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {fps} -i - {encoding}"
        );
        let mut command = ffmpeg_tool("ffmpeg");
        command.args(options.split(' ')).arg(std::path::absolute(&unfinished)?);
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
        let errors = process.stderr.take().map(|mut pipe| {
            std::thread::spawn(move || {
                let mut said = Vec::new();
                let _ = pipe.read_to_end(&mut said);
                String::from_utf8_lossy(&said).into_owned()
            })
        });
        Ok(Self { process: Ffmpeg(process), errors, unfinished: Some(unfinished) })
    }

    /// The video takes the place of `path` only if it is whole.
    fn finish(&mut self, path: &Path) -> io::Result<()> {
        drop(self.process.0.stdin.take());
        let (status, unfinished) = (self.process.0.wait()?, self.unfinished.take());
        let said = self.errors.take().and_then(|errors| errors.join().ok()).unwrap_or_default();
        // Other errors, such as a library's complaints on loading, leave the file whole.
        let is_cut = ["Error writing", "Error closing", "No space left"]
            .iter()
            .any(|words| said.contains(words));
        let Some(unfinished) = unfinished.filter(|_| status.success() && !is_cut) else {
            return Err(io::Error::other(format!("ffmpeg failed: {}", said.trim())));
        };
        // A network's file system may report a full disk only now.
        std::fs::File::options().write(true).open(&unfinished)?.sync_all()?;
        Ok(unfinished.persist(path)?)
    }
}

pub struct Video {
    path: PathBuf,
    medium: Medium,
    size: [u32; 2],
    pub frames: usize,
    writer: Writer,
    encoder: Option<Encoder>,
}

impl Video {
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
                "{}-{frame:06}.{}",
                path.file_stem().unwrap_or_default().display(),
                path.extension().unwrap_or_default().to_ascii_lowercase().display()
            )),
            _ => path.clone(),
        }
    }

    /// The pixels of a video must be opaque.
    pub fn add(&mut self, pixels: Pixels) -> Result<()> {
        let (path, size) = (self.path_of(self.frames), self.size);
        self.frames += 1;
        let Some(encoder) = &mut self.encoder else {
            return self.writer.submit(move || picture::write(&path, size, &pixels));
        };
        let sent =
            encoder.process.0.stdin.iter_mut().try_for_each(|pipe| pipe.write_all(pixels.bytes()));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_encoder_that_ffmpeg_lists_is_named() {
        let (mpeg4, open) = (" V.S... mpeg4  MPEG-4 part 2\n", " V....D libopenh264  OpenH264\n");
        assert_eq!(
            mp4_codec(&format!("{open} V....D libx264  H.264\n"), 1e6),
            "-c:v libx264 -crf 17"
        );
        assert_eq!(mp4_codec(&format!("{mpeg4}{open}"), 1e6), "-c:v libopenh264 -b:v 400000");
        assert_eq!(mp4_codec(mpeg4, 1e6), "-c:v mpeg4 -q:v 2");
    }
}

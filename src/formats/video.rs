//! Reading a video's frames, through ffmpeg.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use super::has_extension;
use crate::{Error, Result};

pub fn is_video(path: &Path) -> bool {
    has_extension(path, &["mp4", "m4v", "mov", "mkv", "webm", "avi", "gif"])
}

/// ffmpeg or ffprobe. Ctrl-C does not reach it, so that Motes can end its work properly.
pub fn ffmpeg_tool(program: &str) -> Command {
    let mut command = Command::new(program);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    // This is CREATE_NEW_PROCESS_GROUP.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, 0x200);
    command.stdin(Stdio::null());
    command
}

/// One of those tools, with this file as its input.
fn reading(program: &str, path: &Path) -> Command {
    let mut command = ffmpeg_tool(program);
    // A file can be a playlist, which must not make ffmpeg reach for the network.
    command.args(["-v", "error", "-protocol_whitelist", "file", "-i"]);
    command.arg(std::path::absolute(path).unwrap_or_else(|_| path.into()));
    command
}

fn no_ffmpeg(path: &Path, cause: std::io::Error) -> Error {
    let why = format!(
        "a video needs ffmpeg, which cannot be started ({cause}). Install it (Debian and Ubuntu: sudo apt install ffmpeg)"
    );
    Error::reading(path, why)
}

pub struct VideoFacts {
    /// Upright, as a player would show it.
    pub size: [usize; 2],
    pub frames: usize,
    pub fps: f64,
}

impl VideoFacts {
    pub fn of(path: &Path) -> Result<Self> {
        path.metadata().map_err(|cause| Error::reading(path, cause))?;
        let query = "-select_streams v:0 -count_packets -show_streams -of json";
        let output = reading("ffprobe", path).args(query.split(' ')).output();
        let output = output.map_err(|cause| no_ffmpeg(path, cause))?;
        let facts = || {
            let said: serde_json::Value = serde_json::from_slice(&output.stdout).ok()?;
            let stream = &said["streams"][0];
            let mut size = [stream["width"].as_u64()?, stream["height"].as_u64()?];
            let mut side_data = stream["side_data_list"].as_array().into_iter().flatten();
            if side_data.any(|data| data["rotation"].as_i64().is_some_and(|turn| turn % 180 != 0)) {
                size.reverse();
            }
            let fps = ["avg_frame_rate", "r_frame_rate"].into_iter().find_map(|rate| {
                let (frames, seconds) = stream[rate].as_str()?.split_once('/')?;
                let fps = frames.parse::<f64>().ok()? / seconds.parse::<f64>().ok()?;
                fps.is_normal().then_some(fps)
            })?;
            let frames = stream["nb_read_packets"].as_str()?.parse().ok().filter(|&n| n > 0)?;
            Some(Self { size: size.map(|side| side as usize), frames, fps })
        };
        facts().ok_or_else(|| {
            let said = String::from_utf8_lossy(&output.stderr);
            Error::reading(path, format!("ffmpeg finds no video in it. {}", said.trim()))
        })
    }
}

/// A running ffmpeg, which is ended when this is dropped.
pub struct Ffmpeg(pub Child);

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Decoder {
    process: Ffmpeg,
    /// The index of the frame that it gives next.
    next: usize,
}

/// A video's frames at a chosen size. They are cheapest when asked for in order.
pub struct VideoReader {
    path: PathBuf,
    size: [usize; 2],
    pub frames: usize,
    decoder: Option<Decoder>,
}

impl VideoReader {
    pub fn open(path: &Path, size: [usize; 2]) -> Result<Self> {
        Ok(Self { path: path.into(), size, frames: VideoFacts::of(path)?.frames, decoder: None })
    }

    /// Frames are counted from the start, since seeking by time is not exact at an uneven rate.
    fn start_at(&self, index: usize) -> Result<Decoder> {
        let [width, height] = self.size;
        let options = format!(
            "-map 0:v:0 -vf trim=start_frame={index},scale={width}:{height},vflip -vsync passthrough -pix_fmt rgba -f rawvideo -"
        );
        let mut command = reading("ffmpeg", &self.path);
        command.args(options.split(' ')).stdout(Stdio::piped()).stderr(Stdio::null());
        let process = command.spawn().map_err(|cause| no_ffmpeg(&self.path, cause))?;
        Ok(Decoder { process: Ffmpeg(process), next: index })
    }

    /// RGBA bytes, whose bottom row comes first.
    pub fn frame(&mut self, index: usize) -> Result<Vec<u8>> {
        let decoder = self.decoder.take().filter(|decoder| decoder.next <= index);
        let mut decoder = decoder.map_or_else(|| self.start_at(index), Ok)?;
        let mut pixels = vec![0; 4 * self.size[0] * self.size[1]];
        let pipe = decoder.process.0.stdout.as_mut().expect("its output is piped");
        for frame in decoder.next..=index {
            pipe.read_exact(&mut pixels).map_err(|_| {
                let why = format!("ffmpeg cannot decode frame {frame} of its {}", self.frames);
                Error::reading(&self.path, why)
            })?;
        }
        decoder.next = index + 1;
        self.decoder = Some(decoder);
        Ok(pixels)
    }
}

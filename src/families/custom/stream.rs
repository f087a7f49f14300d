//! Buffers that are filled again as time passes, from a video or a numbered series of files.

use std::path::PathBuf;
use std::sync::Arc;

use super::contents::{encoded, fitted, from_frame};
use super::files::no_members;
use super::plan::PlannedBuffer;
use super::table::{BufferDeclaration, Custom};
use crate::formats::series;
use crate::formats::video::{VideoReader, is_video};
use crate::{Error, Result};

enum Frames {
    Video(VideoReader),
    Series(Vec<PathBuf>),
}

pub struct Stream {
    /// A place in `Plan::buffers`.
    pub buffer: usize,
    planned: PlannedBuffer,
    declared: BufferDeclaration,
    path: PathBuf,
    fps: f64,
    /// Opened when a frame is first needed, so that a checkpoint can be looked at without them.
    frames: Option<Frames>,
}

impl Stream {
    pub fn all_of(custom: &Custom) -> Vec<Self> {
        let streams = custom.plan.buffers.iter().enumerate().filter_map(|(buffer, planned)| {
            let declared = custom.buffers.get(&planned.name)?.clone();
            let (path, fps) = (declared.located.clone()?, declared.fps?);
            Some(Self { buffer, planned: planned.clone(), declared, path, fps, frames: None })
        });
        streams.collect()
    }

    /// Goes on with the video that another stream was decoding, if it is the same one.
    pub fn continue_from(&mut self, former: &mut Self) {
        if (&self.path, &self.planned.size) == (&former.path, &former.planned.size) {
            self.frames = former.frames.take_if(|frames| matches!(frames, Frames::Video(_)));
        }
    }

    /// The buffer's contents at `time`, unless they are those that it had at the time `before`.
    pub fn contents(&mut self, before: Option<f64>, time: f64) -> Result<Option<Vec<u8>>> {
        let Self { planned, declared, path, fps, frames, .. } = self;
        // A time that is a whole number of frames may have been rounded down.
        let passed = |time: f64| (time * *fps + 1e-6) as usize;
        if before.map(passed) == Some(passed(time)) {
            return Ok(None);
        }
        let frames = match frames {
            Some(frames) => frames,
            None if is_video(path) => frames.insert(Frames::Video(VideoReader::open(
                path,
                [planned.size[0], planned.size[1]],
            )?)),
            None => {
                let members = series::members(path).filter(|members| !members.is_empty());
                frames.insert(Frames::Series(members.ok_or_else(|| no_members(path))?))
            }
        };
        let count = match frames {
            Frames::Video(video) => video.frames,
            Frames::Series(files) => files.len(),
        };
        if declared.once && before.is_some_and(|before| passed(before) + 1 >= count) {
            return Ok(None);
        }
        let index = if declared.once { passed(time).min(count - 1) } else { passed(time) % count };
        Ok(Some(match frames {
            Frames::Video(video) => from_frame(video.frame(index)?, planned),
            Frames::Series(files) => {
                let file = &files[index];
                let array = Arc::new(declared.read_array(&planned.name, file, &mut Vec::new())?);
                let array =
                    fitted(&array, planned, file).map_err(|why| Error::reading(file, why))?;
                encoded(&array.values, planned)
            }
        }))
    }
}

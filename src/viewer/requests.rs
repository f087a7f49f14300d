//! What the viewer does between steps, at the user's request.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::input::Request;
use super::{Origin, Viewer, count_with_noun};
use crate::Result;
use crate::formats::{picture, write_atomically};
use crate::render::Output;

/// A name in the working directory that no file has yet.
fn unused_name(scene: &str, extension: &str) -> PathBuf {
    let stem = Path::new(scene).file_stem().unwrap_or_default().to_string_lossy();
    let mut names = (1..).map(|number| PathBuf::from(format!("{stem}-{number}.{extension}")));
    names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}

impl Viewer<'_> {
    pub(super) fn ask(&mut self, request: Request) {
        // A slider asks with every move, and only its last place matters.
        if let (Request::Change { changes: new, .. }, Some(Request::Change { changes: old, .. })) =
            (&request, self.requests.back())
            && new.keys().eq(old.keys())
        {
            self.requests.pop_back();
        }
        self.requests.push_back(request);
    }

    /// A request that fails says why in the window, and the viewer carries on.
    pub(super) fn serve_requests(&mut self) {
        while let Some(request) = self.requests.pop_front() {
            let is_a_change =
                !matches!(request, Request::Screenshot | Request::Frame | Request::SaveScene);
            match self.serve(request) {
                Ok(()) if is_a_change => self.panel.error = None,
                Ok(()) => {}
                Err(error) => self.report_error(&error),
            }
            self.pass_on_notes();
            self.is_stale = true;
        }
    }

    fn serve(&mut self, request: Request) -> Result<()> {
        let player = &mut self.player;
        match request {
            Request::Restart => player.restart(),
            Request::Open(path) => player.open(Origin::new(path)),
            Request::Reload => player.reload().map(|()| player.notes.push("reloaded".into())),
            Request::Count(count) => player.recount(count),
            Request::Change { changes, is_live } => player.change(&changes, is_live),
            Request::Quality(quality) => player.set_quality(quality),
            Request::Recolor => player.recolor(),
            Request::Frame => player.frame_particles(),
            Request::Screenshot => {
                let Some(view) = &mut player.view else { return Ok(()) };
                let size = self.size.map(|side| side.max(1.0) as u32).into();
                let path = unused_name(player.scene.name(), "png");
                picture::write(
                    &path,
                    size,
                    &view.render_to_pixels(size, &player.camera, Output::default())?,
                )?;
                player.notes.push(format!("saved {}", path.display()));
                Ok(())
            }
            Request::SaveScene => {
                let (path, text) = (unused_name(player.scene.name(), "toml"), player.to_toml()?);
                write_atomically(&path, |out| out.write_all(text.as_bytes()))?;
                player.notes.push(format!(
                    "saved {} with {}",
                    path.display(),
                    count_with_noun(&player.scene)
                ));
                Ok(())
            }
        }
    }

    pub(super) fn pass_on_notes(&mut self) {
        let mut notes = std::mem::take(&mut self.player.notes);
        notes.iter().for_each(|note| (self.options.tell)("note", note));
        for warning in std::mem::take(&mut self.player.warnings) {
            let shown = format!("warning: {warning}");
            // A slider that is being dragged repeats its warning with every move.
            if !self.panel.notes.contains(&shown) {
                (self.options.tell)("warning", &warning);
            }
            notes.push(shown);
        }
        if !notes.is_empty() {
            self.panel.notes = notes;
        }
    }
}

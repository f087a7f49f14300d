//! A screen of the test's own, with real mouse and keyboard events.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::support::{Picture, Running, Sandbox, eventually, outcome};

pub const WIDTH: usize = 640;
pub const HEIGHT: usize = 400;

pub struct Desktop {
    _server: Running,
    display: String,
    pub sandbox: Sandbox,
}

pub fn is_lit(pixel: [u8; 3]) -> bool {
    pixel.into_iter().any(|channel| channel > 50)
}

impl Desktop {
    pub fn new() -> Self {
        let sandbox = Sandbox::new();
        let mut server = Command::new("Xvfb");
        server.args(
            format!("-displayfd 1 -noreset -nolisten tcp -screen 0 {WIDTH}x{HEIGHT}x24 -fbdir")
                .split(' '),
        );
        server.arg(sandbox.path("")).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = Running(server.spawn().expect("Xvfb must be installed"));
        let number =
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { _server: server, display: format!(":{number}"), sandbox }
    }

    pub fn motes(&self, arguments: &str) -> Command {
        let mut command = self.sandbox.command(arguments);
        command.env("DISPLAY", &self.display);
        command
    }

    pub fn xdotool(&self, arguments: &str) -> String {
        outcome(Command::new("xdotool").args(arguments.split(' ')).env("DISPLAY", &self.display))
            .out
    }

    /// Opens a viewer that fills the screen and has the focus. Gives its window's id too.
    pub fn view(&self, arguments: &str) -> (Running, String) {
        let mut command = self.motes(&format!("{arguments} --size {WIDTH}x{HEIGHT}"));
        let log = std::fs::File::create(self.sandbox.path("log")).unwrap();
        let viewer = Running(command.stdout(Stdio::null()).stderr(log).spawn().unwrap());
        let search =
            || self.xdotool("search --onlyvisible --name ^Motes").lines().next().map(String::from);
        let window = eventually("a window", search);
        self.xdotool(&format!("mousemove 400 200 windowfocus --sync {window}"));
        (viewer, window)
    }

    /// Xvfb keeps the screen in a file, whose last bytes are the pixels.
    pub fn picture(&self) -> Picture {
        let dump = std::fs::read(self.sandbox.path("Xvfb_screen0")).unwrap();
        let pixels = dump[dump.len() - 4 * WIDTH * HEIGHT..].chunks(4);
        Picture {
            width: WIDTH,
            pixels: pixels.map(|pixel| [pixel[2], pixel[1], pixel[0]]).collect(),
        }
    }

    /// Waits for a picture that passes `test` and then holds still.
    #[track_caller]
    pub fn still(&self, what: &str, test: impl Fn(&Picture) -> bool) -> Picture {
        eventually(what, || {
            let picture =
                Some(self.picture()).filter(|p| p.places(is_lit).count() > 100 && test(p))?;
            std::thread::sleep(Duration::from_millis(400));
            (picture == self.picture()).then_some(picture)
        })
    }

    #[track_caller]
    pub fn title_with(&self, window: &str, words: &str) -> String {
        eventually(words, || {
            Some(self.xdotool(&format!("getwindowname {window}"))).filter(|t| t.contains(words))
        })
    }

    /// Waits until the viewer has said something this many times.
    #[track_caller]
    pub fn told(&self, words: &str, times: usize) {
        eventually(words, || {
            (self.sandbox.text("log").matches(words).count() >= times).then_some(())
        });
    }

    /// The pauses let the panel see the pointer arrive, press and let go in frames of their own.
    pub fn click(&self, [x, y]: [u32; 2]) {
        self.xdotool(&format!("mousemove {x} {y} sleep 0.3 click 1 sleep 0.3"));
    }
}

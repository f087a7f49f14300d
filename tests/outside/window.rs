//! The real window under Xvfb, driven by real mouse and keyboard events.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::support::{FAMILIES, Running, Sandbox, eventually, outcome};

const WIDTH: usize = 400;
const HEIGHT: usize = 300;

struct Desktop {
    _server: Running,
    display: String,
    sandbox: Sandbox,
}

/// The brightness of each pixel.
#[derive(PartialEq)]
struct Picture(Vec<u8>);

impl Picture {
    fn lit(&self) -> impl Iterator<Item = [f64; 2]> {
        let lit = self.0.iter().enumerate().filter(|(_, value)| **value > 50);
        lit.map(|(at, _)| [(at % WIDTH) as f64, (at / WIDTH) as f64])
    }

    fn centre(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.lit().map(|at| at[axis]).sum::<f64>() / self.lit().count() as f64)
    }

    fn width(&self) -> f64 {
        let xs = || self.lit().map(|[x, _]| x);
        xs().fold(0.0, f64::max) - xs().fold(f64::MAX, f64::min)
    }
}

impl Desktop {
    fn new() -> Self {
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

    fn motes(&self, arguments: &str) -> Command {
        let mut command = self.sandbox.command(arguments);
        command.env("DISPLAY", &self.display);
        command
    }

    fn xdotool(&self, arguments: &str) -> String {
        outcome(Command::new("xdotool").args(arguments.split(' ')).env("DISPLAY", &self.display))
            .out
    }

    /// Opens a viewer that fills the screen and has the focus. Gives its window's id too.
    fn view(&self, arguments: &str) -> (Running, String) {
        let mut command = self.motes(&format!("{arguments} --size {WIDTH}x{HEIGHT}"));
        let viewer = Running(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        let search =
            || self.xdotool("search --onlyvisible --name ^Motes").lines().next().map(String::from);
        let window = eventually("a window", search);
        self.xdotool(&format!("mousemove 200 150 windowfocus --sync {window}"));
        (viewer, window)
    }

    /// Xvfb keeps the screen in a file, whose last bytes are the pixels.
    fn picture(&self) -> Picture {
        let dump = std::fs::read(self.sandbox.path("Xvfb_screen0")).unwrap();
        let pixels = dump[dump.len() - 4 * WIDTH * HEIGHT..].chunks(4);
        Picture(pixels.map(|pixel| pixel[0].max(pixel[1]).max(pixel[2])).collect())
    }

    /// Waits for a picture that passes `test` and then holds still.
    #[track_caller]
    fn still(&self, what: &str, test: impl Fn(&Picture) -> bool) -> Picture {
        eventually(what, || {
            let picture = Some(self.picture()).filter(|p| p.lit().count() > 100 && test(p))?;
            std::thread::sleep(Duration::from_millis(400));
            (picture == self.picture()).then_some(picture)
        })
    }

    #[track_caller]
    fn title_with(&self, window: &str, words: &str) -> String {
        eventually(words, || {
            Some(self.xdotool(&format!("getwindowname {window}"))).filter(|t| t.contains(words))
        })
    }
}

#[test]
fn the_mouse_rotates_zooms_and_pans() {
    let desktop = Desktop::new();
    let _viewer = desktop.view("view dam-break -n 1500 --paused --set view.zoom=0.5");
    let first = desktop.still("a picture", |_| true);

    desktop.xdotool("mousedown 3 mousemove 240 130 mouseup 3");
    let [x, y] = first.centre();
    let is_moved = |p: &Picture| {
        (p.centre()[0] - x - 40.0).abs() < 5.0 && (p.centre()[1] - y + 20.0).abs() < 5.0
    };
    let panned = desktop.still("the scene to follow a right drag", is_moved);

    desktop.xdotool("click 4 click 4");
    let zoomed = desktop.still("the wheel to enlarge it", |p| p.width() > 1.2 * panned.width());

    // A quarter turn shows the long tank end on.
    desktop.xdotool("mousedown 1 mousemove 150 130 mouseup 1");
    desktop.still("a drag to turn it", |p| p.width() < 0.7 * zoomed.width());
}

#[test]
fn the_keys_step_restart_pause_and_quit_and_the_window_survives_being_reshaped() {
    let desktop = Desktop::new();
    let (mut viewer, window) = desktop.view("flock -n 500 --paused --dt 0.25");
    let title = desktop.title_with(&window, "t = 0 - paused");
    assert!(["flock", "500", "fps", "copy"].iter().all(|word| title.contains(word)), "{title}");
    let first = desktop.still("a picture", |_| true);

    desktop.xdotool("key period");
    desktop.title_with(&window, "t = 0.25 - paused");
    desktop.still("a step to move the flock", |p| *p != first);
    desktop.xdotool("key r");
    desktop.still("a restart to bring back the first picture", |p| *p == first);

    for change in [
        "windowsize W 1 1",
        "windowunmap W",
        "windowmap W",
        "windowsize W 900 40",
        "windowsize W 400 300",
    ] {
        desktop.xdotool(&format!("{} sleep 0.2", change.replace('W', &window)));
    }
    desktop.still("the same picture at the same size", |p| *p == first);

    desktop.xdotool(&format!("windowfocus --sync {window} key space"));
    eventually("space to set it going", || (desktop.picture() != first).then_some(()));
    desktop.xdotool("key space");
    desktop.title_with(&window, "paused");
    desktop.xdotool("key Escape");
    assert!(eventually("Esc to quit", || viewer.0.try_wait().unwrap()).success());
}

#[test]
fn every_family_opens_framed_and_on_a_cpu_copies_fewer_particles() {
    let desktop = Desktop::new();
    for scene in FAMILIES {
        let _viewer = desktop.view(&format!("view {scene} -n 3000 --paused"));
        let picture = desktop.still(scene, |p| p.width() > 0.25 * WIDTH as f64);
        let [x, y] = picture.centre();
        assert!((100.0..300.0).contains(&x) && (75.0..225.0).contains(&y), "{scene}: {x}, {y}");
    }
    let shown = outcome(&mut desktop.motes("fountain --frames 5 --device cpu")).succeeded();
    assert!(shown.out.contains("5 frames") && shown.out.contains("copy"), "{}", shown.out);
    assert_eq!(shown.err.matches("through the host").count(), 1);
    assert!(shown.err.contains("lowered the count"));
    assert!(
        !outcome(&mut desktop.motes("fountain -n 50k --frames 1"))
            .succeeded()
            .err
            .contains("lowered")
    );
}

#[test]
fn failures_in_the_viewer_end_it_with_their_cause() {
    let desktop = Desktop::new();
    outcome(&mut desktop.motes("view flock --interop shared --device cpu"))
        .failed(1, &["cannot share", "--interop auto"]);
    outcome(&mut desktop.motes("view dam-break -n 500 --dt 0.05 --frames 100"))
        .failed(1, &["blew up"]);
    outcome(&mut desktop.motes("view flock -n 1G")).failed(2, &["would fit"]);
}

#[test]
fn doctor_passes_and_finds_the_particles_in_opengls_buffers() {
    let printed = outcome(&mut Desktop::new().motes("doctor --quick --device cpu")).succeeded().out;
    assert!(
        printed.lines().any(|line| line.contains("ok") && line.contains("buffer sharing")),
        "{printed}"
    );
}

#[test]
fn a_runs_folder_and_a_bare_table_open_in_the_viewer() {
    let desktop = Desktop::new();
    desktop.sandbox.ok("run galaxy -n 300 --dt 0.25 --steps 2 -o out");
    let shown =
        outcome(&mut desktop.motes("out --frames 2 --paused --set view.color=speed")).succeeded();
    assert!(
        shown.out.contains("300 particles") && shown.out.contains("to time 0.5"),
        "{}",
        shown.out
    );
    outcome(&mut desktop.motes("view out --dt 1")).failed(2, &["`view.` keys"]);
    let notes = outcome(&mut desktop.motes("view out/final.csv --frames 2")).succeeded().err;
    assert!(
        ["softening", "time step", "camera"].iter().all(|word| notes.contains(word)),
        "{notes}"
    );
}

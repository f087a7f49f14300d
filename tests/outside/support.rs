//! Running the binary in a folder of its own, and reading what it writes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use motes::{Device, Scene, Simulation};
use tempfile::TempDir;

/// One scene of each family.
pub const FAMILIES: [&str; 5] = ["fountain", "galaxy", "flock", "dam-break", "gas"];

pub struct Sandbox(TempDir);

pub struct Outcome {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

pub fn outcome(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { status: output.status.code(), out, err }
}

impl Outcome {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.status, Some(0), "{}{}", self.out, self.err);
        self
    }

    /// Demands this exit status, and these words in a message that is no panic.
    #[track_caller]
    pub fn failed(self, status: i32, words: &[&str]) {
        assert_eq!(self.status, Some(status), "{}{}", self.out, self.err);
        assert!(!self.err.contains("panicked"), "{}", self.err);
        for word in words {
            assert!(self.err.contains(word), "no `{word}` in: {}", self.err);
        }
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    #[track_caller]
    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn table(&self, name: &str) -> Table {
        Table::read(&self.path(name))
    }

    /// The names in a folder, in order.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = self.path(folder).read_dir().unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The binary with no display, and these arguments, which are parted by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_motes"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("MOTES_DEVICE");
        command
    }

    pub fn motes(&self, arguments: &str) -> Outcome {
        outcome(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> Outcome {
        self.motes(arguments).succeeded()
    }
}

/// A CSV file, read without any of the product's code.
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<csv::StringRecord>,
}

impl Table {
    #[track_caller]
    pub fn read(path: &Path) -> Self {
        let mut reader = csv::Reader::from_path(path).unwrap();
        let header = reader.headers().unwrap().iter().map(String::from).collect();
        Self { header, rows: reader.records().map(Result::unwrap).collect() }
    }

    pub fn has(&self, name: &str) -> bool {
        self.header.iter().any(|known| known == name)
    }

    #[track_caller]
    pub fn column(&self, name: &str) -> Vec<f64> {
        let index = self.header.iter().position(|known| known == name).expect(name);
        self.rows.iter().map(|row| row[index].parse().unwrap()).collect()
    }

    pub fn positions(&self) -> Vec<[f64; 3]> {
        let [x, y, z] = ["x", "y", "z"].map(|name| self.column(name));
        (0..x.len()).map(|row| [x[row], y[row], z[row]]).collect()
    }
}

/// RGB pixels, from the top left.
#[derive(PartialEq)]
pub struct Picture {
    pub width: usize,
    pub pixels: Vec<[u8; 3]>,
}

impl Picture {
    #[track_caller]
    pub fn read(path: &Path) -> Self {
        let mut reader =
            png::Decoder::new(std::io::Cursor::new(fs::read(path).unwrap())).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut bytes).unwrap().width as usize;
        Self { width, pixels: bytes.as_chunks().0.to_vec() }
    }

    pub fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.pixels[y * self.width + x]
    }

    /// The middles of the pixels that pass `test`.
    pub fn places(&self, test: fn([u8; 3]) -> bool) -> impl Iterator<Item = [f64; 2]> {
        let found = self.pixels.iter().enumerate().filter(move |(_, pixel)| test(**pixel));
        found.map(|(at, _)| [at % self.width, at / self.width].map(|whole| whole as f64 + 0.5))
    }

    pub fn centre(&self, test: fn([u8; 3]) -> bool) -> [f64; 2] {
        [0, 1].map(|axis| {
            self.places(test).map(|at| at[axis]).sum::<f64>() / self.places(test).count() as f64
        })
    }

    pub fn span(&self, test: fn([u8; 3]) -> bool) -> f64 {
        let xs = || self.places(test).map(|[x, _]| x);
        xs().fold(0.0, f64::max) - xs().fold(f64::MAX, f64::min)
    }
}

pub fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt()
}

/// The largest distance between matching points.
#[track_caller]
pub fn farthest(a: &[[f64; 3]], b: &[[f64; 3]]) -> f64 {
    assert!(a.len() == b.len() && !a.is_empty());
    a.iter().zip(b).map(|(&a, &b)| distance(a, b)).max_by(f64::total_cmp).unwrap()
}

#[track_caller]
pub fn assert_near(got: f64, expected: f64, tolerance: f64) {
    assert!((got - expected).abs() <= tolerance, "{got} is not within {tolerance} of {expected}");
}

pub fn start(scene: &Scene) -> Simulation {
    Simulation::new(scene, &Device::best().unwrap()).unwrap()
}

pub fn start_toml(text: &str) -> Simulation {
    start(&Scene::from_toml(text).unwrap())
}

#[track_caller]
pub fn measure(simulation: &Simulation, name: &str) -> f64 {
    simulation.diagnostics().unwrap().into_iter().find(|(known, _)| known == name).expect(name).1
}

/// A process that ends with the test, however that ends.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

//! Seeded mutation of the input of every parser. Each may refuse what it is given, and must neither panic nor hang.
//!
//! A test tries a few hundred files. With `MOTES_FUZZ_SECONDS` it goes on for that long, as `scripts/fuzz` does,
//! and `MOTES_FUZZ_SEED` gives it other files.
//! The file that made a test fail, or that ended the process, is left in `target/tmp/mutation`.

mod changes;
mod findings;
mod samples;

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, process, thread};

use motes::{Device, Overrides, RunFolder, Scene, Simulation, Snapshot};
use proptest::test_runner::{RngAlgorithm, TestRng};

/// Far longer than any of these small files should take. Only a long run is timed.
const HUNG: Duration = Duration::from_secs(30);

/// Ends the process if `read` hangs, since nothing else can stop it.
fn unless_hung<T>(path: &Path, read: impl FnOnce() -> T) -> T {
    let (reading, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            if ended.recv_timeout(HUNG) == Err(RecvTimeoutError::Timeout) {
                eprintln!("{} takes more than {HUNG:?}", path.display());
                process::exit(1);
            }
        });
        let _until_it_returns = reading;
        read()
    })
}

/// Gives `read` the `samples`, which it must accept, and then this many `cases` of changed copies, in a file of this `name`.
fn fuzz(name: &str, samples: &[Vec<u8>], cases: usize, read: impl Fn(&Path) -> motes::Result<()>) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mutation").join(name);
    fs::create_dir_all(&folder).unwrap();
    let path = &folder.join(name);
    let [seconds, seed] = ["MOTES_FUZZ_SECONDS", "MOTES_FUZZ_SEED"]
        .map(|name| std::env::var(name).map_or(0, |text| text.parse::<u64>().unwrap()));
    let attempt = |bytes: &[u8]| {
        fs::write(path, bytes).unwrap();
        if seconds == 0 { read(path) } else { unless_hung(path, || read(path)) }
    };
    samples.iter().for_each(|sample| attempt(sample).unwrap());

    let end = Instant::now() + Duration::from_secs(seconds);
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
    let tried = (0..).take_while(|&case| case < cases || Instant::now() < end);
    let accepted = tried.map(|_| attempt(&changes::mutated(samples, &mut random)).is_ok());
    let (all, good) =
        accepted.fold((0, 0), |(all, good), is_ok| (all + 1, good + u64::from(is_ok)));
    println!("{name}: {good} of {all} changed files were accepted");
    fs::remove_dir_all(folder).unwrap();
}

/// Whatever is read must be fit to write again.
fn particles(path: &Path) -> motes::Result<()> {
    Snapshot::read(path, &mut Vec::new())?.write(path.with_file_name("again.csv")).unwrap();
    Ok(())
}

/// Loads a scene that has the file's path in place of `FILE`.
fn in_scene(scene: &str) -> impl Fn(&Path) -> motes::Result<()> {
    move |path| {
        let quoted = toml::Value::from(path.to_str().unwrap()).to_string();
        Scene::from_toml(&scene.replace("FILE", &quoted)).map(drop)
    }
}

fn scene(path: &Path) -> motes::Result<()> {
    Scene::load(path).map(drop)
}

const POND: &str = "[sph]
dimensions = 2
spacing = 0.05
tank = { min = [0, 0, 0], max = [1, 0, 1] }
fluid = [{ box = { min = [0, 0, 0], max = [1, 0, 0.5] } }]";

#[test]
fn tables() {
    fuzz("bodies.csv", &samples::tables(), 400, particles);
}

#[test]
fn numpy_arrays() {
    fuzz("bodies.npy", &[samples::npy()], 400, particles);
}

#[test]
fn numpy_archives() {
    fuzz("bodies.npz", &[samples::written("npz")], 400, particles);
}

#[test]
fn tipsy() {
    fuzz("bodies.tipsy", &[samples::written("tipsy")], 400, particles);
}

#[test]
fn gadget_binary() {
    fuzz("snapshot", &[false, true].map(samples::gadget), 400, particles);
}

#[test]
fn gadget_hdf5() {
    fuzz("snapshot.hdf5", &[samples::written("hdf5")], 400, particles);
}

const WITH_A_MESH: &str = "fountain = { emitter = [{ count = 9 }], obstacle = [{ mesh = FILE }] }";

#[test]
fn obj() {
    fuzz("solid.obj", &samples::files("scenes", "obj"), 400, in_scene(WITH_A_MESH));
}

#[test]
fn stl() {
    fuzz("solid.stl", &samples::stl(), 400, in_scene(WITH_A_MESH));
}

#[test]
fn beds() {
    let samples = ["x,z\n0,0\n1,0.3\n", "x (cm);y;z\n0;-1;0\n100;-1;0,2\n0;1;0\n100;1;0,3\n"];
    let scene = format!("{POND}\nobstacle = [{{ bed = FILE }}]");
    fuzz("bed.csv", &samples.map(Vec::from), 100, in_scene(&scene));
}

#[test]
fn motions() {
    let sample = "time,x,pitch (deg)\n0,0,0\n0.5,0.1,3\n1,0.15,-2\n1.5,0,0\n";
    let block = "box = { min = [0.3, 0, 0.1], max = [0.6, 0, 0.4] }";
    let scene = format!("{POND}\nobstacle = [{{ {block}, motion = {{ file = FILE }} }}]");
    fuzz("motion.csv", &[sample.into()], 100, in_scene(&scene));
}

#[test]
fn flames() {
    fuzz("genome.flam3", &[samples::flame()], 200, scene);
}

#[test]
fn scenes() {
    fuzz("scene.toml", &samples::small_scenes(), 300, scene);
}

#[test]
fn kernel_sources() {
    let sample = "#include \"motes/random.cl\"\n#include \"./kernel.cl\"\n/* a */ // b\nkernel void step(global float4 *position) {}\n";
    fuzz("kernel.cl", &[sample.into()], 200, scene);
}

#[test]
fn logs() {
    let sample = "step,time,energy\n0,0,-0.25\n1,0.5,-0.2500001\n";
    let log = |path: &Path| RunFolder::open(path.parent().unwrap())?.diagnostics().map(drop);
    fuzz("diagnostics.csv", &[sample.into()], 400, log);
}

fn header_of(checkpoint: &[u8]) -> &[u8] {
    let length = u64::from_le_bytes(checkpoint[12..20].try_into().unwrap()) as usize;
    &checkpoint[24..][..length]
}

/// A checksum would stop nearly every change, so this gives the new `header` a right one.
fn restore_with(header: &[u8], checkpoint: &[u8]) -> motes::Result<()> {
    let (length, checksum) = (header.len() as u64, crc32fast::hash(header));
    let (start, arrays) = (&checkpoint[..12], &checkpoint[24 + header_of(checkpoint).len()..]);
    let parts = [start, &length.to_le_bytes(), &checksum.to_le_bytes(), header, arrays];
    Simulation::from_bytes(parts.concat(), &Device::best().unwrap())?.particles().map(drop)
}

fn fuzz_checkpoint(name: &str, whole: &[u8]) {
    fuzz(name, &[header_of(whole).into()], 40, |path| {
        restore_with(&fs::read(path).unwrap(), whole)
    });
}

fn small_checkpoint() -> Vec<u8> {
    let scene = Scene::load_with("plummer", &Overrides::default().count(20)).unwrap();
    Simulation::new(&scene, &Device::best().unwrap()).unwrap().to_bytes().unwrap()
}

#[test]
fn checkpoints() {
    fuzz_checkpoint("header.json", &small_checkpoint());
}

#[test]
fn checkpoints_of_format_1() {
    fuzz_checkpoint("old-header.json", &samples::files("tests/stored/format-1/sph", "motes")[0]);
}

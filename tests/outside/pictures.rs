//! What `motes render` draws, pixel by pixel, and the files that it makes.

use std::process::Command;

use crate::support::{Picture, Sandbox, assert_near, outcome};

/// Red at (-0.5, 0, 0.5) heading along x, and green at (0.5, 0, -0.5) heading along z. The camera
/// looks along y, so a unit is 200 / 2.16 pixels, and they are at (53.7, 53.7) and (146.3, 146.3).
const PAIR: &str = "[custom]
source = 'still.cl'
bounds = { min = [-1, 0, -1], max = [1, 0, 1] }
buffers.position.file = 'pair.csv'
buffers.velocity.file = 'pair.csv'
buffers.color = { file = 'pair.csv', columns = ['r', 'g', 'b'] }
[view]
size = 2
";

fn pair() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("pair.toml", PAIR);
    sandbox.write(
        "pair.csv",
        "x,y,z,vx,vy,vz,r,g,b\n-0.5,0,0.5,1,0,0,1,0,0\n0.5,0,-0.5,0,0,1,0,1,0\n",
    );
    sandbox.write(
        "still.cl",
        "kernel void move(global float4 *position, global float4 *velocity, float dt) {
        position[get_global_id(0)] += dt * velocity[get_global_id(0)];
    }",
    );
    sandbox
}

fn render(sandbox: &Sandbox, arguments: &str) -> Picture {
    sandbox.ok(&format!("render {arguments} --size 200x200 -o out.png"));
    Picture::read(&sandbox.path("out.png"))
}

fn is_red([r, g, b]: [u8; 3]) -> bool {
    r > 60 && g < r / 2 && b < r / 2
}

fn is_green([r, g, b]: [u8; 3]) -> bool {
    is_red([g, r, b])
}

#[track_caller]
fn assert_at(found: [f64; 2], [x, y]: [f64; 2], tolerance: f64) {
    assert!((found[0] - x).hypot(found[1] - y) <= tolerance, "{found:?} is not at ({x}, {y})");
}

#[test]
fn every_style_puts_each_particle_in_its_place_and_its_colour() {
    let sandbox = pair();
    for (style, tolerance) in [
        ("glow", 0.5),
        ("spheres", 1.5),
        ("darts", 3.0),
        ("trails", 0.5),
        ("splat", 1.5),
        ("water", 2.5),
    ] {
        // A thin drop is faint, and a splat puts a whole sprite's light in one pixel.
        let exposure = match style {
            "water" => 4.0,
            "splat" => 0.02,
            _ => 1.0,
        };
        let picture = render(
            &sandbox,
            &format!(
                "pair.toml --set view.style={style} --set view.bloom=0 --set view.exposure={exposure}"
            ),
        );
        assert_at(picture.centre(is_red), [53.7, 53.7], tolerance);
        assert_at(picture.centre(is_green), [146.3, 146.3], tolerance);
        assert!(picture.at(150, 50).iter().all(|&channel| channel < 15), "{style}");
    }
}

#[test]
fn darts_point_along_the_velocity_and_lines_and_trails_join_the_right_places() {
    let sandbox = pair();
    let darts = render(&sandbox, "pair.toml --set view.style=darts");
    // Eight pixels from its middle, a dart has its tip ahead, and nothing behind or beside.
    assert!(is_red(darts.at(61, 53)) && !is_red(darts.at(45, 53)) && !is_red(darts.at(53, 45)));
    assert!(
        is_green(darts.at(146, 138))
            && !is_green(darts.at(146, 154))
            && !is_green(darts.at(154, 146))
    );

    let lines = render(&sandbox, "pair.toml --set view.style=lines --set view.bloom=0");
    assert!(
        is_red(lines.at(56, 56))
            && is_green(lines.at(143, 143))
            && lines.at(100, 100)[0] > 100
            && lines.at(100, 110)[0] < 30
    );

    // Red moves a unit to the right in 100 steps, and its trail fades over the last 50.
    let trails = render(
        &sandbox,
        "pair.toml --set view.style=trails --set view.trail=50 --set view.size=0.3 --until 1",
    );
    let [old, middle, new] = [90, 120, 138].map(|x| trails.at(x, 53)[0]);
    assert!(old < 15 && middle > 40 && new > middle + 30, "{old} {middle} {new}");
}

#[test]
fn nearer_things_hide_farther_ones_and_light_adds_up() {
    let sandbox = pair();
    for (y, is_front) in [(-0.5, is_red as fn([u8; 3]) -> bool), (0.5, is_green)] {
        sandbox.write(
            "pair.csv",
            format!("x,y,z,vx,vy,vz,r,g,b\n0,{y},0,1,0,0,1,0,0\n0,0,0,1,0,0,0,1,0\n"),
        );
        for style in ["spheres", "darts"] {
            assert!(
                is_front(
                    render(&sandbox, &format!("pair.toml --set view.style={style}")).at(100, 99)
                ),
                "{style}"
            );
        }
    }
    let [r, g, b] = render(&sandbox, "pair.toml").at(100, 100);
    assert!(r > 120 && g > 120 && b < 30);
}

#[test]
fn water_hides_what_is_behind_it_and_is_hidden_by_what_is_before_it() {
    let sandbox = Sandbox::new();
    let blueness = |obstacle_y: f64| {
        let (near, far) = (obstacle_y, obstacle_y + 0.2);
        sandbox.write("tank.toml", format!(
            "[sph]\nspacing = 0.05\nfluid = [{{ box = {{ min = [0, 0.25, 0], max = [1, 0.75, 1] }} }}]
            obstacle = [{{ box = {{ min = [0.3, {near}, 0.3], max = [0.7, {far}, 0.7] }} }}]
            [view]\nazimuth = 0\nelevation = 0"
        ));
        let picture = render(&sandbox, "tank.toml");
        // The balls are 7 pixels apart, and the smoothed surface shows none of them.
        let row: Vec<_> = (70..130).map(|x| picture.at(x, 55)[2]).collect();
        assert!(row.windows(2).all(|pair| pair[0].abs_diff(pair[1]) < 6), "{row:?}");
        let [r, _, b] = picture.at(100, 100);
        i32::from(b) - i32::from(r)
    };
    assert!(blueness(0.0) < 0 && blueness(0.8) > 60);
}

#[test]
fn the_light_depends_neither_on_the_count_nor_on_splatting() {
    let sandbox = Sandbox::new();
    let light = |flags: &str| {
        let picture = render(
            &sandbox,
            &format!(
                "fountain --set view.exposure=0.1 --set view.bloom=0 --set fountain.obstacle=[] {flags}"
            ),
        );
        picture.pixels.iter().map(|pixel| f64::from(pixel[1]).powi(2) - 26.0).sum::<f64>()
    };
    let few = light("-n 20k");
    assert_near(light("-n 200k") / few, 1.0, 0.1);
    assert_near(light("-n 200k --set view.style=splat") / few, 1.0, 0.1);
}

#[test]
fn a_field_has_the_colours_of_its_labelled_bar_and_its_range_can_follow_the_values() {
    let sandbox = Sandbox::new();
    sandbox.write("ramp.toml", "[custom]\nsource = 'ramp.cl'\ngrid = [100, 100]\nimage = 'level'\nbuffers.level.type = 'float'");
    sandbox.write("ramp.cl", "kernel void draw(global float *level) { level[100 * get_global_id(1) + get_global_id(0)] = 5000 + get_global_id(1); }");
    let picture = render(&sandbox, "ramp.toml --set view.legend=false");
    // The ends and the middle of viridis, from the bottom up.
    let viridis = [[68, 1, 84], [33, 145, 140], [253, 231, 37]];
    let is_like = |a: [u8; 3], b: [u8; 3]| (0..3).all(|c| a[c].abs_diff(b[c]) < 9);
    assert!(
        [199, 100, 0].into_iter().zip(viridis).all(|(y, color)| is_like(picture.at(20, y), color))
    );

    let captioned = render(&sandbox, "ramp.toml --stamp --set view.range=[0,1]");
    assert!(
        [32, 110, 187]
            .into_iter()
            .zip(viridis)
            .all(|(x, color)| is_like(captioned.at(x, 168), color))
    );
    let has_words = |rows: std::ops::Range<usize>| {
        rows.into_iter().any(|y| (30..190).any(|x| captioned.at(x, y)[2] > 180))
    };
    assert!(has_words(10..32) && has_words(150..164) && has_words(174..188) && !has_words(40..140));
}

#[test]
fn frames_are_evenly_spaced_in_time_and_the_camera_orbits() {
    let sandbox = pair();
    sandbox.ok("render pair.toml --until 1 --duration 1 --fps 5 --size 200x200 -o f/%02d.png");
    assert_eq!(sandbox.names("f"), ["00.png", "01.png", "02.png", "03.png", "04.png"]);
    for frame in 0..4 {
        let picture = Picture::read(&sandbox.path(&format!("f/0{frame}.png")));
        assert_at(picture.centre(is_red), [53.7 + 92.6 * f64::from(frame) / 4.0, 53.7], 1.0);
    }
    sandbox.ok(
        "render pair.toml --steps 0 --duration 2 --fps 1 --orbit 360 --size 200x200 -o turn.png",
    );
    assert_at(Picture::read(&sandbox.path("turn-000001.png")).centre(is_red), [146.3, 53.7], 1.0);
}

#[test]
fn ffmpeg_makes_videos_of_the_length_asked_for_even_at_an_odd_size() {
    let sandbox = pair();
    // To ffmpeg, this could look like a flag or a protocol. Windows allows no colon in a name.
    let awkward = if cfg!(windows) { "-my-film.mp4" } else { "-my:film.mp4" };
    for (name, size) in [(awkward, "102,62"), ("loop.GIF", "101,61")] {
        sandbox
            .ok(&format!("render pair.toml --duration 0.8 --fps 10 --size 101x61 --output={name}"));
        let mut probe = Command::new("ffprobe");
        probe.args(
            "-v error -count_frames -show_entries stream=width,height,nb_read_frames -of csv=p=0"
                .split(' '),
        );
        assert_eq!(
            outcome(probe.arg(sandbox.path(name))).succeeded().out.trim(),
            format!("{size},8")
        );
    }
}

#[test]
fn what_cannot_be_written_is_reported_before_simulating() {
    let sandbox = pair();
    let endless = "render pair.toml --until 1e9 --run-dir data -o";
    outcome(sandbox.command(&format!("{endless} a.mp4")).env("PATH", ""))
        .failed(1, &["needs ffmpeg", "apt install"]);
    sandbox.motes(&format!("{endless} a.jpg")).failed(2, &[".png, .mp4 or .gif"]);
    sandbox.motes(&format!("{endless} pair.csv/a.png")).failed(1, &["cannot write"]);
    sandbox.motes(&format!("{endless} a.mp4 --fps 1e9")).failed(2, &["a million frames"]);
    assert_eq!(sandbox.names(""), ["pair.csv", "pair.toml", "still.cl"]);
}

#[test]
fn a_ball_that_is_wider_than_the_drivers_largest_point_keeps_its_size() {
    let sandbox = pair();
    let width = |side: usize| {
        let flags = format!("--set view.style=spheres --set view.size=7 --size {side}x{side}");
        sandbox.ok(&format!("render pair.toml {flags} -o out.png"));
        Picture::read(&sandbox.path("out.png")).span(is_red)
    };
    // Mesa's largest point is 255 pixels wide.
    let (small, large) = (width(200), width(1000));
    assert!(large > 300.0, "{large}");
    assert_near(large / small, 5.0, 0.2);
}

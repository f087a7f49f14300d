//! The panel, reloading and stirring, in the real window.

use crate::desktop::{Desktop, is_lit};
use crate::support::{Picture, eventually};

/// Where the panel's widgets are.
const SCENES: [u32; 2] = [70, 25];
const COUNT: [u32; 2] = [200, 25];
const PAUSE: [u32; 2] = [45, 46];
const STEP: [u32; 2] = [112, 46];
const RESTART: [u32; 2] = [180, 46];
const SAVE: [u32; 2] = [250, 46];
const PARAMETERS: [u32; 2] = [60, 67];
const PLOTS: [u32; 2] = [50, 109];

const SCENE: &str = "time.dt = 0.25
[custom]
source = 'tint.cl'
grid = [16, 10]
image = 'picture'
parameters.level = { value = 0.2, min = 0, max = 1 }
buffers.picture = {}";

/// Red is the parameter, and green counts the sub-intervals.
const KERNEL: &str = "kernel void count(global float4 *picture) { picture[16 * get_global_id(1) + get_global_id(0)].y += 0.2f; }
kernel void draw(global float4 *picture, float level) { picture[16 * get_global_id(1) + get_global_id(0)].x = level; }";

fn tinted() -> Desktop {
    let desktop = Desktop::new();
    desktop.sandbox.write("tint.toml", SCENE);
    desktop.sandbox.write("tint.cl", KERNEL);
    desktop
}

#[track_caller]
fn wait_for(desktop: &Desktop, color: [u8; 3]) {
    let is_there =
        || desktop.picture().at(560, 60).into_iter().zip(color).all(|(a, b)| a.abs_diff(b) < 3);
    eventually(&format!("{color:?}"), || is_there().then_some(()));
}

fn is_trouble(pixel: [u8; 3]) -> bool {
    pixel == [110, 16, 20]
}

#[test]
fn the_buttons_and_a_live_slider_act_and_the_result_can_be_saved() {
    let desktop = tinted();
    let (_viewer, window) = desktop.view("view tint.toml --paused");
    wait_for(&desktop, [51, 0, 0]);
    desktop.click(STEP);
    wait_for(&desktop, [51, 51, 0]);

    desktop.click(PARAMETERS);
    desktop.xdotool(
        "mousemove 80 109 sleep 0.3 mousedown 1 sleep 0.3 mousemove 250 109 sleep 0.3 mouseup 1",
    );
    wait_for(&desktop, [255, 51, 0]);
    desktop.click(RESTART);
    wait_for(&desktop, [255, 0, 0]);

    desktop.click(SAVE);
    desktop.told("saved tint-1.toml", 1);
    desktop.sandbox.ok("render tint-1.toml --size 64x40 -o saved.png");
    assert!(Picture::read(&desktop.sandbox.path("saved.png")).at(32, 20)[0] > 252);
    assert_eq!(desktop.sandbox.text("tint.toml"), SCENE);

    desktop.click(PAUSE);
    eventually("it to run", || {
        (!desktop.title_with(&window, "tint").contains("paused")).then_some(())
    });
}

#[test]
fn the_panel_switches_count_and_scene_and_plots_the_diagnostics() {
    let desktop = Desktop::new();
    let (_viewer, window) = desktop.view("view plummer -n 300 --paused");
    desktop.still("the panel", |_| true);
    desktop.click(COUNT);
    desktop.xdotool("type 0.5k");
    desktop.xdotool("sleep 0.3 key Return");
    desktop.title_with(&window, "500 particles");

    desktop.click(PLOTS);
    desktop.click(PAUSE);
    let is_curve =
        |[r, g, b]: [u8; 3]| r.abs_diff(173) < 12 && g.abs_diff(216) < 12 && b.abs_diff(230) < 12;
    eventually("a curve", || {
        (desktop.picture().places(is_curve).filter(|at| at[0] < 290.0).count() > 40).then_some(())
    });

    desktop.click(SCENES);
    desktop.click([60, 52]);
    desktop.title_with(&window, "accretion");
}

#[test]
fn a_saved_kernel_keeps_the_state_and_a_wrong_file_leaves_the_old_one_running() {
    let desktop = tinted();
    let (_viewer, window) = desktop.view("view tint.toml --paused --no-panel");
    wait_for(&desktop, [51, 0, 0]);
    desktop.xdotool("key period");
    wait_for(&desktop, [51, 51, 0]);

    desktop.sandbox.write("tint.cl", KERNEL.replace("= level;", "= levle;"));
    desktop.told("tint.cl:2", 1);
    desktop.still("the error", |p| p.places(is_trouble).count() > 2000);
    desktop.xdotool("key period");
    wait_for(&desktop, [51, 102, 0]);

    desktop.sandbox.write("tint.cl", KERNEL.replace("= level;", "= 4 * level;"));
    wait_for(&desktop, [204, 102, 0]);
    desktop.still("the error to go", |p| p.places(is_trouble).count() == 0);

    desktop.sandbox.write("tint.toml", SCENE.replace("image", "imgae"));
    desktop.told("unknown key", 1);
    desktop.title_with(&window, "t = 0.5");
    // Editors often save by replacing the file.
    desktop.sandbox.write("new.toml", SCENE.replace("0.2,", "0.1,"));
    std::fs::rename(desktop.sandbox.path("new.toml"), desktop.sandbox.path("tint.toml")).unwrap();
    wait_for(&desktop, [102, 0, 0]);
}

#[test]
fn a_saved_data_file_replaces_its_buffer_and_keeps_the_rest_of_the_state() {
    let desktop = tinted();
    let scene = format!("{SCENE}\nbuffers.red = {{ type = 'float', size = 1, file = 'red.csv' }}");
    desktop.sandbox.write("tint.toml", scene);
    desktop.sandbox.write(
        "tint.cl",
        KERNEL.replace("float level", "global const float *red").replace("= level", "= *red"),
    );
    desktop.sandbox.write("red.csv", "red\n0.2\n");
    let _viewer = desktop.view("view tint.toml --paused --no-panel");
    wait_for(&desktop, [51, 0, 0]);
    desktop.xdotool("key period");
    wait_for(&desktop, [51, 51, 0]);

    desktop.sandbox.write("red.csv", "red\n0.8\n");
    wait_for(&desktop, [204, 51, 0]);
}

#[test]
fn a_blow_up_pauses_with_its_reason_and_a_restart_clears_it() {
    let desktop = Desktop::new();
    let (_viewer, window) = desktop.view("view dam-break -n 500 --dt 0.05 --no-panel");
    desktop.told("blew up", 1);
    desktop.title_with(&window, "paused");
    desktop.still("the reason", |p| p.places(is_trouble).count() > 2000);
    desktop.xdotool("key r");
    desktop.still("it to go", |p| p.places(is_trouble).count() == 0);
}

#[test]
fn a_drag_with_ctrl_carries_particles_along_and_leaves_the_camera() {
    let desktop = Desktop::new();
    desktop.sandbox.write(
        "dust.toml",
        "[custom]\nsource = 'dust.cl'\ncount = 50\nbounds = { min = [-1, 0, -1], max = [1, 0, 1] }",
    );
    desktop.sandbox.write(
        "dust.cl",
        "kernel void move(global float4 *position, global float4 *velocity, float dt) {
        position[get_global_id(0)] += dt * velocity[get_global_id(0)];
        velocity[get_global_id(0)] *= 0.8f;
    }",
    );
    let _viewer = desktop.view("view dust.toml --no-panel");
    desktop.still("the dust", |p| (p.centre(is_lit)[0] - 320.0).abs() < 2.0);
    desktop.xdotool("mousemove 340 180 keydown ctrl mousedown 3");
    let is_drawn = || {
        desktop
            .picture()
            .centre(is_lit)
            .into_iter()
            .zip([340.0, 180.0])
            .all(|(a, b)| (a - b).abs() < 3.0)
    };
    eventually("the dust to come to the mouse", || is_drawn().then_some(()));
    desktop.xdotool("mouseup 3");
    eventually("the dust to be swept to the left", || {
        let [x, y] = desktop.picture().centre(is_lit);
        desktop.xdotool(&format!(
            "mousemove {:.0} {y:.0} mousedown 1 sleep 0.1 mousemove_relative -- -12 0 sleep 0.1 mouseup 1 sleep 0.1",
            x + 2.0
        ));
        (x < 320.0).then_some(())
    });
}

#[test]
fn a_bare_kernel_keeps_its_state_and_a_fix_after_a_blow_up_is_taken() {
    let desktop = Desktop::new();
    let save = |step: &str| {
        desktop.sandbox.write(
            "k.cl",
            format!("kernel void k(global float4 *position) {{ position[0].x += {step}; }}"),
        )
    };
    save("1");
    let (_viewer, window) = desktop.view("view k.cl -n 1 --dt 1 --paused --no-panel");
    desktop.xdotool("key period");
    desktop.title_with(&window, "t = 1 ");
    save("NAN");
    desktop.told("reloaded", 1);
    desktop.xdotool("key period");
    desktop.told("blew up by time 2", 1);
    save("2.0f");
    desktop.told("reloaded", 2);
    desktop.xdotool("key period sleep 0.3 key period");
    desktop.title_with(&window, "t = 2 ");
}

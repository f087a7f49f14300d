//! Users' own kernels: binding, launching, files and errors.

use motes::{Scene, Simulation};

use crate::support::{Sandbox, assert_near, measure, start};

fn with(keys: &str, kernels: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", format!("[custom]\nsource = 'k.cl'\n{keys}"));
    sandbox.write("k.cl", kernels);
    sandbox
}

fn open(sandbox: &Sandbox) -> Simulation {
    start(&Scene::load(sandbox.path("s.toml")).unwrap())
}

fn values(simulation: &Simulation, name: &str) -> Vec<f64> {
    simulation.arrays().unwrap().into_iter().find(|(known, _)| known == name).expect(name).1.values
}

#[test]
fn a_bare_kernel_file_runs_its_kernels_in_order_at_exactly_its_count_however_it_was_saved() {
    let text = "// Größe: kernel void apple(void) {\nfloat dot3(float GROUP) { return 2 * GROUP; }
        __kernel void init(__global float4 *position) { position[get_global_id(0)].y = get_global_size(0); }
        __kernel void zebra(__global float4 *position, const float dt) { position[get_global_id(0)].x += dt; }
        __kernel void apple(__global float4 *position) { position[get_global_id(0)].x = dot3(position[get_global_id(0)].x); }";
    let utf16: Vec<_> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1: Vec<_> = text.chars().map(|c| c as u8).collect();
    for bytes in [format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(), utf16, latin1] {
        let sandbox = Sandbox::new();
        sandbox.write("mine.CL", bytes);
        sandbox.ok("run mine.CL -n 131 --dt 1 --steps 2 -o out");
        assert_eq!(sandbox.table("out/final.csv").positions(), [[6.0, 131.0, 0.0]; 131]);
    }
}

#[test]
fn arguments_bind_to_parameters_and_built_ins_in_the_types_that_they_declare() {
    let sandbox = with(
        "count = 7\ngrid = [4, 3, 2]\nbuffers.out = { type = 'double', size = 9 }
        parameters = { gain = { value = 2, min = 0 }, pull = [1, 2, 3], turns = -4 }
        pass = [{ kernel = 'k', size = 1, bind = { h = 'dt', fixed = 0.25 } }]",
        "kernel void k(global double *out, float gain, float3 pull, int turns, float h, double time, ulong interval,
                       unsigned int count, int depth, float fixed) {
            double all[9] = {gain, pull.z, turns, h, time, interval, count, depth, fixed};
            for (int n = 0; n < 9; n++) out[n] = all[n];
        }",
    );
    let changes = motes::Overrides::default()
        .set("custom.parameters.gain", ".5")
        .set("custom.parameters.pull.2", 9)
        .set("time.dt", 0.5);
    let mut simulation = start(&Scene::load_with(sandbox.path("s.toml"), &changes).unwrap());
    simulation.run_until(1.25).unwrap();
    assert_eq!(values(&simulation, "out"), [0.5, 9.0, -4.0, 0.25, 1.0, 2.0, 7.0, 2.0, 0.25]);
    sandbox
        .motes("check s.toml --set custom.parameters.gian=1")
        .failed(2, &["Did you mean `gain`"]);
}

#[test]
fn a_pass_gets_its_work_groups_and_local_memory_and_double_buffers_swap() {
    let sandbox = with(
        "grid = [8, 1]\nsums = ['a']\nbuffers.a = { type = 'float', double = true }
        pass = [{ kernel = 'start' }, { kernel = 'mirror', group = 4, local = { tile = 4 } }]",
        "kernel void start(global float *a) { a[get_global_id(0)] = get_global_id(0); }
        kernel void mirror(global const float *a, global float *a_next, local float *tile) {
            tile[get_local_id(0)] = a[get_global_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            if (get_global_id(0) < 7) a_next[get_global_id(0)] = tile[3 - get_local_id(0)];
        }",
    );
    let mut simulation = open(&sandbox);
    simulation.step(1).unwrap();
    assert_eq!(values(&simulation, "a"), [3.0, 2.0, 1.0, 0.0, 7.0, 6.0, 5.0, 7.0]);
    assert_eq!(measure(&simulation, "a"), 31.0);
    sandbox.motes("check s.toml --set custom.grid=[9,1]").failed(2, &["never padded", "group = 4"]);
    sandbox.motes("check s.toml --set custom.pass.1.local.tile=1e8").failed(2, &["local memory"]);
}

#[test]
fn a_constant_buffer_is_held_to_the_devices_limit() {
    let sandbox = with("buffers.a = { type = 'float' }", "kernel void k(constant float *a) {}");
    // Every device allows 64 KiB.
    sandbox.ok("check s.toml -n 16384");
    sandbox.motes("check s.toml -n 50M").failed(2, &["`constant`", "`global const`"]);
}

#[test]
fn a_wrong_name_or_type_says_what_is_on_offer() {
    let cases: [(&str, &str, &[&str]); 10] = [
        (
            "",
            "global float4 *positoin",
            &[
                "`positoin`",
                "Did you mean `position`",
                "velocity, color",
                "parameters: mass_of",
                "dt, time",
            ],
        ),
        ("", "global float *position", &["holds float4", "global float4 *"]),
        ("", "global float4 *position, int dt", &["`dt` needs a float"]),
        ("", "global float4 *position, int mass_of", &["int cannot hold 1.5"]),
        ("", "global float4 *position, float2 mass_of", &["float2", "1 number"]),
        ("", "global float4 *position, global float *mass_of", &["no buffer"]),
        ("pass = [{ kernel = 'kk' }]", "global float4 *position", &["no kernel `kk`", "s.toml:5"]),
        ("buffers.a.type = 'flaot'", "global float4 *position", &["no type \"flaot\"", "uint"]),
        ("buffers.time.type = 'float'", "global float4 *position", &["taken"]),
        ("image = 'position'", "global float4 *position", &["an image is a grid"]),
    ];
    for (keys, arguments, words) in cases {
        with(
            &format!("count = 3\nparameters.mass_of = 1.5\n{keys}"),
            &format!("kernel void k({arguments}) {{}}"),
        )
        .motes("check s.toml")
        .failed(2, words);
    }
}

#[test]
fn a_compile_error_names_its_file_and_line_and_a_nan_is_a_blow_up() {
    let sandbox = with(
        "count = 3",
        "#include \"motes/noise.cl\"\n#include \"lib/part.h\"\nkernel void k(global float4 *position) { *position = half_of(1); }",
    );
    sandbox.motes("check s.toml").failed(2, &["k.cl:2", "cannot find lib/part.h"]);
    sandbox.write("lib/part.h", "\n\nfloat half_of(float x) { return x / tow; }");
    sandbox.motes("check s.toml").failed(2, &["lib/part.h:3", "tow"]);
    sandbox.write("lib/part.h", "float half_of(float x) { return sqrt(-x); }");
    sandbox.motes("run s.toml --steps 1").failed(1, &["blew up"]);

    sandbox.ok("new copy/c.toml --from s.toml");
    sandbox.write("copy/lib/part.h", "float half_of(float x) { return x / 2; }");
    sandbox.ok("run copy/c.toml --steps 1 -o out");
    std::fs::remove_dir_all(sandbox.path("copy")).unwrap();
    sandbox.ok("resume out --steps 1");
}

#[test]
fn a_file_without_a_kernel_is_told_what_to_write() {
    with("", "// nothing").motes("check k.cl").failed(2, &["k.cl has no kernel", "kernel void"]);
}

#[test]
fn includes_are_found_in_a_file_whose_lines_end_in_carriage_returns() {
    let sandbox = with("count = 1", "// Old Mac OS\r#include \"part.h\"\r");
    sandbox.write("part.h", "// One\r\n// Two\r#include \"absent.h\"\r");
    sandbox.motes("check s.toml").failed(2, &["part.h:3", "cannot find absent.h"]);
}

const IDLE: &str = "kernel void k(global float *a) {}";

#[test]
fn a_buffer_starts_from_a_table_as_people_save_it() {
    let tables = [
        "a\n1.5\n2\n",
        "\u{feff}name;A [m]\r\n\"x;y\";1,5\r\nz;2\r\n;\r\n",
        "# made by hand\n# b a\n0 1.5\n0  2",
        "1.5\n2",
        "a\n1,5\n2\n",
        "a,note\n1.5,\n2,late # and a remark\n",
        "1.5 # first\n2 # second\n",
        "My first run\nb,a\n-,m\n7,1.5\n8,2",
    ];
    for table in tables {
        let sandbox = with("buffers.a = { type = 'float', file = 'a.csv' }", IDLE);
        sandbox.write("a.csv", table);
        assert_eq!(open(&sandbox).particles().unwrap().column("a").unwrap(), [1.5, 2.0], "{table}");
    }
    let sandbox = with("grid = [3, 2]\nbuffers.a = { type = 'float', file = 'a.csv' }", IDLE);
    sandbox.write("a.csv", "1,2,3\n4,5,6\n");
    assert_eq!(values(&open(&sandbox), "a"), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    sandbox.motes("check s.toml -n 100").failed(2, &["nothing to scale"]);
    sandbox.motes("check s.toml --set custom.grid=[2,3]").failed(2, &["[2, 3]", "needs [3, 2]"]);
    sandbox.write("a.csv", "name,a\nfirst,1\nTotal,1\n");
    sandbox.motes("check s.toml").failed(2, &["line 3", "`Total`"]);
    sandbox.write("a.csv", "a\nNA\n1\n");
    sandbox.motes("check s.toml").failed(2, &["line 2", "`NA`"]);
    sandbox.write("a.csv", "1,2,3\n4,oops,6\n");
    sandbox.motes("check s.toml").failed(2, &["line 2, column 2", "oops"]);
}

#[test]
fn components_are_found_by_name_and_never_guessed() {
    let sandbox =
        with("buffers.position.file = 'a.csv'", "kernel void k(global float4 *position) {}");
    sandbox.write("a.csv", "id,z,x\n7,2,1\n");
    assert_eq!(open(&sandbox).particles().unwrap().position, [[1.0, 0.0, 2.0]]);
    sandbox
        .motes("check s.toml --set custom.buffers.velocity.file=a.csv")
        .failed(2, &["vx, vy, vz", "`columns`"]);
}

#[test]
fn a_png_fills_a_grid_the_right_way_up_at_any_size() {
    let sandbox = with("buffers.a = { type = 'float', file = 'mask.png' }", IDLE);
    let mut encoder =
        png::Encoder::new(std::fs::File::create(sandbox.path("mask.png")).unwrap(), 2, 2);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.write_header().unwrap().write_image_data(&[255, 0, 0, 51]).unwrap();
    assert_eq!(values(&open(&sandbox), "a"), [0.0, 0.2f32.into(), 1.0, 0.0]);
    let finer = start(&Scene::load(sandbox.path("s.toml")).unwrap().with_count(16).unwrap());
    assert_eq!(values(&finer, "a")[8..], [1.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0]);
}

#[test]
fn the_librarys_random_numbers_and_noise_have_their_moments() {
    let sandbox = with(
        "count = 100000\nsums = ['first', 'second']\nbuffers = { first = {}, second = {} }",
        "#if 0\n#include \"motes/random.cl\"\n#endif\n#include \"motes/random.cl\"\n#include <motes/noise.cl>
        kernel void draw(global float4 *first, global float4 *second, uint seed, int count) {
            int i = get_global_id(0);
            float4 u = uniform4(seed, i, 0);
            float4 all = (float4)(u.w, normal4(seed, i, 0).z, gradient_noise(99 * u.xyz, seed), gradient_noise(floor(99 * u.xyz), seed));
            first[i] = all / count, second[i] = all * all / count;
        }",
    );
    let simulation = open(&sandbox);
    for (name, expected) in [
        ("first_x", 0.5),
        ("second_x", 1.0 / 3.0),
        ("first_y", 0.0),
        ("second_y", 1.0),
        ("first_z", 0.0),
        ("second_w", 0.0),
    ] {
        assert_near(measure(&simulation, name), expected, 0.015);
    }
    assert!((0.03..0.2).contains(&measure(&simulation, "second_z")));
}

#[test]
fn an_example_can_be_copied_out_to_edit() {
    let sandbox = Sandbox::new();
    sandbox.ok("new mine.toml --from lorenz");
    sandbox.write("lorenz.cl", sandbox.text("lorenz.cl").replace("p + dt * v", "7"));
    sandbox.ok("run mine.toml -n 2 --steps 1 -o out");
    assert_eq!(sandbox.table("out/final.csv").positions(), [[7.0; 3]; 2]);
}

#[test]
fn a_size_that_hangs_on_the_order_of_arguments_or_that_a_count_would_break_is_pointed_out() {
    let sandbox = Sandbox::new();
    sandbox.write("k.toml", "[custom]\nsource = 'k.cl'\ncount = 64\nbuffers.table = { size = 4 }");
    for (arguments, is_doubtful) in [
        ("global float4 *position, global const float4 *table", false),
        ("global const float4 *table, global float4 *position", true),
        ("global float4 *table, global float4 *position", true),
    ] {
        sandbox.write(
            "k.cl",
            format!("kernel void k({arguments}) {{ position[get_global_id(0)] = table[0]; }}"),
        );
        for command in ["check k.toml", "run k.toml --steps 1"] {
            assert_eq!(sandbox.ok(command).err.contains("size = \"position\""), is_doubtful);
        }
    }
    sandbox
        .motes("check k.toml --set custom.buffers.table.size=64 -n 9")
        .failed(2, &["size = \"particles\""]);
}

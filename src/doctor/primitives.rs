//! The device primitives against brute force.

use bytemuck::Pod;

use super::harness::{TestBench, WorstError, require};
use crate::Result;
use crate::compute::{Layout, Program, Tuning, Value, Work};
use crate::geometry::{Cuboid, Domain, Float4, Vec3, float4, xyz};
use crate::primitives::random::{self, Draws};
use crate::primitives::{Cells, Clusters, Grid, ParticleStore, Reduce, Search, Sort};

/// Nothing, one, either side of a work-group, and enough for many work-groups with a ragged end.
fn sizes(bench: &TestBench) -> &'static [usize] {
    let sizes = &[0, 1, 255, 257, 1000, 4099, 600_001];
    if bench.quick { &sizes[..6] } else { sizes }
}

fn words(count: usize) -> impl Iterator<Item = u32> {
    (0..count as u32).map(|k| random::bits([k, 0, 0, 0], 11)[0])
}

fn probes() -> Program {
    Program::new("doctor/primitives.cl")
}

pub fn random(TestBench { on, .. }: &TestBench) -> Result<String> {
    let seed = 0x0123_4567_89ab_cdef;
    for count in [0, 1, 255, 257, 1000] {
        let (bits, uniform) = on.allocate(|layout| {
            (layout.scratch::<[u32; 4]>("bits", count), layout.scratch::<Float4>("uniform", count))
        })?;
        let (key, length) = (Value(random::key(seed)), Value(count as u32));
        on.launch(
            &probes(),
            "probe_random",
            Work::Items(count),
            &[&key, &length, &bits, &uniform],
        )?;
        for (i, (bits, uniform)) in
            (0u32..).zip(on.read(&bits)?.into_iter().zip(on.read(&uniform)?))
        {
            let counter = [i, !i, 7 * i, 3];
            let same = bits == random::bits(counter, seed)
                && uniform.map(f64::from) == random::uniform(counter, seed);
            require(same, || format!("draw {i} differs from Philox's"))?;
        }
    }
    Ok("exact".into())
}

pub fn sort(bench: &TestBench) -> Result<String> {
    // Full keys, keys that repeat often, and keys that are all equal.
    for (mask, set) in [(u32::MAX, 0), (0x103, 0), (0, 0x2a)] {
        for &count in sizes(bench) {
            require_sorted(
                bench,
                words(count).map(|word| word & mask | set).collect(),
                mask | set,
            )?;
        }
    }
    let wide = words(1000).map(|word| u64::from(word & 0xf00f_0003) << 32 | u64::from(word));
    require_sorted(bench, wide.collect(), u64::MAX)?;
    Ok("exact and stable".into())
}

fn require_sorted<K: Pod + Ord + Into<u64>>(
    TestBench { on, .. }: &TestBench,
    keys: Vec<K>,
    largest: K,
) -> Result<()> {
    let count = keys.len();
    let sort = on.allocate(|layout| Sort::declare(layout, on.tuning, count))?;
    on.write(&sort.keys, &keys)?;
    sort.run(on, largest)?;
    let mut expected: Vec<_> = keys.into_iter().zip(0u32..).collect();
    expected.sort_by_key(|&(key, _)| key);
    let sorted = on.read(&sort.keys)?.into_iter().zip(on.read(&sort.order)?);
    require(sorted.eq(expected), || {
        format!("wrong or unstable for {count} keys up to {:#x}", largest.into())
    })
}

pub fn reduce(bench: &TestBench) -> Result<String> {
    let (on, mut worst) = (&bench.on, WorstError::default());
    for &count in sizes(bench) {
        // All negative, and of many sizes: a plain single-precision sum would be off by 1e-7 or more.
        let values: Vec<_> = words(count).map(|word| -(word as f32 / 4e9).powi(8) - 1e-6).collect();
        let reduce = on.allocate(|layout| Reduce::declare(layout, on.tuning, count, 1, 1))?;
        let (buffer, length) = (on.upload("values", &values)?, Value(count as u32));
        on.launch(&probes(), "probe_reduce", reduce.work(), &[&buffer, &length, &reduce.partials])?;
        let [sum, most] = reduce.read(on)?;
        let values = values.into_iter().map(f64::from);
        require(most == values.clone().fold(f64::NEG_INFINITY, f64::max), || {
            format!("wrong maximum of {count}")
        })?;
        let expected: f64 = values.sum();
        worst.check(
            &format!("the sum of {count}"),
            1e-11,
            [(sum - expected).abs() / expected.abs().max(1e-30)],
        )?;
    }
    worst.report()
}

pub fn grid(bench: &TestBench) -> Result<String> {
    let domain = Cuboid { min: [-2.0, 1.0, 0.0], max: [2.0, 4.0, 2.0] };
    let search = |bounds, periodic| Search {
        domain: Domain { bounds, periodic },
        radius: 0.37,
        cuts: [8, 1, 1],
    };
    let (plain, periodic) = (search(domain, [false; 3]), search(domain, [true; 3]));
    let even: fn(Vec3, usize) -> Vec3 = |at, _| at;
    let many = if bench.quick { 130 } else { 1500 };
    let mut cases = vec![
        ("a periodic box", periodic, even, many),
        (
            "fine rows",
            Search { cuts: [4, 2, 2], ..search(domain, [true, false, true]) },
            even,
            many,
        ),
        ("a wide periodic box", Search { radius: 0.3, ..periodic }, even, many),
        ("a box under three cells wide", Search { radius: 1.3, ..periodic }, even, many),
        ("a radius beyond the box", Search { radius: 9.0, ..periodic }, even, 60),
        (
            "a flat box",
            search(domain.seen_in(2), [true; 3]),
            |at, _| Vec3::new(at.x, 0.0, at.z),
            many,
        ),
        ("everyone at one point", plain, |_, _| Vec3::new(0.5, 2.0, 1.0), many),
        ("everyone outside the box", plain, |at, _| at - Vec3::new(37.0, -5.0, 1.0), many),
        ("far strays", plain, |at, k| if k % 9 < 2 { at.map(f64::round) * 1e9 } else { at }, many),
    ];
    cases.extend([0, 1, 255, 257, 1000].map(|count| ("an open box", plain, even, count)));
    for (name, search, place, count) in cases {
        let points = (0..count).map(|k| {
            let mut draws = Draws::new(5, 0, k);
            // In 1/256ths, so that single precision finds the same distances as double.
            let at = domain.size().map(|side| (draws.uniform() * side * 256.0).floor() / 256.0);
            float4(place(domain.low() + at, k), 0.0)
        });
        let points: Vec<_> = points.collect();
        for declare in [Grid::declare, Grid::declare_with_radix_sort] {
            require(grid_is_exact(bench, declare, search, &points)?, || {
                format!("wrong neighbours for {count} in {name}")
            })?;
        }
    }
    Ok("exact".into())
}

fn grid_is_exact(
    TestBench { on, .. }: &TestBench,
    declare: fn(&mut Layout, Tuning, Cells, usize) -> Grid,
    search: Search,
    points: &[Float4],
) -> Result<bool> {
    let count = points.len();
    let position = on.upload("position", points)?;
    let (grid, found) = on.allocate(|layout| {
        (
            declare(layout, on.tuning, Cells::new(search, count), count),
            layout.scratch::<[u32; 2]>("found", count),
        )
    })?;
    let store = on.allocate(|layout| ParticleStore::declare(layout, on.tuning, count))?;
    store.fill_up(on)?;
    grid.build(on, &position, &store.population)?;
    let (length, radius2) = (Value(count as u32), Value(search.radius.powi(2) as f32));
    on.launch(
        &probes(),
        "probe_grid",
        Work::Items(count),
        &[&grid.cells, &grid.starts, grid.order(), &position, &length, &radius2, &found],
    )?;
    let size = search.domain.bounds.size();
    let neighbours = points.iter().map(|&me| {
        let is_near = |other: Float4| {
            let d = (xyz(other) - xyz(me)).abs();
            let nearest = |axis: usize| {
                if search.domain.periodic[axis] {
                    d[axis].min(size[axis] - d[axis])
                } else {
                    d[axis]
                }
            };
            Vec3::from_fn(|axis, _| nearest(axis)).norm() < search.radius
        };
        let near = (0u32..).zip(points).filter(|&(_, &other)| is_near(other));
        near.map(|(j, _)| j).collect::<Vec<_>>()
    });
    let neighbours: Vec<_> = neighbours.collect();
    let squares = |near: &Vec<u32>| near.iter().fold(0u32, |sum, j| sum.wrapping_add(j * j));
    let expected = neighbours.iter().map(|near| [near.len() as u32, squares(near)]);
    let mut is_exact = on.read(&found)?.into_iter().eq(expected);

    // The sums of indices are small enough for single precision to be exact.
    let order = on.read(grid.order())?;
    let sorted = order.iter().map(|&i| float4(xyz(points[i as usize]), i as f32));
    let sorted = on.upload("sorted", &sorted.collect::<Vec<_>>())?;
    let clusters = Clusters::new(on.tuning, grid.cells.0, f64::INFINITY);
    for clusters in [clusters, clusters.singly()] {
        on.launch(
            &clusters.program("doctor/clusters.cl"),
            "probe_clusters",
            clusters.work(count),
            &[&grid.cells, &grid.starts, &sorted, &length, &radius2, &found],
        )?;
        let expected = order.iter().map(|&i| &neighbours[i as usize]);
        let expected = expected.map(|near| [near.len() as f32, near.iter().sum::<u32>() as f32]);
        is_exact &= on.read(&found.cast::<[f32; 2]>())?.into_iter().eq(expected);
    }
    Ok(is_exact)
}

//! Random changes to a file, of the kinds that get past a parser's first checks.

use proptest::prelude::Rng;
use proptest::test_runner::TestRng;

/// What may stand in place of a number in a text.
const NUMBERS: &str = "0 -1 1 2 3 0.5 -0.0 1e-9 1e9 1e-320 1e308 -1e308 1e999 nan inf -inf 255 256 65536 \
    2147483648 4294967296 9223372036854775807 18446744073709551616 1,5 1.2.3";
const MARKS: &[u8] = b" \t\r\n\0,;\"'#=<>/\\[]{}().-+e\xef\xff";

fn below(random: &mut TestRng, limit: usize) -> usize {
    random.next_u32() as usize % limit.max(1)
}

fn one_of<'a, T>(random: &mut TestRng, choices: &'a [T]) -> &'a T {
    &choices[below(random, choices.len())]
}

/// Numbers at the edges of the types that binary files hold, in either byte order.
fn extreme_word(random: &mut TestRng) -> Vec<u8> {
    let whole = *one_of(random, &[0, 1, 7, 1 << 20, 1 << 31, (1 << 32) - 1, 1 << 62, u64::MAX]);
    let real = *one_of(random, &[-1.0, 1e-300, 1e38, 1e300, f64::INFINITY, f64::NAN]);
    let mut word = match below(random, 4) {
        0 => whole.to_le_bytes().to_vec(),
        1 => (whole as u32).to_le_bytes().into(),
        2 => real.to_le_bytes().into(),
        _ => (real as f32).to_le_bytes().into(),
    };
    if below(random, 2) == 0 {
        word.reverse();
    }
    word
}

/// The first run of bytes from `at` on that are all `wanted`.
fn next_run(bytes: &[u8], at: usize, wanted: impl Fn(&u8) -> bool) -> std::ops::Range<usize> {
    let start = at + bytes[at..].iter().take_while(|byte| !wanted(byte)).count();
    start..start + bytes[start..].iter().take_while(|byte| wanted(byte)).count()
}

/// One of the `samples` with a few changes, some of which take parts of the others.
pub fn mutated(samples: &[Vec<u8>], random: &mut TestRng) -> Vec<u8> {
    let mut bytes = one_of(random, samples).clone();
    for _ in 0..*one_of(random, &[1, 1, 1, 2, 3, 6]) {
        let (at, other) = (below(random, bytes.len()), one_of(random, samples));
        let (span, from) =
            (at..bytes.len().min(at + below(random, 24)), below(random, other.len()));
        let (range, new) = match below(random, 12) {
            0 => (at..bytes.len(), Vec::new()),
            1 => (span, Vec::new()),
            2 => (at..bytes.len().min(at + 1), vec![random.next_u32() as u8]),
            3 => (at..at, vec![*one_of(random, MARKS)]),
            4 => (at..at, bytes[span].repeat(*one_of(random, &[1, 2, 300]))),
            5 | 6 => {
                let (word, at) = (extreme_word(random), at / 4 * 4);
                (at..bytes.len().min(at + word.len()), word)
            }
            7 => {
                let line = other.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>();
                let start = next_run(&bytes, at, |&byte| byte == b'\n').end;
                (start..start, one_of(random, &line).to_vec())
            }
            8 => {
                let word = next_run(other, from, u8::is_ascii_alphabetic);
                (next_run(&bytes, at, u8::is_ascii_alphabetic), other[word].into())
            }
            _ => {
                let number = *one_of(random, &NUMBERS.split_whitespace().collect::<Vec<_>>());
                (next_run(&bytes, at, |byte| b"0123456789.".contains(byte)), number.into())
            }
        };
        bytes.splice(range, new);
    }
    bytes
}

//! Symmetry operations, and the positions that they make of one site.

use chematic_mol::space_group::SymmetryOperation;

use super::block::number;

/// In fractions of the cell's edges.
pub type Position = [f64; 3];

/// Translations are held in these parts of an edge, so that 0.3333 and 1/3 are the same.
const PARTS: f64 = 5040.0;
/// Closer than this, two positions differ by no more than arithmetic's own error.
const EXACT: f64 = 1e-7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Operation {
    rotation: [[i8; 3]; 3],
    translation: [i16; 3],
}

impl From<SymmetryOperation> for Operation {
    fn from(operation: SymmetryOperation) -> Self {
        Self { rotation: operation.rotation, translation: operation.translation().map(in_parts) }
    }
}

fn in_parts(shift: f64) -> i16 {
    if shift == 0.0 {
        return 0;
    }
    let twelfths = nearest(shift * 12.0);
    let shift = if (shift * 12.0 - twelfths).abs() < 0.05 { twelfths / 12.0 } else { shift };
    (nearest(shift * PARTS) as i64).rem_euclid(PARTS as i64) as i16
}

impl Operation {
    pub const IDENTITY: Self =
        Self { rotation: [[1, 0, 0], [0, 1, 0], [0, 0, 1]], translation: [0; 3] };

    /// Reads `-y, x-y, 1/2+Z`. A fourth part, which reverses time, moves no atom.
    pub fn parse(text: &str) -> Option<Self> {
        let mut operation = Self { rotation: [[0; 3]; 3], translation: [0; 3] };
        let mut parts = text.as_bytes().split(|&byte| byte == b',');
        for (row, translation) in operation.rotation.iter_mut().zip(&mut operation.translation) {
            let (mut rest, mut shift, mut sign) = (parts.next()?, 0.0, 1.0);
            while let [first, after @ ..] = rest {
                let digits = rest.iter().take_while(|byte| matches!(byte, b'.'..=b'9')).count();
                let (amount, term) = match (first, &rest[..digits]) {
                    (b' ' | b'\t' | b'+' | b'-', _) => {
                        (sign, rest) = (if *first == b'-' { -sign } else { sign }, after);
                        continue;
                    }
                    (_, []) => (sign, rest),
                    (_, &[above @ b'0'..=b'9', b'/', below @ b'1'..=b'9']) => {
                        (sign * f64::from(above - b'0') / f64::from(below - b'0'), &rest[3..])
                    }
                    (_, written) => {
                        (sign * number(str::from_utf8(written).ok()?)?, &rest[digits..])
                    }
                };
                rest = match term.strip_prefix(b"*").unwrap_or(term) {
                    [axis @ (b'x'..=b'z' | b'X'..=b'Z'), after @ ..] => {
                        let whole = Some(amount as i8).filter(|&n| f64::from(n) == amount)?;
                        row[usize::from(axis.to_ascii_lowercase() - b'x')] = whole;
                        after
                    }
                    _ if digits == 0 => return None,
                    _ => {
                        shift += amount;
                        term
                    }
                };
                sign = 1.0;
            }
            *translation = in_parts(shift);
            row.iter().find(|&&entry| entry != 0)?;
        }
        Some(operation)
    }

    /// This operation, then the translation of `centring`.
    pub fn shifted(mut self, centring: &Self) -> Self {
        for (own, more) in self.translation.iter_mut().zip(centring.translation) {
            *own = (*own + more) % PARTS as i16;
        }
        self
    }

    #[inline]
    pub fn apply(&self, [x, y, z]: Position) -> Position {
        std::array::from_fn(|axis| {
            let [a, b, c] = self.rotation[axis].map(f64::from);
            a * x + b * y + c * z + f64::from(self.translation[axis]) * (1.0 / PARTS)
        })
    }
}

/// `f64::round` is a library call on baseline x86-64.
#[inline]
pub fn nearest(value: f64) -> f64 {
    const SHIFT: f64 = (3u64 << 51) as f64;
    value + SHIFT - SHIFT
}

/// The shortest step from one position to a copy of the other.
#[inline]
pub fn step(from: Position, to: Position) -> Position {
    std::array::from_fn(|axis| to[axis] - from[axis] - nearest(to[axis] - from[axis]))
}

#[inline]
pub fn is_within(step: Position, tolerance: Position) -> bool {
    (0..3).fold(true, |within, axis| within & (step[axis].abs() <= tolerance[axis]))
}

/// How many distinct positions `operations` make of one, if those within `tolerance` are the same.
pub fn multiplicity(operations: &[Operation], mut site: Position, tolerance: Position) -> usize {
    let mut fixing = 1;
    // A rounded site is moved to the middle of its near images, where it meets the rest of them.
    for _ in 0..4 {
        let steps = operations.iter().map(|operation| step(site, operation.apply(site)));
        let near = steps.filter(|&step| is_within(step, tolerance));
        let sum;
        (fixing, sum) = near.fold((0, [0.0; 3]), |(count, sum): (usize, Position), step| {
            (count + 1, std::array::from_fn(|axis| sum[axis] + step[axis]))
        });
        if is_within(sum, [EXACT; 3]) {
            break;
        }
        site = std::array::from_fn(|axis| site[axis] + sum[axis] / fixing as f64);
    }
    if fixing > 0 && operations.len().is_multiple_of(fixing) {
        return operations.len() / fixing;
    }
    // The operations are no whole group, so the images have to be counted.
    let rounded = |at: f64| (nearest(at * 240.0) as i64).rem_euclid(240);
    let mut images: Vec<_> = operations.iter().map(|op| op.apply(site).map(rounded)).collect();
    images.sort_unstable();
    images.dedup();
    images.len()
}

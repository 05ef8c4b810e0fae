//! BITOP's operators, each built from four steps that fold one source into the result.
//!
//! A step is the exclusive or of some of the terms `a`, `b` and `a & b`, so one branch-free loop,
//! given a mask for each term, does all four. The result is made a strip at a time, which stays
//! in the cache while every source passes over it.

use super::block;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    And,
    Or,
    Xor,
    /// The inverse of the only source.
    Not,
    /// Bits of the first source that no other has.
    Diff,
    /// Bits of the other sources that the first lacks.
    Diff1,
    /// Bits of the first source that some other has.
    AndOr,
    /// Bits that exactly one source has.
    One,
}

type Step = [u8; 3];
const AND: Step = [0, 0, 0xff];
const OR: Step = [0xff, 0xff, 0xff];
const XOR: Step = [0xff, 0xff, 0];
const AND_NOT: Step = [0xff, 0, 0xff];

const STRIP: usize = 4096;

/// Combines the sources, the shorter ones padded with zeros, into a string as long as the longest.
pub fn combine(operator: Operator, sources: &[&[u8]]) -> Vec<u8> {
    let mut result = vec![0; sources.iter().map(|source| source.len()).max().unwrap_or(0)];
    let mut parts = sources.to_vec();
    for (index, strip) in result.chunks_mut(STRIP).enumerate() {
        for (part, source) in parts.iter_mut().zip(sources) {
            let rest = source.get(index * STRIP..).unwrap_or_default();
            *part = &rest[..rest.len().min(STRIP)];
        }
        combine_strip(operator, strip, &parts);
    }
    result
}

fn combine_strip(operator: Operator, strip: &mut [u8], parts: &[&[u8]]) {
    let (first, others) = parts.split_at(1);
    let passes = match operator {
        Operator::And => [(OR, first), (AND, others)],
        Operator::Or => [(OR, first), (OR, others)],
        Operator::Xor => [(OR, first), (XOR, others)],
        Operator::Diff => [(OR, first), (AND_NOT, others)],
        Operator::Diff1 => [(OR, others), (AND_NOT, first)],
        Operator::AndOr => [(OR, others), (AND, first)],
        Operator::Not => {
            strip.fill(0xff);
            return fold(strip, first[0], XOR);
        }
        Operator::One => return exactly_one(strip, parts),
    };
    for (step, parts) in passes {
        for part in parts {
            fold(strip, part, step);
        }
    }
}

fn exactly_one(strip: &mut [u8], parts: &[&[u8]]) {
    let (mut repeated, mut overlap) = ([0; STRIP], [0; STRIP]);
    for part in parts {
        let overlap = &mut overlap[..part.len()];
        overlap.copy_from_slice(part);
        fold(overlap, &strip[..part.len()], AND);
        fold(&mut repeated, overlap, OR);
        fold(strip, part, OR);
    }
    fold(strip, &repeated[..strip.len()], AND_NOT);
}

/// Applies a step to `into` and `from`, which is no longer than `into`.
fn fold(into: &mut [u8], from: &[u8], step: Step) {
    let [left, right, both] = step;
    let (into, beyond) = into.split_at_mut(from.len());
    let (into_blocks, into_rest) = into.as_chunks_mut();
    let (from_blocks, from_rest) = from.as_chunks();
    block::blend(into_blocks, from_blocks, step);
    for (a, b) in into_rest.iter_mut().zip(from_rest) {
        *a = *a & left ^ b & (right ^ *a & both);
    }
    if step == AND {
        beyond.fill(0);
    }
}

//! Geohash cells.
//!
//! At depth `d` the map is a grid of 2^d columns by 2^d rows. A cell's hash interleaves the bits
//! of its column and row, so the places in a cell have consecutive hashes at any greater depth. A
//! place's score is the hash of its cell at depth 26: 52 bits, which a double holds exactly.

use std::ops::Range;

use super::{MAX_LATITUDE, MAX_LONGITUDE, Point};

pub const FULL_DEPTH: u32 = 26;

#[derive(Clone, Copy, PartialEq)]
pub struct Cell {
    column: u32,
    row: u32,
    depth: u32,
}

impl Cell {
    /// The cell of a point, on a map that ends at `max_latitude`. A point on the map's north or
    /// east edge lands one past the grid, as it does in Redis, whose scores we must equal.
    pub fn containing(point: Point, max_latitude: f64, depth: u32) -> Self {
        let cells = f64::from(1u32 << depth);
        let index = |degrees: f64, max: f64| ((degrees + max) / (2.0 * max) * cells) as u32;
        let column = index(point.longitude, MAX_LONGITUDE);
        Self { column, row: index(point.latitude, max_latitude), depth }
    }

    pub fn from_hash(hash: u64) -> Self {
        Self { column: even_bits(hash >> 1), row: even_bits(hash), depth: FULL_DEPTH }
    }

    pub fn hash(self) -> u64 {
        spread(self.column) << 1 | spread(self.row)
    }

    /// The scores of the places in this cell.
    pub fn scores(self) -> Range<f64> {
        let score = |hash: u64| (hash << (2 * (FULL_DEPTH - self.depth))) as f64;
        score(self.hash())..score(self.hash() + 1)
    }

    pub fn longitudes(self) -> Range<f64> {
        self.span(self.column, MAX_LONGITUDE)
    }

    pub fn latitudes(self) -> Range<f64> {
        self.span(self.row, MAX_LATITUDE)
    }

    pub fn centre(self) -> Point {
        let middle = |span: Range<f64>, max: f64| ((span.start + span.end) / 2.0).min(max);
        Point {
            longitude: middle(self.longitudes(), MAX_LONGITUDE),
            latitude: middle(self.latitudes(), MAX_LATITUDE),
        }
    }

    /// The cell so many steps east and north. The grid wraps both ways.
    pub fn neighbour(self, east: i8, north: i8) -> Self {
        let step = |index: u32, by: i8| match by {
            0 => index,
            _ => index.wrapping_add_signed(by.into()) & ((1 << self.depth) - 1),
        };
        Self { column: step(self.column, east), row: step(self.row, north), ..self }
    }

    fn span(self, index: u32, max: f64) -> Range<f64> {
        let edge = |index: f64| index / f64::from(1u32 << self.depth) * (2.0 * max) - max;
        edge(index.into())..edge(f64::from(index) + 1.0)
    }
}

/// Alternating runs of 1, 2, 4, 8, 16 and 32 bits.
const RUNS: [u64; 6] =
    [u64::MAX / 3, u64::MAX / 5, u64::MAX / 17, u64::MAX / 257, u64::MAX / 65537, u64::MAX >> 32];

/// Moves bit `n` to bit `2n`.
fn spread(bits: u32) -> u64 {
    (0..5).rev().fold(bits.into(), |bits, n| (bits | bits << (1 << n)) & RUNS[n])
}

/// Moves bit `2n` to bit `n`.
fn even_bits(bits: u64) -> u32 {
    (0..5).fold(bits & RUNS[0], |bits, n| (bits | bits >> (1 << n)) & RUNS[n + 1]) as u32
}

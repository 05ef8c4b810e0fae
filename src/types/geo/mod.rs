//! Places on the globe, kept in a sorted set whose scores are geohashes.
//!
//! The constants, and the order of the floating-point operations, are those that give Redis's
//! coordinates and distances to the last digit.

mod area;
mod cell;
#[cfg(test)]
mod tests;
mod trig;

pub use area::{Area, Place, Shape};
use cell::{Cell, FULL_DEPTH};

const MAX_LONGITUDE: f64 = 180.0;
/// Where the square Web Mercator map ends.
const MAX_LATITUDE: f64 = 85.051_128_78;
/// In metres.
const EARTH_RADIUS: f64 = 6_372_797.560_856;

/// A position, in degrees.
#[derive(Clone, Copy)]
pub struct Point {
    pub longitude: f64,
    pub latitude: f64,
}

impl Point {
    pub fn is_on_map(self) -> bool {
        self.longitude.abs() <= MAX_LONGITUDE && self.latitude.abs() <= MAX_LATITUDE
    }

    /// The centre of the cell that a score names. Any score names some cell.
    pub fn from_score(score: f64) -> Self {
        let hash = if score < 0.0 { score as i64 as u64 } else { score as u64 };
        // A score too large for a hash counts as 0, as it does in Redis on x86-64.
        Cell::from_hash(if score < u64::MAX as f64 { hash } else { 0 }).centre()
    }

    pub fn score(self) -> f64 {
        Cell::containing(self, MAX_LATITUDE, FULL_DEPTH).hash() as f64
    }

    /// The standard geohash, whose map reaches the poles. Its last digit lies past our 52 bits.
    pub fn geohash(self) -> [u8; 11] {
        const DIGITS: &[u8; 32] = b"0123456789bcdefghjkmnpqrstuvwxyz";
        let hash = Cell::containing(self, 90.0, FULL_DEPTH).hash();
        let mut text = [b'0'; 11];
        for (index, digit) in text[..10].iter_mut().enumerate() {
            *digit = DIGITS[(hash >> (47 - 5 * index)) as usize & 31];
        }
        text
    }

    /// The great-circle distance, in metres.
    pub fn distance(self, other: Self) -> f64 {
        Position::from(self).distance(&other.into())
    }
}

/// A point in radians, with the costly part of its share in any distance worked out.
#[derive(Clone, Copy)]
struct Position {
    longitude: f64,
    latitude: f64,
    cos_latitude: f64,
}

impl From<Point> for Position {
    fn from(point: Point) -> Self {
        let latitude = point.latitude.to_radians();
        Self {
            longitude: point.longitude.to_radians(),
            latitude,
            cos_latitude: trig::cos(latitude),
        }
    }
}

impl Position {
    /// By the haversine formula.
    fn distance(&self, other: &Self) -> f64 {
        let across = trig::sin((other.longitude - self.longitude) / 2.0);
        if across == 0.0 {
            return self.meridian_distance(other.latitude);
        }
        let along = trig::sin((other.latitude - self.latitude) / 2.0);
        let haversine = along * along + self.cos_latitude * other.cos_latitude * across * across;
        2.0 * EARTH_RADIUS * trig::asin(haversine.sqrt())
    }

    fn meridian_distance(&self, latitude: f64) -> f64 {
        EARTH_RADIUS * (latitude - self.latitude).abs()
    }
}

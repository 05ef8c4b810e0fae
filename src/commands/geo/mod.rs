//! Places on the globe. A geo index is a sorted set whose scores are geohashes.

mod places;
mod query;
mod search;

use super::args::{choice, float};
use crate::resp::{Error, Reply, Result, format_fixed};
use crate::types::geo::Point;

pub const FAMILY: super::Family =
    super::Family { group: "geo", commands: &[places::COMMANDS, search::COMMANDS] };

fn point(longitude: &[u8], latitude: &[u8]) -> Result<Point> {
    let point = Point { longitude: float(longitude)?, latitude: float(latitude)? };
    if point.is_on_map() {
        return Ok(point);
    }
    let mut pair = Vec::new();
    format_fixed(point.longitude, 6, &mut pair);
    pair.push(b',');
    format_fixed(point.latitude, 6, &mut pair);
    Err(Error::join(&[b"ERR invalid longitude,latitude pair ", &pair]))
}

/// The metres in a unit.
fn unit(arg: &[u8]) -> Result<f64> {
    let index = choice(arg, "M KM FT MI")
        .map_err(|_| Error::Text("ERR unsupported unit provided. please use M, KM, FT, MI"))?;
    Ok([1.0, 1000.0, 0.3048, 1609.34][index])
}

fn reply_point(reply: &mut Reply, point: Point) {
    reply.array(2);
    reply.double(point.longitude);
    reply.double(point.latitude);
}

/// With four decimals. Redis scales and then rounds, which is not quite `%.4f`.
fn reply_distance(reply: &mut Reply, distance: f64) {
    const POINT: usize = 19;
    let mut rest = (distance * 1e4).round_ties_even() as u64;
    let mut text = [b'.'; POINT + 5];
    let mut start = text.len();
    while rest != 0 || start >= POINT {
        start -= 1;
        if start != POINT {
            text[start] = b'0' + (rest % 10) as u8;
            rest /= 10;
        }
    }
    reply.bulk(&text[start..]);
}

//! Searching a circle or a box.
//!
//! The search picks a depth at which the area fits in the centre's cell and the eight around it,
//! and drops the neighbours that the area does not reach. Each remaining cell is one range of
//! scores. The depth and the order of the cells decide the order of an unsorted reply, and which
//! places `COUNT n ANY` finds, so both are chosen to match Redis.

use std::f64::consts::{FRAC_PI_2, PI};

use super::cell::{Cell, FULL_DEPTH};
use super::{EARTH_RADIUS, MAX_LATITUDE, Point, Position, trig};
use crate::types::{Cut, SortedSet};

/// Half the width of the Web Mercator map, in metres.
const HALF_MAP: f64 = 20_037_726.37;

/// Steps east and north from the centre's cell, in the order of the search.
const VISITS: [(i8, i8); 9] =
    [(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)];

/// Lengths are in the unit given to [`Area::new`].
#[derive(Clone, Copy)]
pub enum Shape {
    Circle { radius: f64 },
    Box { width: f64, height: f64 },
}

/// Lengths are in metres.
pub struct Area {
    centre: Point,
    origin: Position,
    is_box: bool,
    half_width: f64,
    half_height: f64,
    /// To the farthest point of the area.
    reach: f64,
    /// The least cosine of any latitude in the area.
    narrowest: f64,
}

/// A member that a search found.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub name: &'a [u8],
    pub score: f64,
    /// From the area's centre, in metres.
    pub distance: f64,
}

impl Area {
    pub fn new(centre: Point, shape: Shape, metres_per_unit: f64) -> Self {
        let (half_width, half_height, reach) = match shape {
            Shape::Circle { radius } => (radius, radius, radius),
            Shape::Box { width, height } => {
                let (x, y) = (width / 2.0, height / 2.0);
                (x, y, (x * x + y * y).sqrt())
            }
        };
        let origin = Position::from(centre);
        let half_height = half_height * metres_per_unit;
        Self {
            centre,
            origin,
            is_box: matches!(shape, Shape::Box { .. }),
            half_width: half_width * metres_per_unit,
            half_height,
            reach: reach * metres_per_unit,
            narrowest: trig::cos(FRAC_PI_2.min(origin.latitude.abs() + half_height / EARTH_RADIUS)),
        }
    }

    /// The first `limit` members of a set that lie in this area.
    pub fn search<'a>(&self, set: &'a SortedSet, limit: usize) -> Vec<Place<'a>> {
        let mut places = Vec::new();
        let (home, [west, east, south, north]) = self.cover();
        let mut previous = None;
        for (x, y) in VISITS {
            let needed =
                (x >= 0 || west) && (x <= 0 || east) && (y >= 0 || south) && (y <= 0 || north);
            let cell = home.neighbour(x, y);
            // On a grid of two by two, opposite neighbours are one cell.
            if !needed || previous.replace(cell) == Some(cell) {
                continue;
            }
            let scores = cell.scores();
            let ranks =
                set.between(&Cut::before_score(scores.start), &Cut::before_score(scores.end));
            for (name, score) in set.range(ranks, false) {
                if places.len() == limit {
                    return places;
                }
                if let Some(distance) = self.distance_within(Point::from_score(score)) {
                    places.push(Place { name, score, distance });
                }
            }
        }
        places
    }

    /// How far a point is from the centre, if it lies in the area.
    fn distance_within(&self, point: Point) -> Option<f64> {
        if self.is_plainly_outside(point) {
            return None;
        }
        let position = Position::from(point);
        if !self.is_box {
            return Some(self.origin.distance(&position)).filter(|&metres| metres <= self.reach);
        }
        let abreast = Position { longitude: self.origin.longitude, ..position };
        let is_inside = self.origin.meridian_distance(position.latitude) <= self.half_height
            && position.distance(&abreast) <= self.half_width;
        is_inside.then(|| self.origin.distance(&position))
    }

    /// Rules out most of the places in the cells without trigonometry, by two lower bounds on
    /// their distance. The second rests on sin x ≥ x − x³/6 and asin x ≥ x.
    fn is_plainly_outside(&self, point: Point) -> bool {
        /// In metres, and far more than rounding can amount to.
        const MARGIN: f64 = 1.0;
        let along = self.origin.meridian_distance(point.latitude.to_radians());
        let turn = (point.longitude.to_radians() - self.origin.longitude).abs();
        let x = turn.min(2.0 * PI - turn) / 2.0;
        let across = 2.0 * EARTH_RADIUS * self.narrowest * (x - x * x * x / 6.0);
        along > self.half_height + MARGIN || across > self.half_width + MARGIN
    }

    /// The centre's cell, and whether to search west, east, south and north of it.
    fn cover(&self) -> (Cell, [bool; 4]) {
        let cell_at = |depth| Cell::containing(self.centre, MAX_LATITUDE, depth);
        let mut depth = self.first_depth();
        if depth > 1 {
            let [west, east, south, north] = self.bounds();
            let cell = cell_at(depth);
            if cell.neighbour(-1, 0).longitudes().start > west
                || cell.neighbour(1, 0).longitudes().end < east
                || cell.neighbour(0, -1).latitudes().start > south
                || cell.neighbour(0, 1).latitudes().end < north
            {
                depth -= 1;
            }
            if depth > 1 {
                let cell = cell_at(depth);
                let (x, y) = (cell.longitudes(), cell.latitudes());
                return (cell, [x.start >= west, x.end <= east, y.start >= south, y.end <= north]);
            }
        }
        (cell_at(1), [true; 4])
    }

    /// A depth whose cells are somewhat larger than the area. Cells narrow towards the poles.
    fn first_depth(&self) -> u32 {
        if self.reach == 0.0 {
            return FULL_DEPTH;
        }
        let (mut size, mut doublings) = (self.reach, 0u32);
        while size < HALF_MAP {
            size *= 2.0;
            doublings += 1;
        }
        let latitude = self.centre.latitude.abs();
        let spare = 1 + u32::from(latitude > 66.0) + u32::from(latitude > 80.0);
        doublings.saturating_sub(spare).clamp(1, FULL_DEPTH)
    }

    /// The area's west, east, south and north limits, in degrees.
    fn bounds(&self) -> [f64; 4] {
        let degrees = |radians: f64| radians / (PI / 180.0);
        let Point { longitude, latitude } = self.centre;
        let tall = degrees(self.half_height / EARTH_RADIUS);
        let poleward = trig::cos((latitude.abs() + tall).to_radians());
        let wide = degrees(self.half_width / EARTH_RADIUS / poleward);
        [longitude - wide, longitude + wide, latitude - tall, latitude + tall]
    }
}

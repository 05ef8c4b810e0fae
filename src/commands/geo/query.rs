//! The arguments of GEOSEARCH and of the older GEORADIUS commands.

use super::places::locate;
use super::{point, unit};
use crate::commands::Args;
use crate::commands::args::{Options, integer, to_usize};
use crate::resp::{Error, Result, parse_f64};
use crate::types::SortedSet;
use crate::types::geo::{Point, Shape};

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Search,
    SearchStore,
    /// GEORADIUS and its kin, whose centre and radius come first.
    Radius {
        by_member: bool,
        may_store: bool,
    },
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Order {
    #[default]
    AsFound,
    NearestFirst,
    FarthestFirst,
}

#[derive(Default)]
pub struct Query<'a> {
    /// This and the shape are certain to be known only if the source exists.
    pub centre: Option<Point>,
    from_member: bool,
    pub shape: Option<Shape>,
    /// In metres.
    pub unit: f64,
    pub order: Order,
    pub count: Option<usize>,
    pub any: bool,
    pub with_distance: bool,
    pub with_hash: bool,
    pub with_point: bool,
    pub destination: Option<&'a [u8]>,
    pub store_distance: bool,
}

impl<'a> Query<'a> {
    pub fn parse(args: Args<'a>, form: Form, source: Option<&SortedSet>) -> Result<Self> {
        let mut query = Self::default();
        let mut options = Options(query.take_fixed(args, form, source)?);
        while !options.is_empty() {
            let is_known = query.take_common(&mut options)?
                || match form {
                    Form::Radius { may_store, .. } => may_store && query.take_store(&mut options),
                    Form::SearchStore if options.flag("STOREDIST") => {
                        query.store_distance = true;
                        true
                    }
                    _ => query.take_area(&mut options, source)?,
                };
            if !is_known {
                return Err(Error::Syntax);
            }
        }
        query.check(args[0], form)?;
        if query.order == Order::AsFound && query.count.is_some() && !query.any {
            query.order = Order::NearestFirst;
        }
        Ok(query)
    }

    /// How many things a reply tells about each place, besides its name.
    pub fn details(&self) -> usize {
        usize::from(self.with_distance) + usize::from(self.with_hash) + usize::from(self.with_point)
    }

    /// Reads the arguments that have fixed positions, and gives the rest.
    fn take_fixed(
        &mut self,
        args: Args<'a>,
        form: Form,
        source: Option<&SortedSet>,
    ) -> Result<Args<'a>> {
        let options_at = match form {
            Form::Search => 2,
            Form::SearchStore => {
                self.destination = Some(args[1]);
                3
            }
            Form::Radius { by_member: true, .. } if source.is_none() => 5,
            Form::Radius { by_member: true, .. } => {
                self.centre_on(args[2], source)?;
                self.set_circle(args[3], args[4])?;
                5
            }
            Form::Radius { .. } => {
                self.centre = Some(point(args[2], args[3])?);
                self.set_circle(args[4], args[5])?;
                6
            }
        };
        Ok(&args[options_at..])
    }

    fn take_common(&mut self, options: &mut Options) -> Result<bool> {
        if options.flag("WITHDIST") {
            self.with_distance = true;
        } else if options.flag("WITHHASH") {
            self.with_hash = true;
        } else if options.flag("WITHCOORD") {
            self.with_point = true;
        } else if options.flag("ANY") {
            self.any = true;
        } else if options.flag("ASC") {
            self.order = Order::NearestFirst;
        } else if options.flag("DESC") {
            self.order = Order::FarthestFirst;
        } else if let Some(count) = options.value("COUNT") {
            let count = Some(to_usize(integer(count)?)).filter(|&count| count > 0);
            self.count = Some(count.ok_or(Error::Text("ERR COUNT must be > 0"))?);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn take_store(&mut self, options: &mut Options<'a>) -> bool {
        let scores = options.value("STORE");
        let Some(key) = scores.or_else(|| options.value("STOREDIST")) else {
            return false;
        };
        (self.destination, self.store_distance) = (Some(key), scores.is_none());
        true
    }

    /// An option may come again, but its alternative may not follow it.
    fn take_area(&mut self, options: &mut Options, source: Option<&SortedSet>) -> Result<bool> {
        if (self.from_member || self.centre.is_none())
            && let Some(name) = options.value("FROMMEMBER")
        {
            self.centre_on(name, source)?;
        } else if !self.from_member
            && let Some([longitude, latitude]) = options.values("FROMLONLAT")
        {
            self.centre = Some(point(longitude, latitude)?);
        } else if !matches!(self.shape, Some(Shape::Box { .. }))
            && let Some([radius, unit]) = options.values("BYRADIUS")
        {
            self.set_circle(radius, unit)?;
        } else if !matches!(self.shape, Some(Shape::Circle { .. }))
            && let Some([width, height, unit]) = options.values("BYBOX")
        {
            self.set_box(width, height, unit)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn centre_on(&mut self, name: &[u8], source: Option<&SortedSet>) -> Result {
        (self.centre, self.from_member) = (locate(source, name), true);
        if source.is_some() && self.centre.is_none() {
            return Err(Error::Text("ERR could not decode requested zset member"));
        }
        Ok(())
    }

    fn set_circle(&mut self, radius: &[u8], unit_name: &[u8]) -> Result {
        let radius = parse_f64(radius).ok_or(Error::Text("ERR need numeric radius"))?;
        if radius < 0.0 {
            return Err(Error::Text("ERR radius cannot be negative"));
        }
        (self.shape, self.unit) = (Some(Shape::Circle { radius }), unit(unit_name)?);
        Ok(())
    }

    fn set_box(&mut self, width: &[u8], height: &[u8], unit_name: &[u8]) -> Result {
        let width = parse_f64(width).ok_or(Error::Text("ERR need numeric width"))?;
        let height = parse_f64(height).ok_or(Error::Text("ERR need numeric height"))?;
        if width < 0.0 || height < 0.0 {
            return Err(Error::Text("ERR height or width cannot be negative"));
        }
        (self.shape, self.unit) = (Some(Shape::Box { width, height }), unit(unit_name)?);
        Ok(())
    }

    fn check(&self, command: &[u8], form: Form) -> Result {
        let is_search = matches!(form, Form::Search | Form::SearchStore);
        let lacks = |options: &[u8]| {
            Err(Error::join(&[b"ERR exactly one of ", options, b" can be specified for ", command]))
        };
        if self.destination.is_some() && self.details() > 0 {
            let store = if is_search { "GEOSEARCHSTORE" } else { "STORE option in GEORADIUS" };
            Err(Error::join(&[
                b"ERR ",
                store.as_bytes(),
                b" is not compatible with WITHDIST, WITHHASH and WITHCOORD options",
            ]))
        } else if is_search && self.centre.is_none() && !self.from_member {
            lacks(b"FROMMEMBER or FROMLONLAT")
        } else if is_search && self.shape.is_none() {
            lacks(b"BYRADIUS and BYBOX")
        } else if self.any && self.count.is_none() {
            Err(Error::Text("ERR the ANY argument requires COUNT argument"))
        } else {
            Ok(())
        }
    }
}

//! Unions, intersections and differences. An input may be a plain set, whose scores are all 1.

use super::Listing;
use crate::commands::args::{Options, choice, integer, integer_in, to_usize};
use crate::commands::{Args, Command, Context, command};
use crate::keyspace::{Entry, Keyspace, Value};
use crate::resp::{Error, Result, parse_f64};
use crate::types::{Set, SortedSet, Tally, sort_by};

pub const COMMANDS: &[Command] =
    &[ZUNION, ZINTER, ZDIFF, ZUNIONSTORE, ZINTERSTORE, ZDIFFSTORE, ZINTERCARD];

command! {
    /// Reads the members that are in any of the sets. Each score is multiplied by its set's weight, and a member's
    /// scores are summed unless AGGREGATE says otherwise; COUNT sums the weights alone.
    ZUNION = "zunion" "numkeys:int key... [WEIGHTS weight:float...] [AGGREGATE <SUM | MIN | MAX | COUNT>] [WITHSCORES]" -> "[string]",
    |cx, args| read(cx, args, Operation::Union), arity -3, [READONLY], [counted(1, 1, RO | ACCESS)]
}
command! {
    /// Reads the members that are in all of the sets, with scores combined as by ZUNION.
    ZINTER = "zinter" "numkeys:int key... [WEIGHTS weight:float...] [AGGREGATE <SUM | MIN | MAX | COUNT>] [WITHSCORES]" -> "[string]",
    |cx, args| read(cx, args, Operation::Intersection), arity -3, [READONLY], [counted(1, 1, RO | ACCESS)]
}
command! {
    /// Reads the members of the first set that are in none of the others.
    ZDIFF = "zdiff" "numkeys:int key... [WITHSCORES]" -> "[string]",
    |cx, args| read(cx, args, Operation::Difference), arity -3, [READONLY], [counted(1, 1, RO | ACCESS)]
}
fn read(cx: &mut Context, args: Args, operation: Operation) -> Result {
    let query = Query::parse(&mut cx.db, args, operation, false)?;
    let listing = Listing::new(query.with_scores);
    let result = query.run();
    listing.range(&mut cx.reply, &result, 0..result.len(), false);
    Ok(())
}

command! {
    /// Stores what ZUNION would read as a new sorted set, and gives its size.
    ZUNIONSTORE = "zunionstore" "destination:key numkeys:int key... [WEIGHTS weight:float...] [AGGREGATE <SUM | MIN | MAX | COUNT>]" -> "integer",
    |cx, args| store(cx, args, Operation::Union, "zunionstore"), arity -4, [WRITE | DENYOOM], [at(1, OW | UPDATE), counted(2, 1, RO | ACCESS)]
}
command! {
    /// Stores what ZINTER would read as a new sorted set, and gives its size.
    ZINTERSTORE = "zinterstore" "destination:key numkeys:int key... [WEIGHTS weight:float...] [AGGREGATE <SUM | MIN | MAX | COUNT>]" -> "integer",
    |cx, args| store(cx, args, Operation::Intersection, "zinterstore"), arity -4, [WRITE | DENYOOM], [at(1, OW | UPDATE), counted(2, 1, RO | ACCESS)]
}
command! {
    /// Stores what ZDIFF would read as a new sorted set, and gives its size.
    ZDIFFSTORE = "zdiffstore" "destination:key numkeys:int key..." -> "integer",
    |cx, args| store(cx, args, Operation::Difference, "zdiffstore"), arity -4, [WRITE | DENYOOM], [at(1, OW | UPDATE), counted(2, 1, RO | ACCESS)]
}
fn store(cx: &mut Context, args: Args, operation: Operation, event: &'static str) -> Result {
    let query = Query::parse(&mut cx.db, args, operation, true)?;
    if operation == Operation::Union {
        // A union is at least as large as its largest input, which is the last.
        query.db.reserve(query.inputs.last().map_or(0, |(input, _)| input.heap_size()) as u64)?;
    }
    let result = query.run();
    super::store(cx, args[1], result, event)
}

command! {
    /// Counts the members that are in all of the sets. It stops at LIMIT, unless that is 0.
    ZINTERCARD = "zintercard" "numkeys:int key... [LIMIT limit:int]" -> "integer",
    zintercard, arity -3, [READONLY], [counted(1, 1, RO | ACCESS)]
}
fn zintercard(cx: &mut Context, args: Args) -> Result {
    let query = Query::parse(&mut cx.db, args, Operation::Count, false)?;
    let mut count = 0;
    query.intersect(&mut |_, _| {
        count += 1;
        count != query.limit
    });
    cx.reply.count(count);
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Union,
    Intersection,
    Difference,
    /// The size of the intersection.
    Count,
}

#[derive(Clone, Copy, PartialEq)]
enum Aggregate {
    Sum,
    Min,
    Max,
    Count,
}

impl Aggregate {
    fn parse(arg: &[u8]) -> Result<Self> {
        Ok([Self::Sum, Self::Min, Self::Max, Self::Count][choice(arg, "SUM MIN MAX COUNT")?])
    }

    /// One input's share in a member's score.
    fn weigh(self, score: f64, weight: f64) -> f64 {
        if self == Self::Count { weight } else { score * weight }
    }

    fn combine(self, total: f64, share: f64) -> f64 {
        match self {
            Self::Sum | Self::Count => number(total + share),
            Self::Min if share < total => share,
            Self::Max if share > total => share,
            _ => total,
        }
    }
}

/// Infinity times zero, or less infinity, counts as 0.
fn number(score: f64) -> f64 {
    if score.is_nan() { 0.0 } else { score }
}

/// Takes a name and a score, and says whether to go on.
type Visit<'a> = &'a mut dyn FnMut(&[u8], f64) -> bool;

#[derive(Clone, Copy)]
enum Input<'a> {
    Absent,
    Plain(&'a Set),
    Sorted(&'a SortedSet),
}

impl<'a> Input<'a> {
    fn new(entry: Option<&'a Entry>) -> Result<Self> {
        match entry.map(Entry::value) {
            None => Ok(Self::Absent),
            Some(Some(Value::Set(set))) => Ok(Self::Plain(set)),
            Some(Some(Value::SortedSet(set))) => Ok(Self::Sorted(set)),
            Some(_) => Err(Error::WrongType),
        }
    }

    fn len(self) -> usize {
        match self {
            Self::Absent => 0,
            Self::Plain(set) => set.len(),
            Self::Sorted(set) => set.len(),
        }
    }

    fn heap_size(self) -> usize {
        match self {
            Self::Absent => 0,
            Self::Plain(set) => set.heap_size(),
            Self::Sorted(set) => set.heap_size(),
        }
    }

    fn score(self, name: &[u8]) -> Option<f64> {
        match self {
            Self::Absent => None,
            Self::Plain(set) => set.contains(name).then_some(1.0),
            Self::Sorted(set) => set.score(name),
        }
    }

    fn walk(self, visit: Visit) {
        match self {
            Self::Absent => true,
            Self::Plain(set) => set.all(&mut |name| visit(name, 1.0)),
            Self::Sorted(set) => set.iter().all(|(name, score)| visit(name, score)),
        };
    }

    fn for_each(self, visit: &mut dyn FnMut(&[u8], f64)) {
        self.walk(&mut |name, score| {
            visit(name, score);
            true
        });
    }
}

struct Query<'a> {
    db: &'a Keyspace,
    operation: Operation,
    /// With their weights. There is at least one.
    inputs: Vec<(Input<'a>, f64)>,
    aggregate: Aggregate,
    with_scores: bool,
    limit: usize,
}

impl<'a> Query<'a> {
    fn parse(db: &'a mut Keyspace, args: Args, operation: Operation, stores: bool) -> Result<Self> {
        let count_at = 1 + usize::from(stores);
        let count = to_usize(integer(args[count_at])?);
        if count == 0 {
            let name = args[0].to_ascii_lowercase();
            return Err(Error::join(&[
                b"ERR at least 1 input key is needed for '",
                &name,
                b"' command",
            ]));
        }
        let (keys, options) = args[count_at + 1..].split_at_checked(count).ok_or(Error::Syntax)?;
        keys.iter().for_each(|key| _ = db.lookup(key));
        let mut query = Self {
            db,
            operation,
            inputs: Vec::new(),
            aggregate: Aggregate::Sum,
            with_scores: false,
            limit: 0,
        };
        for key in keys {
            query.inputs.push((Input::new(query.db.peek(key))?, 1.0));
        }
        let mut options = Options(options);
        while !options.is_empty() {
            query.take_option(&mut options, stores)?;
        }
        // An intersection walks its smallest input. Redis also sums in this order, which decides the rounding.
        if operation != Operation::Difference {
            sort_by(&mut query.inputs, |a, b| a.0.len().cmp(&b.0.len()));
        }
        Ok(query)
    }

    fn take_option(&mut self, options: &mut Options, stores: bool) -> Result {
        let combines = matches!(self.operation, Operation::Union | Operation::Intersection);
        let counts = self.operation == Operation::Count;
        if combines && options.0.len() > self.inputs.len() && options.flag("WEIGHTS") {
            for (_, weight) in &mut self.inputs {
                *weight = parse_f64(options.take()?)
                    .ok_or(Error::Text("ERR weight value is not a float"))?;
            }
        } else if combines && let Some(name) = options.value("AGGREGATE") {
            self.aggregate = Aggregate::parse(name)?;
        } else if counts && let Some(limit) = options.value("LIMIT") {
            self.limit = to_usize(integer_in(limit, 0, i64::MAX, "ERR LIMIT can't be negative")?);
        } else if !counts && !stores && options.flag("WITHSCORES") {
            self.with_scores = true;
        } else {
            return Err(Error::Syntax);
        }
        Ok(())
    }

    fn run(self) -> SortedSet {
        let mut tally = Tally::default();
        match self.operation {
            Operation::Union => self.unite(&mut tally),
            Operation::Difference => self.subtract(&mut tally),
            _ => self.intersect(&mut |name, score| {
                tally.insert(name, score);
                true
            }),
        }
        tally.into_set()
    }

    fn unite(&self, tally: &mut Tally) {
        for &(input, weight) in &self.inputs {
            input.for_each(&mut |name, score| {
                let share = number(self.aggregate.weigh(score, weight));
                tally.add(name, share, &|total| self.aggregate.combine(total, share));
            });
        }
    }

    fn intersect(&self, visit: Visit) {
        let (smallest, weight) = self.inputs[0];
        smallest.walk(&mut |name, score| {
            let first = number(self.aggregate.weigh(score, weight));
            let total = self.inputs[1..].iter().try_fold(first, |total, &(input, weight)| {
                Some(
                    self.aggregate.combine(total, self.aggregate.weigh(input.score(name)?, weight)),
                )
            });
            total.is_none_or(|total| visit(name, total))
        });
    }

    /// A larger set is asked about each member of the first, and a smaller one strikes its own
    /// members out, so the work is bounded by the total size of the inputs.
    fn subtract(&self, tally: &mut Tally) {
        let (first, others) = (self.inputs[0].0, self.inputs[1..].iter().map(|&(input, _)| input));
        let is_larger = |input: &Input| input.len() >= first.len();
        let larger: Vec<_> = others.clone().filter(is_larger).collect();
        first.for_each(&mut |name, score| {
            if larger.iter().all(|input| input.score(name).is_none()) {
                tally.insert(name, score);
            }
        });
        for smaller in others.filter(|input| !is_larger(input)) {
            smaller.for_each(&mut |name, _| tally.remove(name));
        }
    }
}

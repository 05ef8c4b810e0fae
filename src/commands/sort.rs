//! SORT, which orders a collection by its elements or by the values of other keys.

use super::args::{Options, integer, to_usize};
use super::{Args, Command, Context, command};
use crate::keyspace::{Entry, Keyspace, Kind, Value};
use crate::resp::{Error, Result, parse_f64};
use crate::types::{End, Hash, List, Packed, least_indices};
use std::cmp::Ordering;
use std::ops::Range;

pub const COMMANDS: &[Command] = &[SORT, SORT_RO];

command! {
    /// Sorts a list, set or sorted set, as numbers or with ALPHA by bytes. A pattern names a key for each
    /// element, which takes the place of its `*`, and may end in `->field` for a hash. BY sorts by those
    /// values, and GET gives them in place of the element, which is `#`. STORE makes a list of the result.
    SORT = "sort" "key [BY pattern] [LIMIT offset:int count:int] [<GET pattern>...] [ASC | DESC] [ALPHA] [STORE destination:key]" -> "STORE => integer; GET => [string?]; [string]",
    |cx, args| sort(cx, args, true), arity -2, [WRITE | DENYOOM | DANGEROUS], [at(1, RO | ACCESS), unknown(RO | ACCESS), unknown(OW | UPDATE)]
}
command! {
    /// As SORT, without STORE.
    SORT_RO = "sort_ro" "key [BY pattern] [LIMIT offset:int count:int] [<GET pattern>...] [ASC | DESC] [ALPHA]" -> "GET => [string?]; [string]",
    |cx, args| sort(cx, args, false), arity -2, [READONLY | DANGEROUS], [at(1, RO | ACCESS), unknown(RO | ACCESS)]
}
fn sort(cx: &mut Context, args: Args, may_store: bool) -> Result {
    let mut plan = Plan::parse(&args[2..], may_store)?;
    // A script, too, must give the same result each time.
    let must_repeat = plan.store.is_some() || cx.server.nested && !plan.sorts;
    let entry = cx.db.lookup(args[1]);
    if must_repeat && entry.map(Entry::kind) == Some(Kind::Set) {
        plan.forget_order();
    }
    // A copy, because looking a pattern's key up may remove what has expired.
    let copy = entry.map(|entry| copy_elements(entry, &plan)).transpose()?.unwrap_or_default();
    let elements =
        if plan.sorts { sorted(&mut cx.db, &copy, &plan)? } else { copy.iter().collect() };
    cx.reply.expect(elements.len() as u64 * plan.gets.len() as u64)?;
    if let Some(destination) = plan.store {
        return store(cx, &elements, &plan.gets, destination);
    }
    cx.reply.array(elements.len() * plan.gets.len());
    for_each_value(&mut cx.db, &elements, &plan.gets, &mut |_, value| {
        cx.reply.bulk_or_null(value);
        if cx.reply.is_full() { Err(Error::ReplyTooLarge) } else { Ok(()) }
    })
}

fn store(cx: &mut Context, elements: Args, gets: &[Pattern], destination: &[u8]) -> Result {
    let (mut list, mut bytes) = (List::default(), 0);
    for_each_value(&mut cx.db, elements, gets, &mut |db, value| {
        // GET can repeat one large value many times over.
        let value = value.unwrap_or_default();
        bytes += value.len();
        if bytes > db.memory.limit() {
            return Err(Error::OutOfMemory);
        }
        db.reserve(value.len() as u64)?;
        list.push(End::Tail, value, &cx.limits);
        Ok(())
    })?;
    cx.reply.count(list.len());
    cx.db.store(destination, list, "sortstore");
    Ok(())
}

type Visit<'a> = &'a mut dyn FnMut(&Keyspace, Option<&[u8]>) -> Result;

fn for_each_value(db: &mut Keyspace, elements: Args, gets: &[Pattern], visit: Visit) -> Result {
    let mut key = Vec::new();
    for element in elements {
        for pattern in gets {
            pattern.look_up(db, element, &mut key);
            visit(db, pattern.peek(db, element, &mut key))?;
        }
    }
    Ok(())
}

/// Every element if they are to be sorted; otherwise those of the result, in its order.
fn copy_elements(entry: &Entry, plan: &Plan) -> Result<Packed> {
    let mut copy = Packed::default();
    let wanted = |len| if plan.sorts { 0..len } else { plan.window(len) };
    let reverse = plan.descending && !plan.sorts;
    match entry.value() {
        Some(Value::List(list)) => {
            let wanted = wanted(list.len());
            let elements = list.iter_from(if reverse { End::Tail } else { End::Head });
            elements.take(wanted.end).skip(wanted.start).for_each(|element| copy.push(element));
        }
        Some(Value::SortedSet(set)) => {
            let (Range { start, end }, len) = (wanted(set.len()), set.len());
            let ranks = if reverse { len - end..len - start } else { start..end };
            set.range(ranks, reverse).for_each(|(member, _)| copy.push(member));
        }
        Some(Value::Set(set)) => {
            let (wanted, mut index) = (wanted(set.len()), 0);
            set.all(&mut |member| {
                if wanted.contains(&index) {
                    copy.push(member);
                }
                index += 1;
                index < wanted.end
            });
        }
        _ => return Err(Error::WrongType),
    }
    Ok(copy)
}

/// An element with its weight: a number, or with ALPHA a text.
struct Weighed<'a, 'b> {
    element: &'a [u8],
    number: f64,
    text: Option<&'b [u8]>,
}

fn sorted<'a>(db: &mut Keyspace, elements: &'a Packed, plan: &Plan) -> Result<Vec<&'a [u8]>> {
    let (mut key, mut items) = (Vec::new(), Vec::with_capacity(elements.len()));
    elements.iter().for_each(|element| plan.by.look_up(db, element, &mut key));
    for element in elements.iter() {
        let text = plan.by.peek(db, element, &mut key);
        let number = text.filter(|_| !plan.alpha).map_or(Some(0.0), parse_f64);
        let number =
            number.ok_or(Error::Text("ERR One or more scores can't be converted into double"))?;
        items.push(Weighed { element, number, text });
    }
    let window = plan.window(items.len());
    let order = least_indices(items.len(), window.end, &mut |a, b| {
        let (a, b) = if plan.descending { (b, a) } else { (a, b) };
        plan.compare(&items[a], &items[b])
    });
    Ok(order[window].iter().map(|&index| items[index].element).collect())
}

struct Plan<'a> {
    by: Pattern<'a>,
    gets: Vec<Pattern<'a>>,
    /// A BY pattern without a `*` turns this off.
    sorts: bool,
    alpha: bool,
    /// Whether equal texts go by their elements, as equal numbers do, or stay as they were.
    breaks_ties: bool,
    descending: bool,
    offset: usize,
    count: usize,
    store: Option<&'a [u8]>,
}

impl<'a> Plan<'a> {
    fn parse(args: Args<'a>, may_store: bool) -> Result<Self> {
        let mut plan = Self {
            by: Pattern::Element,
            gets: Vec::new(),
            sorts: true,
            alpha: false,
            breaks_ties: false,
            descending: false,
            offset: 0,
            count: usize::MAX,
            store: None,
        };
        let mut options = Options(args);
        while !options.is_empty() {
            plan.read_option(&mut options, may_store)?;
        }
        if plan.gets.is_empty() {
            plan.gets.push(Pattern::Element);
        }
        Ok(plan)
    }

    fn read_option(&mut self, options: &mut Options<'a>, may_store: bool) -> Result {
        if options.flag("ASC") {
            self.descending = false;
        } else if options.flag("DESC") {
            self.descending = true;
        } else if options.flag("ALPHA") {
            self.alpha = true;
        } else if let Some([offset, count]) = options.values("LIMIT") {
            self.offset = to_usize(integer(offset)?);
            self.count = usize::try_from(integer(count)?).unwrap_or(usize::MAX);
        } else if let Some(pattern) = options.value("BY") {
            self.by = Pattern::parse(pattern);
            self.sorts &= matches!(self.by, Pattern::Key { .. });
        } else if let Some(pattern) = options.value("GET") {
            self.gets.push(Pattern::parse(pattern));
        } else {
            self.store = Some(options.value("STORE").filter(|_| may_store).ok_or(Error::Syntax)?);
        }
        Ok(())
    }

    /// Makes the result independent of the order of the elements, which for a set may differ in a replay.
    fn forget_order(&mut self) {
        self.breaks_ties = true;
        if !self.sorts {
            (self.sorts, self.alpha, self.by) = (true, true, Pattern::Element);
        }
    }

    /// The part of `len` elements that LIMIT keeps.
    fn window(&self, len: usize) -> Range<usize> {
        self.offset.min(len)..self.offset.saturating_add(self.count).min(len)
    }

    fn compare(&self, a: &Weighed, b: &Weighed) -> Ordering {
        let by_weight =
            if self.alpha { Some(a.text.cmp(&b.text)) } else { a.number.partial_cmp(&b.number) };
        match by_weight {
            Some(Ordering::Equal) if !self.alpha || self.breaks_ties => a.element.cmp(b.element),
            order => order.unwrap_or(Ordering::Equal),
        }
    }
}

/// What BY or GET finds for an element.
enum Pattern<'a> {
    Element,
    Nothing,
    /// A string, or a field of a hash, whose key has the element between a prefix and a suffix.
    Key {
        prefix: &'a [u8],
        suffix: &'a [u8],
        field: Option<&'a [u8]>,
    },
}

impl<'a> Pattern<'a> {
    fn parse(text: &'a [u8]) -> Self {
        let Some(star) = text.iter().position(|&byte| byte == b'*') else {
            return if text == b"#" { Self::Element } else { Self::Nothing };
        };
        let (prefix, rest) = (&text[..star], &text[star + 1..]);
        match rest.windows(3).position(|window| window.starts_with(b"->")) {
            Some(arrow) => {
                Self::Key { prefix, suffix: &rest[..arrow], field: Some(&rest[arrow + 2..]) }
            }
            None => Self::Key { prefix, suffix: rest, field: None },
        }
    }

    /// Writes the key for an element into `buffer`, if the pattern names one.
    fn key<'k>(&self, element: &[u8], buffer: &'k mut Vec<u8>) -> Option<&'k [u8]> {
        let Self::Key { prefix, suffix, .. } = *self else { return None };
        buffer.clear();
        [prefix, element, suffix].iter().for_each(|part| buffer.extend_from_slice(part));
        Some(buffer)
    }

    fn look_up(&self, db: &mut Keyspace, element: &[u8], buffer: &mut Vec<u8>) {
        if let Some(key) = self.key(element, buffer) {
            db.lookup(key);
        }
    }

    /// The value, after `look_up`. Many of these can be borrowed at once.
    fn peek<'v>(
        &self,
        db: &'v Keyspace,
        element: &'v [u8],
        buffer: &mut Vec<u8>,
    ) -> Option<&'v [u8]> {
        if let Self::Element = self {
            return Some(element);
        }
        let entry = db.peek(self.key(element, buffer)?)?;
        match self {
            Self::Key { field: Some(field), .. } => entry.get::<Hash>().ok()?.get(field),
            _ => entry.string().ok(),
        }
    }
}

//! Bloom filters, with the commands and errors of Redis's Bloom module.

use super::args::{Options, integer_in, is};
use super::{Args, Command, Context, Family, command};
use crate::keyspace::Write;
use crate::resp::{Error, Reply, Result, parse_f64, parse_i64};
use crate::types::{Bloom, BloomPlan, BloomRefusal};

pub const FAMILY: Family = Family { group: "bf", commands: &[COMMANDS] };

const COMMANDS: &[Command] = &[RESERVE, ADD, MADD, INSERT, EXISTS, MEXISTS, CARD, INFO];

const MAX_CAPACITY: i64 = 1 << 30;
const MAX_EXPANSION: i64 = 1 << 15;
const NOT_FOUND: Error = Error::Text("ERR not found");
const TOO_LARGE: Error = Error::Text("ERR a Bloom filter cannot exceed 512 MB or 1024 sub-filters");
/// The module sends no keyspace notifications.
const NO_EVENT: &str = "";

command! {
    /// Creates a Bloom filter for `capacity` items, which wrongly finds at most the share
    /// `error_rate` of all others. Unless NONSCALING, it grows when it is full, and keeps that rate.
    RESERVE = "bf.reserve" "key error-rate:float capacity:int [EXPANSION expansion:int] [NONSCALING]" -> "ok",
    reserve, arity -4, [WRITE | DENYOOM | MODULE | FAST], [at(1, RW | INSERT)]
}
fn reserve(cx: &mut Context, args: Args) -> Result {
    let plan = reserve_plan(args)?;
    if cx.db.write::<Bloom>(args[1])?.is_some() {
        return Err(Error::Text("ERR item exists"));
    }
    create(cx, args[1], &plan).map(|()| cx.reply.ok())
}

fn reserve_plan(args: Args) -> Result<BloomPlan> {
    let error_rate = parse_f64(args[2]).ok_or(Error::Text("ERR bad error rate"))?;
    if !is_rate(error_rate) {
        return Err(Error::Text("ERR error rate must be in the range (0.000000, 1.000000)"));
    }
    parse_i64(args[3]).ok_or(Error::Text("ERR bad capacity"))?;
    let capacity =
        integer_in(args[3], 1, MAX_CAPACITY, "ERR capacity must be in the range [1, 1073741824]")?;
    let expansion = reserve_expansion(Options(&args[4..]))?;
    Ok(BloomPlan { error_rate, capacity: capacity as u32, expansion })
}

fn reserve_expansion(mut options: Options) -> Result<u16> {
    let (mut expansion, mut fixed) = (None, false);
    while !options.is_empty() {
        if options.flag("NONSCALING") {
            fixed = true;
        } else if options.flag("EXPANSION") {
            let value = options.take().or(Err(Error::Text("ERR no expansion")))?;
            parse_i64(value).ok_or(Error::Text("ERR bad expansion"))?;
            let range = "ERR expansion must be in the range [0, 32768]";
            expansion = Some(integer_in(value, 0, MAX_EXPANSION, range)? as u16);
        } else {
            return Err(Error::Syntax);
        }
    }
    match (fixed, expansion) {
        (true, Some(1..)) => Err(Error::Text("Nonscaling filters cannot expand")),
        (true, _) => Ok(0),
        (false, _) => Ok(expansion.unwrap_or(BloomPlan::default().expansion)),
    }
}

fn is_rate(rate: f64) -> bool {
    rate > 0.0 && rate < 1.0
}

fn create(cx: &mut Context, key: &[u8], plan: &BloomPlan) -> Result {
    cx.db.reserve(plan.size().ok_or(TOO_LARGE)? as u64)?;
    cx.db.store(key, Bloom::new(plan), NO_EVENT);
    Ok(())
}

command! {
    /// Adds an item to a Bloom filter: 1 if it is new, 0 if it may have been added before. A missing
    /// filter is created for 100 items at an error rate of 0.01, and grows.
    ADD = "bf.add" "key item" -> "integer",
    add, arity 3, [WRITE | DENYOOM | MODULE], [at(1, RW | UPDATE)]
}
fn add(cx: &mut Context, args: Args) -> Result {
    let is_new = add_item(&mut cx.db.write_or_create(args[1])?, args[2])?;
    cx.reply.boolean(is_new);
    Ok(())
}

fn add_item(filter: &mut Write<Bloom>, item: &[u8]) -> Result<bool> {
    let mut room = 0;
    loop {
        let (_, outcome) = filter.update(NO_EVENT, |filter| {
            let outcome = filter.insert(item, room);
            (outcome == Ok(true), outcome)
        });
        match outcome {
            Ok(is_new) => return Ok(is_new),
            Err(BloomRefusal::NoRoom(size)) if size > room => {
                room = filter.reserve(size as u64).map(|()| size)?
            }
            Err(BloomRefusal::NoRoom(_)) => return Err(Error::OutOfMemory),
            Err(BloomRefusal::Fixed) => return Err(Error::Text("ERR non scaling filter is full")),
            Err(BloomRefusal::TooLarge) => return Err(TOO_LARGE),
        }
    }
}

command! {
    /// As BF.ADD, for several items. If the filter can take no more, the reply ends with an error.
    MADD = "bf.madd" "key item..." -> "[integer]",
    |cx, args| add_items(cx, args, 2), arity -3, [WRITE | DENYOOM | MODULE], [at(1, RW | UPDATE)]
}

/// Adds the arguments from `first` on, up to one that is refused.
fn add_items(cx: &mut Context, args: Args, first: usize) -> Result {
    let mut filter = cx.db.write_or_create::<Bloom>(args[1])?;
    let (pending, mut end) = (cx.reply.begin(), first);
    let refused = args[first..].iter().try_for_each(|item| {
        cx.reply.boolean(add_item(&mut filter, item)?);
        end += 1;
        Ok::<(), Error>(())
    });
    drop(filter);
    if let Err(error) = &refused {
        cx.reply.error(&error.text(""));
        // A replay has no limit on memory, and would take the items that were refused.
        cx.db.log_command(&args[..end]);
    }
    cx.reply.finish(pending, Reply::array, end - first + usize::from(refused.is_err()));
    Ok(())
}

command! {
    /// As BF.MADD, with the settings of BF.RESERVE for a filter that has to be created. With
    /// NOCREATE, a missing filter is an error.
    INSERT = "bf.insert" "key [CAPACITY capacity:int] [ERROR error-rate:float] [EXPANSION expansion:int] [NOCREATE] [NONSCALING] ITEMS item..." -> "[integer]",
    insert, arity -4, [WRITE | DENYOOM | MODULE], [at(1, RW | UPDATE)]
}
fn insert(cx: &mut Context, args: Args) -> Result {
    let mut options = Options(&args[2..]);
    let plan = insert_plan(&mut options)?;
    if options.is_empty() {
        return Err(Error::Arity);
    }
    if cx.db.write::<Bloom>(args[1])?.is_none() {
        create(cx, args[1], &plan.ok_or(NOT_FOUND)?)?;
    }
    add_items(cx, args, args.len() - options.0.len())
}

/// Reads the options up to ITEMS. There is no plan with NOCREATE.
fn insert_plan(options: &mut Options) -> Result<Option<BloomPlan>> {
    let (mut plan, mut fixed, mut may_create) = (BloomPlan::default(), false, true);
    while !options.is_empty() && !options.flag("ITEMS") {
        if let Some(rate) = options.value("ERROR") {
            plan.error_rate = parse_f64(rate)
                .filter(|&rate| is_rate(rate))
                .ok_or(Error::Text("Bad error rate"))?;
        } else if let Some(capacity) = options.value("CAPACITY") {
            plan.capacity = integer_in(capacity, 1, MAX_CAPACITY, "Bad capacity")? as u32;
        } else if let Some(expansion) = options.value("EXPANSION") {
            plan.expansion = integer_in(expansion, 0, MAX_EXPANSION, "Bad expansion")? as u16;
        } else if options.flag("NOCREATE") {
            may_create = false;
        } else if options.flag("NONSCALING") {
            fixed = true;
        } else {
            return Err(Error::Text("Unknown argument received"));
        }
    }
    if fixed {
        plan.expansion = 0;
    }
    Ok(may_create.then_some(plan))
}

command! {
    /// Gives 0 if the item was never added to the Bloom filter, and 1 if it probably was.
    EXISTS = "bf.exists" "key item" -> "integer",
    exists, arity 3, [READONLY | MODULE | FAST], [at(1, RO | ACCESS)]
}
fn exists(cx: &mut Context, args: Args) -> Result {
    let filter = cx.db.read::<Bloom>(args[1])?;
    for item in &args[2..] {
        cx.reply.boolean(filter.is_some_and(|filter| filter.contains(item)));
    }
    Ok(())
}

command! {
    /// As BF.EXISTS, for several items.
    MEXISTS = "bf.mexists" "key item..." -> "[integer]",
    mexists, arity -3, [READONLY | MODULE | FAST], [at(1, RO | ACCESS)]
}
fn mexists(cx: &mut Context, args: Args) -> Result {
    cx.reply.array(args.len() - 2);
    exists(cx, args)
}

command! {
    /// Counts the items that a Bloom filter took as new.
    CARD = "bf.card" "key" -> "integer",
    card, arity 2, [READONLY | MODULE | FAST], [at(1, RO)]
}
fn card(cx: &mut Context, args: Args) -> Result {
    cx.reply.integer(cx.db.read::<Bloom>(args[1])?.map_or(0, Bloom::len) as i64);
    Ok(())
}

command! {
    /// Describes a Bloom filter as names and numbers, or gives the one number that is asked for.
    /// One that cannot grow has null for its expansion.
    INFO = "bf.info" "key [CAPACITY | SIZE | FILTERS | ITEMS | EXPANSION]" -> "CAPACITY SIZE FILTERS ITEMS EXPANSION => [integer?]; [{status | integer?}]",
    info, arity -2, [READONLY | MODULE | FAST], [at(1, RO)]
}
fn info(cx: &mut Context, args: Args) -> Result {
    if args.len() > 3 {
        return Err(Error::Arity);
    }
    let (filter, reply) = (cx.db.read::<Bloom>(args[1])?.ok_or(NOT_FOUND)?, &mut cx.reply);
    let all = [
        ("CAPACITY", "Capacity", Some(filter.capacity())),
        ("SIZE", "Size", Some(filter.heap_size() as u64)),
        ("FILTERS", "Number of filters", Some(filter.layers() as u64)),
        ("ITEMS", "Number of items inserted", Some(filter.len())),
        ("EXPANSION", "Expansion rate", Some(filter.expansion().into()).filter(|&rate| rate > 0)),
    ];
    let chosen = args
        .get(2)
        .map(|token| all.iter().find(|fact| is(token, fact.0)).map(std::slice::from_ref));
    let facts = chosen.unwrap_or(Some(&all)).ok_or(Error::Text("Invalid information value"))?;
    let named = chosen.is_none() || reply.is_resp3();
    if named {
        reply.map(facts.len())
    } else {
        reply.array(1)
    }
    for (_, name, value) in facts {
        if named {
            reply.status(name.as_bytes());
        }
        match value {
            Some(value) => reply.integer(*value as i64),
            None => reply.null(),
        }
    }
    Ok(())
}

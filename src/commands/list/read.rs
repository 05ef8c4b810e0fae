//! Reading and searching.

use super::{index_from, origin_of};
use crate::commands::args::{Options, index_range, integer, integer_between, integer_in, to_usize};
use crate::commands::{Args, Command, Context, command};
use crate::resp::{Error, Reply, Result};
use crate::types::{End, List};

pub const COMMANDS: &[Command] = &[LLEN, LINDEX, LRANGE, LPOS];

command! {
    /// Counts the elements of a list.
    LLEN = "llen" "key" -> "integer",
    llen, arity 2, [READONLY | FAST], [at(1, RO)]
}
fn llen(cx: &mut Context, args: Args) -> Result {
    cx.reply.count(cx.db.read(args[1])?.map_or(0, List::len));
    Ok(())
}

command! {
    /// Reads the element at an index, where 0 is the first and -1 the last. Null if there is none.
    LINDEX = "lindex" "key index:int" -> "string?",
    lindex, arity 3, [READONLY | QUICK], [at(1, RO | ACCESS)]
}
fn lindex(cx: &mut Context, args: Args) -> Result {
    let element = match cx.db.read::<List>(args[1])? {
        Some(list) => parse_index(args[2], list.len())?.and_then(|index| list.get(index)),
        None => None,
    };
    cx.reply.bulk_or_null(element);
    Ok(())
}

/// The index from the head, if a list of `len` elements has it.
pub fn parse_index(arg: &[u8], len: usize) -> Result<Option<usize>> {
    integer(arg).map(|index| index_range(index, index, len).next())
}

command! {
    /// Reads the elements from `start` to `stop`, both included. A negative index counts from the end.
    LRANGE = "lrange" "key start:int stop:int" -> "[string]",
    lrange, arity 4, [READONLY | QUICK], [at(1, RO | ACCESS)]
}
fn lrange(cx: &mut Context, args: Args) -> Result {
    let (start, stop, empty) = (integer(args[2])?, integer(args[3])?, List::default());
    let list = cx.db.read(args[1])?.unwrap_or(&empty);
    let elements = list.range(index_range(start, stop, list.len()));
    cx.server.slowlog.expect(elements.len());
    cx.reply.array(elements.len());
    elements.for_each(|element| cx.reply.bulk(element));
    Ok(())
}

command! {
    /// Finds the index of an element. RANK picks a later match or, if negative, searches from the tail.
    /// COUNT asks for several, or with 0 for all. MAXLEN limits how many elements are compared.
    LPOS = "lpos" "key element [RANK rank:int] [COUNT num-matches:int] [MAXLEN len:int]" -> "COUNT => [integer]; integer?",
    lpos, arity -3, [READONLY], [at(1, RO | ACCESS)]
}
fn lpos(cx: &mut Context, args: Args) -> Result {
    let Search { rank, count, compared } = Search::parse(&args[3..])?;
    let empty = List::default();
    let list = cx.db.read(args[1])?.unwrap_or(&empty);
    let mut found =
        matches(list, args[2], origin_of(rank), compared).skip(to_usize(rank.abs() - 1));
    if let Some(count) = count {
        let pending = cx.reply.begin();
        let len = found.take(count).map(|index| cx.reply.count(index)).fold(0, |len, ()| len + 1);
        cx.reply.finish(pending, Reply::array, len);
    } else if let Some(index) = found.next() {
        cx.reply.count(index);
    } else {
        cx.reply.null();
    }
    Ok(())
}

/// The indices of the elements that equal `wanted`, among the `compared` nearest to an end.
pub fn matches(
    list: &List,
    wanted: &[u8],
    from: End,
    compared: usize,
) -> impl Iterator<Item = usize> {
    let elements = (0..compared).zip(list.iter_from(from));
    elements
        // Elements tend to share a prefix, so the last byte rules most of them out.
        .filter(move |&(_, element)| element.last() == wanted.last() && element == wanted)
        .map(move |(steps, _)| index_from(from, steps, list.len()))
}

struct Search {
    rank: i64,
    count: Option<usize>,
    compared: usize,
}

impl Search {
    fn parse(args: Args) -> Result<Self> {
        let limit =
            |arg, error| integer_in(arg, 0, i64::MAX, error).map(crate::commands::args::limit);
        let mut search = Self { rank: 1, count: None, compared: usize::MAX };
        let mut options = Options(args);
        while !options.is_empty() {
            if let Some(rank) = options.value("RANK") {
                search.rank = integer_between(rank, -i64::MAX, i64::MAX)?;
                if search.rank == 0 {
                    return Err(Error::Text(
                        "ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... \
                        or use negative to start from the end of the list",
                    ));
                }
            } else if let Some(count) = options.value("COUNT") {
                search.count = Some(limit(count, "ERR COUNT can't be negative")?);
            } else if let Some(len) = options.value("MAXLEN") {
                search.compared = limit(len, "ERR MAXLEN can't be negative")?;
            } else {
                return Err(Error::Syntax);
            }
        }
        Ok(search)
    }
}

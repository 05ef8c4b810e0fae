//! Integers of any width, packed into a string.

use super::{bit_offset, edit_bits};
use crate::commands::args::{Options, choice, integer};
use crate::commands::{Args, Command, Context, command};
use crate::resp::{Error, Reply, Result, parse_i64};
use crate::types::bits::{Field, Overflow};

pub const COMMANDS: &[Command] = &[BITFIELD, BITFIELD_RO];

command! {
    /// Reads, sets and increments integers inside a string. An encoding is `i1` to `i64` or `u1` to `u63`;
    /// an offset is in bits or, as `#2`, in fields. SET gives the old value and INCRBY the new one.
    /// OVERFLOW holds for the operations after it; under FAIL, one that does not fit gives null.
    BITFIELD = "bitfield" "key [<GET encoding offset | OVERFLOW <WRAP | SAT | FAIL> | SET encoding offset value:int | INCRBY encoding offset increment:int>...]" -> "[integer?]",
    |cx, args| bitfield(cx, args, true), arity -2, [WRITE | DENYOOM | QUICK], [at(1, RW | ACCESS | UPDATE | VARIABLE_FLAGS)]
}
command! {
    /// As BITFIELD, with GET alone.
    BITFIELD_RO = "bitfield_ro" "key [<GET encoding offset>...]" -> "[integer]",
    |cx, args| bitfield(cx, args, false), arity -2, [READONLY | FAST], [at(1, RO | ACCESS)]
}
fn bitfield(cx: &mut Context, args: Args, may_write: bool) -> Result {
    let operations = parse(&args[2..])?;
    let writes = operations.iter().filter(|operation| operation.action != Action::Get);
    cx.reply.array(operations.len());
    match writes.map(|write| write.offset + write.field.width()).max() {
        None => {
            let bytes = cx.db.read_string(args[1])?.unwrap_or_default();
            operations.iter().for_each(|get| cx.reply.integer(get.field.read(bytes, get.offset)));
            Ok(())
        }
        Some(bits) if may_write => edit_bits(&mut cx.db, args[1], bits, &mut |bytes| {
            operations.iter().filter(|operation| operation.run(bytes, &mut cx.reply)).count() > 0
        }),
        Some(_) => Err(Error::Text("ERR BITFIELD_RO only supports the GET subcommand")),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Get,
    Set,
    Increment,
}

struct Operation {
    action: Action,
    field: Field,
    offset: u64,
    operand: i64,
    overflow: Overflow,
}

impl Operation {
    /// Replies, and says whether the string changed.
    fn run(&self, bytes: &mut [u8], reply: &mut Reply) -> bool {
        let old = self.field.read(bytes, self.offset);
        let wanted = match self.action {
            Action::Get => old.into(),
            // To an unsigned field, a negative value is too large rather than too small.
            Action::Set if !self.field.is_signed() => self.operand.cast_unsigned().into(),
            Action::Set => self.operand.into(),
            Action::Increment => i128::from(old) + i128::from(self.operand),
        };
        let Some(new) = self.field.fit(wanted, self.overflow) else {
            reply.null();
            return false;
        };
        reply.integer(if self.action == Action::Increment { new } else { old });
        if new != old {
            self.field.write(bytes, self.offset, new);
        }
        new != old
    }
}

fn parse(args: Args) -> Result<Vec<Operation>> {
    let (mut options, mut operations, mut overflow) = (Options(args), Vec::new(), Overflow::Wrap);
    while !options.is_empty() {
        if let Some(name) = options.value("OVERFLOW") {
            let index = choice(name, "WRAP SAT FAIL")
                .map_err(|_| Error::Text("ERR Invalid OVERFLOW type specified"))?;
            overflow = [Overflow::Wrap, Overflow::Saturate, Overflow::Fail][index];
            continue;
        }
        let action = [Action::Get, Action::Set, Action::Increment]
            [choice(options.take()?, "GET SET INCRBY")?];
        let (encoding, offset) = (options.take()?, options.take()?);
        let operand = if action == Action::Get { b"0" } else { options.take()? };
        let field = parse_field(encoding)?;
        let offset = parse_offset(offset, field)?;
        operations.push(Operation { action, field, offset, operand: integer(operand)?, overflow });
    }
    Ok(operations)
}

fn parse_field(arg: &[u8]) -> Result<Field> {
    let field = match arg {
        [sign @ (b'i' | b'u'), width @ ..] => {
            parse_i64(width).and_then(|width| Field::new(*sign == b'i', width))
        }
        _ => None,
    };
    field.ok_or(Error::Text(
        "ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.",
    ))
}

fn parse_offset(arg: &[u8], field: Field) -> Result<u64> {
    bit_offset(match arg {
        [b'#', index @ ..] => {
            parse_i64(index).and_then(|index| index.checked_mul(field.width() as i64))
        }
        _ => parse_i64(arg),
    })
}

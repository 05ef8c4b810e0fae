//! Sets.

mod algebra;
mod members;
mod random;

use crate::resp::Reply;
use crate::types::Set;

pub const FAMILY: super::Family = super::Family {
    group: "set",
    commands: &[members::COMMANDS, random::COMMANDS, algebra::COMMANDS],
};

fn reply_members(reply: &mut Reply, set: &Set) {
    reply.set(set.len());
    set.for_each(&mut |member| reply.bulk(member));
}

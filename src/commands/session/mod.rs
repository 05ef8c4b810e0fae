//! Redis's group "connection": what a client does with its own connection, and with others'.

mod client;
mod clients;
mod handshake;
mod live;
mod tracking;

pub const FAMILY: super::Family = super::Family {
    group: "connection",
    commands: &[
        handshake::COMMANDS,
        client::COMMANDS,
        clients::COMMANDS,
        tracking::COMMANDS,
        live::COMMANDS,
    ],
};

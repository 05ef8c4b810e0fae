//! A client's state as bytes, so that another engine can carry on with it.
//!
//! A live query keeps only its database, as its client runs it again. The keys under WATCH are left
//! out: they may change while no engine watches them, so the next EXEC fails.

use super::{ClientId, Engine, Message, Request, Status, Ticket};
use crate::connection::{Topic, Tracking, TrackingMode, Transaction, Wait};
use crate::keyspace::DATABASES;
use crate::resp::Protocol;
use crate::resp::frame::{Reader, put_bytes, put_numbers};

const TRACKING_MODES: [TrackingMode; 4] =
    [TrackingMode::Reads, TrackingMode::OptIn, TrackingMode::OptOut, TrackingMode::Broadcast];

impl Engine {
    /// Appends a client's state. Says whether the client may get pushes.
    pub fn export_client(&mut self, id: ClientId, out: &mut Vec<u8>) -> bool {
        if !self.cx.switch_to(id) {
            return false;
        }
        let (client, server) = (&*self.cx.client, &self.cx.server);
        let is_watching = client.watch_broken || !client.watched.is_empty();
        put_numbers(out, &[client.db as u64, client.protocol as u64, client.authenticated.into()]);
        put_numbers(out, &[is_watching.into(), client.monitoring.into(), client.no_touch.into()]);
        put_bytes(out, &client.name);
        for names in &client.subscriptions {
            put_numbers(out, &[names.len() as u64]);
            names.iter().for_each(|name| put_bytes(out, name));
        }
        let queries = server.live.of_client(id);
        let has_queries = queries.len() > 0;
        put_numbers(out, &[queries.len() as u64]);
        queries.for_each(|(number, db)| put_numbers(out, &[number.into(), db as u64]));
        put_numbers(out, &[client.transaction.is_some().into(), client.tracking.is_some().into()]);
        if let Some(transaction) = &client.transaction {
            put_numbers(out, &[transaction.len as u64, transaction.aborted.into()]);
            put_bytes(out, &transaction.queued);
        }
        if let Some(tracking) = &client.tracking {
            put_numbers(
                out,
                &[tracking.mode as u64, tracking.no_loop.into(), tracking.prefixes.len() as u64],
            );
            tracking.prefixes.iter().for_each(|prefix| put_bytes(out, prefix));
        }
        let waits = server.waits.iter().map(|(_, wait)| wait).chain(&self.paused);
        for Wait { ticket, protocol, db, block, .. } in waits.filter(|wait| wait.client == id) {
            put_numbers(
                out,
                &[
                    u64::from(*ticket),
                    *protocol as u64,
                    *db as u64,
                    block.deadline.unwrap_or(0) as u64,
                ],
            );
            put_bytes(out, &block.args);
        }
        client.is_subscribed() || client.monitoring || client.tracking.is_some() || has_queries
    }

    pub fn is_waiting(&self, id: ClientId) -> bool {
        let mut waits = self.cx.server.waits.iter().map(|(_, wait)| wait).chain(&self.paused);
        waits.any(|wait| wait.client == id)
    }

    /// Gives a new client an exported state, and runs those of its waits again that are `open`.
    pub fn import_client(
        &mut self,
        id: ClientId,
        state: &[u8],
        open: &mut dyn FnMut(Ticket) -> bool,
    ) -> Option<()> {
        let (mut reader, cx) = (Reader(state), &mut self.cx);
        let [db, protocol, authenticated, is_watching, monitoring, no_touch] = reader.numbers()?;
        cx.switch_to(id).then_some(())?;
        let (client, server) = (&mut *cx.client, &mut cx.server);
        (client.protocol, client.authenticated) = (protocol_of(protocol), authenticated != 0);
        (client.watch_broken, client.monitoring, client.no_touch) =
            (is_watching != 0, monitoring != 0, no_touch != 0);
        server.monitors.extend(client.monitoring.then_some(id));
        client.name = reader.bytes()?.to_vec();
        for topic in Topic::ALL {
            for _ in 0..reader.varint()? {
                server.pubsub.subscribe(client, topic, reader.bytes()?);
            }
        }
        for _ in 0..reader.varint()? {
            let [number, db] = reader.numbers()?;
            server.live.arm(id, number as u32, db as usize % DATABASES, Vec::new());
        }
        let [has_transaction, has_tracking] = reader.numbers()?;
        let transaction =
            if has_transaction == 0 { None } else { Some(read_transaction(&mut reader)?) };
        if has_tracking != 0 {
            client.tracking = Some(read_tracking(&mut reader)?);
            server.tracking.clients.push(id);
        }
        cx.review_watching();
        while self.import_wait(id, &mut reader, open).is_some() {}
        let client = self.cx.find_client(id)?;
        (client.db, client.transaction) = (db as usize % DATABASES, transaction);
        Some(())
    }

    fn import_wait(
        &mut self,
        client: ClientId,
        reader: &mut Reader,
        open: &mut dyn FnMut(Ticket) -> bool,
    ) -> Option<()> {
        let ([ticket, protocol, db, deadline], framed) = (reader.numbers()?, reader.bytes()?);
        let (ticket, protocol) = (ticket as Ticket, protocol_of(protocol));
        if !open(ticket) {
            return Some(());
        }
        self.cx.find_client(client)?.db = db as usize % DATABASES;
        let (status, tape) = self.aside(framed, protocol, &|engine, args| {
            engine.execute(client, Request { command: None, args, protocol, ticket })
        });
        let server = &mut self.cx.server;
        let newest = server
            .waits
            .iter()
            .next_back()
            .filter(|(_, wait)| (wait.client, wait.ticket) == (client, ticket));
        if status == Status::Replied {
            server.outbox.send(client, Message::Reply(ticket, tape));
        } else if let Some((id, _)) = newest.filter(|_| deadline != 0) {
            // Its timeout counts from the first run, not from this one.
            let mut wait = server.waits.remove(id)?;
            wait.block.deadline = Some(deadline as i64);
            server.waits.add(*wait);
            self.cx.db.clock.wake_at(deadline as i64);
        }
        Some(())
    }
}

fn protocol_of(code: u64) -> Protocol {
    if code == Protocol::Resp3 as u64 { Protocol::Resp3 } else { Protocol::Resp2 }
}

fn read_transaction(reader: &mut Reader) -> Option<Transaction> {
    let [len, aborted] = reader.numbers()?;
    Some(Transaction {
        len: len as usize,
        aborted: aborted != 0,
        queued: reader.bytes()?.to_vec(),
        ..Transaction::default()
    })
}

fn read_tracking(reader: &mut Reader) -> Option<Tracking> {
    let [mode, no_loop, prefixes] = reader.numbers()?;
    let mut tracking = Tracking {
        mode: *TRACKING_MODES.get(mode as usize)?,
        no_loop: no_loop != 0,
        ..Tracking::default()
    };
    for _ in 0..prefixes {
        tracking.prefixes.push(reader.bytes()?.into());
    }
    Some(tracking)
}

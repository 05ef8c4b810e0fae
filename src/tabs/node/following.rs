//! A node's work for its own clients: reaching the owner, wherever it is, and judging it.

use super::Node;
use crate::resp::frame::{Reader, put_varint};
use crate::tabs::election::{Header, Leader, PROBE_MS, Verdict, kind};
use crate::tabs::{EVERYONE, Host, PeerId};

impl<H: Host> Node<H> {
    /// Takes in another context's announcement that it is the owner.
    pub(super) fn follow(&mut self, mut reader: Reader) -> Option<()> {
        let [id, database, term] = reader.numbers()?;
        let leader = Leader { id, database, term };
        match self.leader {
            Some(known) if !leader.replaces(&known) => {}
            // Either this node is about to hear that its lock was stolen, or the other one is.
            Some(_) if self.reign.is_some() => self.load(),
            None if self.reign.is_some() => {}
            _ => self.turn_to(leader),
        }
        Some(())
    }

    pub(super) fn turn_to(&mut self, leader: Leader) {
        self.leader = Some(leader);
        self.patience.renew();
        for member in &mut self.members {
            member.is_known = false;
            member.client.rejoin();
        }
    }

    /// Says whether there were any.
    pub(super) fn send_requests(&mut self) -> bool {
        let Some(leader) = self.leader else { return false };
        let (now, mut has_sent) = (self.host.now(), false);
        let buffers = self.members.iter().map(|member| member.client.backlog()).sum();
        for member in self.members.iter_mut().filter(|member| member.is_attached) {
            let mut message = Vec::new();
            if self.reign.is_none() {
                message = Header::begin(kind::REQUEST, self.has_lua);
                put_varint(&mut message, leader.id);
            }
            if !member.client.request(now, &mut message) {
                continue;
            }
            has_sent = true;
            if let Some(reign) = &mut self.reign {
                reign.owner.host_buffers = buffers;
                reign.owner.receive(&message);
            } else {
                self.host.post(if member.is_known { member.client.id } else { EVERYONE }, &message);
            }
        }
        has_sent
    }

    pub(super) fn take_response(&mut self, peer: PeerId, response: &[u8]) {
        if let Some(member) = self.member(peer)
            && member.client.receive(response)
        {
            member.is_known = true;
            self.heard_at = self.host.now();
            self.patience.reward();
        }
    }

    pub(super) fn probe_time(&self) -> Option<i64> {
        self.members
            .iter()
            .any(|member| member.client.is_listening())
            .then_some(self.heard_at + PROBE_MS)
    }

    /// Steals the lock from an owner that leaves calls unanswered and shows no progress.
    pub(super) fn watch_leader(&mut self) {
        if self.reign.is_some() || self.is_finished {
            return self.patience.renew();
        }
        let now = self.host.now();
        let is_waiting = self.members.iter().any(|member| !member.client.is_idle());
        if !is_waiting {
            self.patience.renew();
            if self.probe_time().is_none_or(|at| (1..=PROBE_MS).contains(&(at - now))) {
                return;
            }
            self.members
                .iter_mut()
                .find(|member| member.client.is_listening())
                .into_iter()
                .for_each(|member| member.client.resend());
        }
        match self.patience.judge(now, self.rng.next_u64()) {
            Verdict::Wait => {}
            Verdict::Steal => self.stand(true),
            // The owner may be well, and have taken a client for gone or missed this node's arrival.
            Verdict::Warn => {
                self.broadcast(kind::WHO);
                for member in self.members.iter_mut().filter(|member| !member.client.is_idle()) {
                    member.is_known = false;
                    member.client.resend();
                }
            }
        }
        self.send_requests();
    }
}

//! Time, which comes from the host. Reading it costs as much as a whole GET, so it is read only
//! when a command needs it, and then once: it stands still for the command, transaction or script.
//!
//! Every access also stamps its key, for eviction and OBJECT IDLETIME. That needs no exact time, so
//! during a burst of commands one reading serves many stamps. A burst asks for a tick, which ends it.

/// A stamp counts units of 8 ms, and wraps after 397 days.
pub const STAMP_SHIFT: u32 = 3;
/// This many stamps within one millisecond begin a burst.
const BURST_START: u32 = 200;
const STAMPS_A_READING: u32 = 64;
const BURST_TICK_MS: i64 = 100;

pub struct Clock {
    source: Box<dyn Fn() -> i64>,
    reading: i64,
    /// Whether the running command has a reading.
    is_read: bool,
    /// The stamps taken since the reading last changed.
    streak: u32,
    /// The stamps that may still use the last reading.
    credit: u32,
    /// Read the time for every stamp: a test's clock can jump, with no tick, at any moment.
    pub exact: bool,
    /// The time at which the host was told to tick.
    alarm: i64,
    alarm_moved: bool,
}

impl Clock {
    /// `source` gives Unix time in milliseconds.
    pub fn new(source: Box<dyn Fn() -> i64>) -> Self {
        Self {
            source,
            reading: 0,
            is_read: false,
            streak: 0,
            credit: 0,
            exact: false,
            alarm: i64::MAX,
            alarm_moved: false,
        }
    }

    /// Lets time move on, between commands.
    #[inline(always)]
    pub fn release(&mut self) {
        self.is_read = false;
    }

    /// Holds time at `now` until the next release.
    pub fn hold(&mut self, now: i64) {
        (self.reading, self.is_read) = (now, true);
    }

    #[inline]
    pub fn now(&mut self) -> i64 {
        if !self.is_read {
            self.hold((self.source)());
        }
        self.reading
    }

    /// The milliseconds that have really passed since a reading.
    pub fn since(&self, reading: i64) -> i64 {
        (self.source)().saturating_sub(reading)
    }

    /// The time, if the running command has read it.
    pub fn held(&self) -> Option<i64> {
        self.is_read.then_some(self.reading)
    }

    /// The time, to a few milliseconds.
    #[inline(always)]
    pub fn roughly(&mut self) -> i64 {
        match self.credit.checked_sub(1) {
            Some(credit) => self.credit = credit,
            None if self.is_read => {}
            None => self.read_roughly(),
        }
        self.reading
    }

    /// Asks for a tick at `at`, unless one is due sooner.
    #[inline]
    pub fn wake_at(&mut self, at: i64) {
        if at < self.alarm {
            (self.alarm, self.alarm_moved) = (at, true);
        }
    }

    /// Whether a tick is now wanted sooner than the host was told.
    #[inline(always)]
    pub fn alarm_moved(&self) -> bool {
        self.alarm_moved
    }

    /// Gives the time of the next tick to tell the host, from the earliest deadline that there is.
    pub fn set_alarm(&mut self, deadline: Option<i64>) -> Option<i64> {
        let burst_end =
            (self.streak >= BURST_START).then_some(self.reading.saturating_add(BURST_TICK_MS));
        let alarm = deadline.into_iter().chain(burst_end).min();
        (self.alarm, self.alarm_moved) = (alarm.unwrap_or(i64::MAX), false);
        alarm
    }

    pub fn end_burst(&mut self) {
        (self.streak, self.credit) = (0, 0);
    }

    fn read_roughly(&mut self) {
        let before = self.reading;
        let elapsed = self.now().abs_diff(before);
        let goes_on = elapsed <= u64::from(self.streak >= BURST_START) && !self.exact;
        self.streak = if goes_on { BURST_START.min(self.streak + 1) } else { 0 };
        if self.streak >= BURST_START {
            self.credit = STAMPS_A_READING;
            self.wake_at(self.reading.saturating_add(BURST_TICK_MS));
        }
    }
}

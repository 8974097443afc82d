//! The user's time zone, which the host tells one instant at a time.

use jiff::Timestamp;
use shadowlens_api::times::Zone;

use crate::host::Host;

pub fn zone(host: &dyn Host) -> Zone<impl Fn(Timestamp) -> i32> {
    Zone(|at: Timestamp| host.utc_offset(at.as_second()))
}

/// A moment as the engine must be told it, since that knows only the present offset.
pub fn moment(host: &dyn Host, typed: &str) -> String {
    zone(host).pin(typed, crate::memory::now(host))
}

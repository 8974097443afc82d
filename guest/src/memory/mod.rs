//! What the memory tools share: judging reopen rules and risk, and the wording of entries.

pub mod briefing;
mod conditions;
pub mod pulse;
pub mod reviews;
pub mod text;

use jiff::Timestamp;

use crate::host::Host;

pub fn now(host: &dyn Host) -> Timestamp {
    Timestamp::from_second(host.now()).unwrap_or_default()
}

/// Of a route and its twin that reads the project's own git too, the one that the policy allows.
pub fn widest_route(host: &dyn Host, name: &str) -> String {
    let prefix = if host.holds(&format!("app.git.memory.{name}")) { "/git" } else { "" };
    format!("{prefix}/memory/{name}")
}

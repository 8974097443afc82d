//! The commands, each a thin layer over the engine or the tools.

pub mod audit;
pub mod audit_log;
pub mod call;
pub mod check;
pub mod status;
pub mod tracking;

//! The commands, each a thin layer over the engine or the tools.

pub mod call;
pub mod status;
pub mod tracking;

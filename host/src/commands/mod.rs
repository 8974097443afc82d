//! The commands for people.

pub mod audit;
pub mod audit_log;
pub mod bisect;
pub mod blame;
pub mod browse;
pub mod call;
pub mod check;
mod checkout;
pub mod comments;
pub mod connect;
pub mod doctor;
pub mod lens;
pub mod memory;
mod orphans;
pub mod pack;
mod private;
mod project;
pub mod restore;
pub mod revert;
pub mod scratch;
pub mod service;
pub mod status;
pub mod tests;
pub mod tracking;
pub mod turns;
pub mod ui;

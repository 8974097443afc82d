//! Tells what the project's own git did to the files from what people and assistants did.
//!
//! Invariant: what a switch, pull, merge, rebase, reset or stash brought is a snapshot of its own, of
//! [`Kind::Git`](crate::Kind::Git), and the files as they were before it are in `HEAD` too. Git is
//! never started, and a repository that cannot be read fails no snapshot.
//!
//! `git restore`, `git checkout FILE` and `git clean` leave no record, so they count as edits.

mod brought;
mod checkout;
mod credit;
mod draft;
mod moves;
mod row;

pub use checkout::Checkout;
pub(crate) use credit::put_child;
pub(crate) use draft::{Draft, Files};
pub(crate) use row::Look;

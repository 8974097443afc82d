//! End-to-end tests: the real binary, the real component and real git, over real stdio.

mod audit;
mod contract;
mod crashes;
mod daemon;
mod git_import;
mod inspect;
mod lens;
mod map;
mod memory;
mod memory_and_code;
mod misbehaving;
mod own_git;
mod packs;
mod page;
mod policy;
mod projects;
mod protocol;
mod restore;
mod rules;
mod sessions;
mod shadowgit_app;
mod sharing;
mod snapshots;
mod support;
mod swap;

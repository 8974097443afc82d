//! The projects: their registry, watcher and settings, and saving. It hands out an immutable view of
//! one snapshot, and knows no feature.

mod automatic;
mod credit;
mod doubts;
mod feature;
mod identity;
#[cfg(all(test, target_os = "linux"))]
mod missed_writes;
mod moving;
pub mod paths;
pub mod progress;
mod registry;
mod settings;
mod state;
mod status;
mod tidying;
mod view;
mod watch;
mod writer;

pub use credit::credited_base;
pub use feature::{Feature, Forget};
pub use identity::{location, moved_to, to_delete};
pub use registry::Registry;
pub use state::{Origin, OwnBranch, Project};
pub use status::{skipped_file, skipped_files, stamp, status_on_disk};
pub use view::View;
pub use writer::{Search, Writer};

//! The projects: their registry, watcher and settings, and saving. It hands out an immutable view of
//! one snapshot, and knows no feature.

mod automatic;
mod credit;
mod identity;
mod moving;
pub mod paths;
mod registry;
mod settings;
mod state;
mod status;
mod tidying;
mod view;
mod watch;

pub use credit::credited_base;
pub use identity::{location, moved_to, to_delete};
pub use registry::Registry;
pub use state::{Feature, Forget, Origin, OwnBranch, Project, Search, Writer};
pub use status::{skipped_file, skipped_files, stamp, status_on_disk};
pub use view::View;

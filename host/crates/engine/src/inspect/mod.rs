//! Reading and searching a snapshot's files, and context packs.

mod files;
mod packs;

pub use files::LastListing;
pub use packs::Packs;
use shadowlens_api::inspect::{GetFiles, Search};
use shadowlens_api::pack::{ExportPack, ReadPack, ReadPackWithGit, WritePack, WritePackWithGit};

use crate::memory::Counting;
use crate::server::Routes;

pub fn routes(routes: &mut Routes) {
    routes.on::<GetFiles>(files::files);
    routes.on::<Search>(files::search);
    routes.on::<ReadPack>(|project, asked| packs::read(project, asked, Counting::Snapshots));
    routes.on::<ReadPackWithGit>(|project, asked| packs::read(project, asked, Counting::OwnGitToo));
    routes.on::<WritePack>(|project, asked| packs::write(project, asked, Counting::Snapshots));
    routes.on::<WritePackWithGit>(|project, asked| packs::write(project, asked, Counting::OwnGitToo));
    routes.on::<ExportPack>(packs::export);
}

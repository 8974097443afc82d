//! An engine for one check of a folder that need not be tracked. It serves only the facts for rules,
//! writes nothing, and ends with the process.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use shadowlens_codemap::{CodeMap, is_plainly_test};
use shadowlens_home::Error;
use shadowlens_home::endpoint::Endpoint;

use crate::failure::Failure;
use crate::http::{self, Call};
use crate::rule_routes::Subject;
use crate::sources::FolderFiles;

pub async fn serve_checkout(root: &Path) -> Result<Endpoint, Error> {
    let (listener, endpoint) = http::listen().await.map_err(Error::io(root))?;
    let (root, mapped) = (root.to_owned(), OnceLock::new());
    let answer = Arc::new(move |call: &Call| {
        let mapped = mapped.get_or_init(|| {
            let (files, empty) = (
                FolderFiles::read(&root, &|path| !is_plainly_test(path)).map_err(|it| it.message)?,
                CodeMap::default(),
            );
            Ok::<_, String>((Arc::new(empty.update(&empty.edits_towards(&files.mapped), &files)?), files))
        });
        let (map, sources) = mapped.as_ref().map_err(Failure::internal)?;
        Subject { root: &root, map: map.clone(), sources, comparison: None }
            .answer(call.route(), &call.input()?)
    });
    // The map is made while the caller loads its component.
    let early = answer.clone();
    std::thread::spawn(move || early(&Call::default()));
    tokio::spawn(axum::serve(listener, http::router(answer, &endpoint)).into_future());
    Ok(endpoint)
}

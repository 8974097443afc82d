//! Frozen. The routes that checked arguments, merged words and wrote sentences in the first release
//! must go on answering as they did, for the components and programs written against it.
//!
//! Today's guest does all that itself, over the routes that give facts. So nothing here follows a
//! change there, and nothing else uses this module. Pinned by `tests/e2e/released`.

mod lens;
mod map;
mod sentences;
mod words;

use shadowlens_api::lens::{GetLens, WriteLensWords};
use shadowlens_api::map::{GetContext, GetMap};
use shadowlens_api::rules::{Each, GetEvidence};

use crate::code;
use crate::failure::{Failure, Result};
use crate::server::Routes;

const MAX_TARGETS: usize = 20;
const MAX_LIMIT: u32 = 1000;

pub fn routes(routes: &mut Routes) {
    routes.on::<GetMap>(|project, asked| {
        check_limit(asked.limit)?;
        let mut answer = code::map(project, asked)?;
        map::capitalise_map(&mut answer.first);
        Ok(answer)
    });
    routes.on::<GetContext>(|project, asked| {
        check_targets(asked.files.len() + asked.symbols.len())?;
        check_limit(asked.limit)?;
        let mut answer = code::context(project, asked)?;
        map::capitalise_context(&mut answer.first);
        Ok(answer)
    });
    routes.on::<GetEvidence>(|project, asked| {
        let facts = code::link_facts(project, asked)?.items;
        Ok(Each {
            items: facts
                .iter()
                .map(|link| link.as_ref().map(sentences::evidence).unwrap_or_default())
                .collect(),
        })
    });
    routes.on::<GetLens>(lens::lens);
    routes.on::<WriteLensWords>(words::write);
}

fn check_limit(limit: Option<u32>) -> Result<()> {
    if limit.is_none_or(|limit| (1..=MAX_LIMIT).contains(&limit)) {
        return Ok(());
    }
    Err(Failure::bad_request(format!("`limit` must be 1 to {MAX_LIMIT}. Use `offset` to read further.")))
}

fn check_targets(targets: usize) -> Result<()> {
    if (1..=MAX_TARGETS).contains(&targets) {
        return Ok(());
    }
    Err(Failure::bad_request(format!("Name 1 to {MAX_TARGETS} `files` and `symbols` in all, not {targets}.")))
}

//! What `search` answers.

use shadowlens_api::inspect::{Found, SearchKind, SearchQuery};

use crate::view::View;
use crate::{Result, configs, environment, first, page, refuse, services};

pub const UNREAD: usize = 10;
/// Places that are given for each name, unless a query asks about some names only.
const FEW_PLACES: usize = 3;
const MANY_PLACES: usize = 50;

impl View<'_> {
    pub fn search(&self, asked: &SearchQuery) -> Result<Found> {
        let (scope, query) = (&asked.scope, asked.query.as_deref().filter(|it| !it.is_empty()));
        let mut files = self.select(scope)?;
        files.retain(|it| !it.is_link);
        let part = query.unwrap_or_default().trim().to_lowercase();
        let is_wanted = |name: &str| name.to_lowercase().contains(&part);
        let places = if query.is_some() { MANY_PLACES } else { FEW_PLACES };
        Ok(match (asked.kind, query) {
            (SearchKind::Text | SearchKind::Regex, Some(query)) => self.grep(query, asked, &files)?,
            (SearchKind::Definitions, _) => self.definitions(query, asked, &files)?,
            (SearchKind::References, Some(query)) => self.references(query, asked, &files)?,
            (SearchKind::Text | SearchKind::Regex | SearchKind::References, None) => {
                refuse!("This kind of search needs a `query`.")
            }
            (SearchKind::Env, _) => {
                files.retain(|it| environment::may_name_variables(&it.path));
                let (uses, unread) = self.each_text(&files, environment::variables_in)?;
                let mut all = environment::by_name(uses.concat(), places);
                all.retain(|it| is_wanted(&it.name));
                Found { variables: Some(page(scope, all)), unread: first(UNREAD, unread), ..Found::default() }
            }
            (SearchKind::Config, _) => {
                let mut all = configs::among(files);
                all.retain(|it| is_wanted(&it.file) || is_wanted(&it.name));
                Found { configs: Some(page(scope, all)), ..Found::default() }
            }
            (SearchKind::Dependencies, _) => {
                let (manifests, map) = (self.manifests(&files)?, self.store.map()?);
                let mut dependencies = manifests.dependencies(&map, places);
                let mut services = services::find(&manifests, &map, &files);
                dependencies.retain(|it| is_wanted(&it.name));
                services.retain(|it| {
                    is_wanted(&it.name) || it.evidence.items.iter().any(|it| is_wanted(&it.value))
                });
                Found {
                    dependencies: Some(page(scope, dependencies)),
                    services: Some(page(scope, services)),
                    unread: first(UNREAD, manifests.unread),
                    ..Found::default()
                }
            }
        })
    }
}

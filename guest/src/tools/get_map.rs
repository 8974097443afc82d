use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shadowlens_api::map::{self as api, AreaAnswer, GetMapFacts, MapAnswer, MapQuery};
use shadowlens_api::route::Route;
use shadowlens_api::rules::GetMeanings;
use shadowlens_api::rules::RulesQuery;

use crate::arguments::UnknownKeys;
use crate::host::{Host, Owner, Project};
use crate::paging::Paging;
use crate::project::Repo;
use crate::rules::{self, Rules};
use crate::size::{Shrink, keep};
use crate::text::{self, say};
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, app, written_docs};

pub struct GetMap;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// An area's label or a folder's path. Default: the whole project.
    #[schemars(length(min = 1))]
    area: Option<String>,
    #[serde(flatten)]
    paging: Paging,
    #[serde(flatten)]
    repo: Repo,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    repo: String,
    #[serde(flatten)]
    map: MapAnswer,
    #[serde(skip_serializing_if = "Option::is_none")]
    cut: Option<String>,
}

impl Tool for GetMap {
    const NAME: &str = "get_map";
    const TITLE: &str = "Read the project's map";
    const DESCRIPTION: &str = "See how the project is laid out, without reading files: its areas and layers, which \
        depend on which, its main call chains and its architecture rules. With `area`: that part's files, most used \
        symbols and neighbours.";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: &[&str] = &[GetMapFacts::GRANT, GetMeanings::GRANT];
    const WANTS: &[&str] = &[written_docs::GRANT];
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Ignored;
    type Input = Input;
    type Output = Output;

    fn run(host: &dyn Host, input: Input) -> Result<Answer, Failure> {
        let project = input.repo.resolve(host)?;
        let (Paging { limit, offset }, start_folder) = (input.paging, input.repo.start_folder(host, project));
        let query =
            MapQuery { area: input.area, limit, offset, start_folder, ai_tool: Some(host.client_name()) };
        let map = match project.owner {
            Owner::Engine => from_facts(host, project, &query)?,
            Owner::ShadowGit => from_app(host, project, &query)?,
        };
        Ok(input.paging.answer(host, Output { repo: project.name.clone(), map, cut: None }))
    }
}

fn from_facts(host: &dyn Host, project: &Project, query: &MapQuery) -> Result<MapAnswer, Failure> {
    let (mut map, source) = app::send::<GetMapFacts>(host, project, query)?.read_both()?;
    if query.area.is_none() {
        let scope = RulesQuery { start_folder: query.start_folder.clone(), ..RulesQuery::default() };
        let read = Rules::load(host, project, &source, scope).map(|loaded| loaded.map(|rules| rules.read));
        (map.rules, map.rules_failure) = rules::or_failure(read);
        map.docs = written_docs::summaries(host, project);
    }
    Ok(map)
}

fn from_app(host: &dyn Host, project: &Project, query: &MapQuery) -> Result<MapAnswer, Failure> {
    let reply = app::send::<api::GetMap>(host, project, query)?;
    let map = reply.read_first()?;
    let has_map = if query.area.is_some() { map.area.is_some() } else { map.summary.is_some() };
    if has_map { Ok(map) } else { Err(reply.unknown_shape("it holds no map".to_owned()).into()) }
}

impl Shrink for Output {
    fn text(&self) -> String {
        let mut text = text::map::freshness(&self.repo, &self.map.map_as_of);
        self.map.summary.iter().for_each(|summary| text::map::summary(&mut text, summary));
        self.map.area.iter().for_each(|area| text::map::area(&mut text, area));
        written_docs::tell(&mut text, &self.map.docs);
        text::map::gaps(&mut text, self.map.gaps.as_ref());
        self.map.rules.iter().flatten().for_each(|rules| text::rules::read(&mut text, rules));
        text::rules::failure(&mut text, self.map.rules_failure.as_ref());
        self.cut.iter().for_each(|cut| say!(text, "{cut}"));
        text
    }

    fn shrink(&mut self, items: usize) {
        keep(items, [&mut self.map.map_as_of.changed_files]);
        self.map.docs.truncate(items);
        if let Some(it) = &mut self.map.summary {
            keep(items, [&mut it.layers, &mut it.areas, &mut it.links, &mut it.processes]);
            keep(items, [&mut it.cycles, &mut it.packages]);
        }
        if let Some(AreaAnswer::Area(it)) = &mut self.map.area {
            keep(items, [&mut it.areas, &mut it.files, &mut it.most_depended, &mut it.processes]);
            keep(items, [&mut it.depends_on, &mut it.depended_on_by]);
        }
        self.map
            .rules
            .iter_mut()
            .flatten()
            .for_each(|it| keep(items, [&mut it.rules, &mut it.unread, &mut it.unknown]));
        self.cut = Some(format!(
            "Lists were cut to {items} items. Ask for one `area`, or pass `limit`, to see more."
        ));
    }
}

//! Hands the page's requests on: what is judged or worded to tools, and the rest to the engine.

use anyhow::{Result, anyhow, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use shadowlens_api::browsing::{FindSymbols, GetFileGraph, GetFileText, GetUnseen, GetViewed, MarkViewed};
use shadowlens_api::comments::{AddComment, ChangeComment, ListThreads, SendDrafts};
use shadowlens_api::restore::{GetLastRestore, RestoreFiles, UndoRestore};
use shadowlens_api::revert::RevertChange;
use shadowlens_api::route::Route;
use shadowlens_api::rules::{GetLinkFacts, GetLinks};
use shadowlens_api::timeline::{GetDiff, GetLog, GetRanges, GetRevision};
use shadowlens_api::turns::GetBlame;
use shadowlens_home::projects::{Catalog, Owner};
use shadowlens_home::{EngineClient, Home};
use tokio::sync::OnceCell;

use crate::cli::Serving;
use crate::judge::Judge;
use crate::tools::Tools;

pub struct Backend {
    home: Home,
    serving: Serving,
    engine: EngineClient,
    /// Loaded on first need, so that a broken component or policy leaves the way back open.
    tools: OnceCell<Tools>,
    /// Apart, since a policy may withhold their toolset alone.
    docs: OnceCell<Tools>,
    judge: OnceCell<Judge>,
    /// The path of the project to open with.
    first: Option<String>,
}

#[derive(Deserialize)]
pub struct Request {
    #[serde(default)]
    project: String,
    /// For the engine or the tool to check.
    #[serde(flatten)]
    input: Map<String, Value>,
}

#[derive(Serialize)]
struct Listed {
    name: String,
    path: String,
    owner: Owner,
}

impl Backend {
    pub fn new(home: Home, serving: Serving, first: Option<String>) -> Result<Self> {
        Ok(Self {
            engine: EngineClient::new(home.clone())?,
            tools: OnceCell::new(),
            docs: OnceCell::new(),
            judge: OnceCell::new(),
            home,
            serving,
            first,
        })
    }

    pub async fn answer(&self, name: &str, Request { project, mut input }: Request) -> Result<Value> {
        match name {
            "projects" => self.projects(),
            "get_lens" | "get_map" | "get_code_context" | "check_rules" => {
                let tools =
                    self.tools.get_or_try_init(|| Tools::load(self.home.clone(), &self.serving)).await?;
                input.insert("repo".to_owned(), project.into());
                tools.answer(name, input.into()).await
            }
            "get_docs" => {
                let serving = Serving { toolsets: Some(vec!["docs".to_owned()]), ..self.serving.clone() };
                let tools = self.docs.get_or_try_init(|| Tools::load(self.home.clone(), &serving)).await?;
                input.insert("repo".to_owned(), project.into());
                tools.answer(name, input.into()).await
            }
            "would_break" => {
                let judge =
                    self.judge.get_or_try_init(|| Judge::load(self.home.clone(), &self.serving)).await?;
                let range = serde_json::from_value(input.into())?;
                Ok(serde_json::to_value(judge.findings(&project, &range).await?.findings)?)
            }
            "restore" => self.relay::<RestoreFiles>(&project, input).await,
            "revert" => self.relay::<RevertChange>(&project, input).await,
            "undo" => self.relay::<UndoRestore>(&project, input).await,
            "pulse" => self.relay::<GetRevision>(&project, input).await,
            "ranges" => self.relay::<GetRanges>(&project, input).await,
            "log" => self.relay::<GetLog>(&project, input).await,
            "diff" => self.relay::<GetDiff>(&project, input).await,
            "last_restore" => self.relay::<GetLastRestore>(&project, input).await,
            "file_text" => self.relay::<GetFileText>(&project, input).await,
            "blame" => self.relay::<GetBlame>(&project, input).await,
            "file_graph" => self.relay::<GetFileGraph>(&project, input).await,
            "find_symbols" => self.relay::<FindSymbols>(&project, input).await,
            "new_links" => self.relay::<GetLinks>(&project, input).await,
            "link_facts" => self.relay::<GetLinkFacts>(&project, input).await,
            "comments" => self.relay::<ListThreads>(&project, input).await,
            "add_comment" => self.relay::<AddComment>(&project, input).await,
            "change_comment" => self.relay::<ChangeComment>(&project, input).await,
            "send_comments" => self.relay::<SendDrafts>(&project, input).await,
            "viewed" => self.relay::<GetViewed>(&project, input).await,
            "mark_viewed" => self.relay::<MarkViewed>(&project, input).await,
            "unseen" => self.relay::<GetUnseen>(&project, input).await,
            _ => bail!("The page has no request named {name:?}."),
        }
    }

    async fn relay<R: Route<Response: DeserializeOwned>>(
        &self,
        project: &str,
        input: Map<String, Value>,
    ) -> Result<Value> {
        let request = serde_json::from_value(input.into())
            .map_err(|cause| anyhow!("The request is malformed: {cause}. Reload the page."))?;
        Ok(serde_json::to_value(self.engine.ask_in::<R>(project, &request).await?)?)
    }

    fn projects(&self) -> Result<Value> {
        let all = Catalog::load(&self.home)?.projects.into_iter();
        let mut all: Vec<_> =
            all.map(|it| Listed { name: it.listing.name, path: it.listing.path, owner: it.owner }).collect();
        all.sort_by_key(|it| Some(&it.path) != self.first.as_ref());
        Ok(serde_json::to_value(all)?)
    }
}

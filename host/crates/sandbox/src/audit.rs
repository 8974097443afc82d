//! What a component can reach under the policy, from its binary and its own list of tools.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::binary::{self, Access, Binary, Item};
use crate::grants::{GIT_READ, OWN_GIT_READ, OWN_GIT_WRITE, routes};
use crate::limits::Limits;
use crate::loading::{self, Urgency};
use crate::manifest::Tool;
use crate::policy::Program;
use crate::{LoadError, Policy, Sandbox};

#[derive(Serialize)]
pub struct Audit {
    pub digest: String,
    pub bytes: usize,
    pub imports: Vec<Import>,
    pub exports: Vec<Item>,
    pub tools: Vec<AuditedTool>,
    pub instructions: String,
    /// The folders whose projects are visible. None means all.
    pub project_folders: Option<Vec<String>>,
    /// The paths of the projects that are visible now.
    pub projects: Vec<String>,
    /// What a project's own repository may have git run.
    pub git_runs: Vec<Program>,
    pub limits: Limits,
    /// Each way in which the component goes beyond the policy.
    pub problems: Vec<String>,
}

#[derive(Serialize)]
pub struct Import {
    #[serde(flatten)]
    pub item: Item,
    pub access: Access,
    /// The subcommands on the history and the grants on the own git, or the routes, that some offered tool holds.
    pub granted: Vec<String>,
}

#[derive(Serialize)]
pub struct AuditedTool {
    pub name: String,
    pub toolset: String,
    pub enabled: bool,
    pub offered: bool,
    pub read_only: bool,
    pub needs: Vec<String>,
    pub wants: Vec<String>,
    pub replaces: Option<String>,
    /// Those of its needs and wants that its calls hold.
    pub holds: Vec<&'static str>,
    pub description: String,
    pub input_schema: Map<String, Value>,
    pub output_schema: Option<Map<String, Value>>,
}

impl Audit {
    pub async fn of(sandbox: &Arc<Sandbox>, binary: Binary) -> Result<Self, LoadError> {
        let (policy, engine) = (&sandbox.policy, &sandbox.runtime.engine);
        let (digest, bytes) = (binary.digest.clone(), binary.size());
        let mut problems =
            Vec::from_iter(loading::check_pin(policy, &digest).err().map(|error| error.to_string()));
        let component = loading::compile(sandbox, binary, Urgency::Now).await?;
        let described =
            async { loading::describe(sandbox, &loading::link(sandbox, &component)?, &digest).await };
        let (tools, instructions) = described.await.unwrap_or_else(|error| {
            problems.push(format!("{error} Its tools are unknown."));
            Default::default()
        });
        if !tools.is_empty() {
            problems.extend(loading::check_toolsets(policy, &tools).err().map(|error| error.to_string()));
        }

        let tools: Vec<_> =
            tools.into_iter().map(|tool| AuditedTool::new(policy, tool, &mut problems)).collect();
        let held: BTreeSet<_> = tools.iter().flat_map(|tool| &tool.holds).copied().collect();
        let imports = binary::imports(engine, &component).into_iter().map(|item| {
            let granted = match item.access() {
                Access::Git => {
                    let shadow = policy.subcommands().into_iter().filter(|_| held.contains(GIT_READ));
                    let own = [OWN_GIT_READ, OWN_GIT_WRITE].into_iter().filter(|grant| held.contains(grant));
                    shadow.chain(own).map(str::to_owned).collect()
                }
                Access::App => routes()
                    .filter(|(_, grant)| held.contains(grant))
                    .map(|(route, _)| route.to_string())
                    .collect(),
                _ => Vec::new(),
            };
            Import { access: item.access(), item, granted }
        });
        Ok(Self {
            digest,
            bytes,
            imports: imports.collect(),
            exports: binary::exports(engine, &component),
            tools,
            instructions,
            project_folders: policy.project_folders(),
            projects: sandbox
                .visible_projects()?
                .projects
                .into_iter()
                .map(|project| project.listing.path)
                .collect(),
            git_runs: policy.git_programs().to_vec(),
            limits: policy.limits,
            problems,
        })
    }

    /// One sentence for each difference that a reviewer of `old` would want to know of.
    pub fn changes_since(&self, old: &Self) -> Vec<String> {
        let (before, after) = (old.facts(), self.facts());
        let added = after.difference(&before).map(|fact| format!("added: {fact}"));
        let mut changes: Vec<_> =
            added.chain(before.difference(&after).map(|fact| format!("removed: {fact}"))).collect();
        for (tool, was) in self
            .tools
            .iter()
            .filter_map(|tool| Some((tool, old.tools.iter().find(|it| it.name == tool.name)?)))
        {
            let parts = [
                ("description", tool.description != was.description),
                ("input schema", tool.input_schema != was.input_schema),
                ("output schema", tool.output_schema != was.output_schema),
            ];
            changes.extend(
                parts
                    .iter()
                    .filter(|part| part.1)
                    .map(|(part, _)| format!("changed: the {part} of {}", tool.name)),
            );
        }
        changes
            .extend((self.instructions != old.instructions).then(|| "changed: the instructions".to_owned()));
        changes
    }

    fn facts(&self) -> BTreeSet<String> {
        let imports = self.imports.iter().map(|import| ("import", &import.item));
        let items =
            imports.chain(self.exports.iter().map(|export| ("export", export))).map(|(kind, item)| {
                // A toolchain update moves every WASI version, and means nothing.
                let name = item.name.split('@').next().unwrap_or_default();
                let functions = if name.starts_with("wasi:") { &[] } else { item.functions.as_slice() };
                functions
                    .iter()
                    .map(|function| format!("{kind} {name} {function}"))
                    .chain([format!("{kind} {name}")])
                    .collect::<Vec<_>>()
            });
        let tools = self.tools.iter().map(|tool| {
            let marking = if tool.read_only { "read-only" } else { "not read-only" };
            let needs =
                tool.needs.iter().chain(&tool.wants).map(|need| format!("{} needs {need}", tool.name));
            let needs =
                needs.chain(tool.replaces.iter().map(|other| format!("{} replaces {other}", tool.name)));
            needs.chain([format!("tool {} ({}, {marking})", tool.name, tool.toolset)]).collect()
        });
        items.chain(tools).flatten().collect()
    }
}

impl AuditedTool {
    fn new(policy: &Policy, tool: Tool, problems: &mut Vec<String>) -> Self {
        let (verdict, enabled) = (policy.judge(&tool), policy.toolsets().contains(&tool.toolset));
        if enabled && !verdict.refused.is_empty() {
            let needs = verdict.refused.join(", ");
            problems.push(format!(
                "The tool {} needs {needs}, which the policy does not give, so it is not offered.",
                tool.name
            ));
        }
        if enabled && !verdict.withheld.is_empty() {
            let needs = verdict.withheld.join(", ");
            problems.push(format!(
                "The tool {} is marked read-only, so it is not given {needs}, which writes.",
                tool.name
            ));
        }
        let (offered, read_only) = (enabled && verdict.refused.is_empty(), tool.is_read_only());
        let Tool { name, toolset, needs, wants, replaces, description, input_schema, output_schema, .. } =
            tool;
        let holds = if offered { verdict.grants.0 } else { Vec::new() };
        Self {
            name,
            toolset,
            enabled,
            offered,
            read_only,
            needs,
            wants,
            replaces,
            holds,
            description,
            input_schema,
            output_schema,
        }
    }
}

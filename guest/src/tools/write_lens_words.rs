use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shadowlens_api::lens::{self as api, LensQuery, Range, Words, WordsWritten, WriteWords};
use shadowlens_api::route::Route;
use shadowlens_api::words::{GetLensFacts, GetLensParts, PartsQuery, StoreWords};

use crate::arguments::UnknownKeys;
use crate::host::{Host, Owner, Project};
use crate::lens::words::Shaping;
use crate::lens::{merging, ranges, telling};
use crate::project::Repo;
use crate::text::{count, join, name, names, say};
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, app, written_docs};

pub struct WriteLensWords;

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("required" = ["base", "head"]))]
pub struct Input {
    /// As get_lens gave it.
    base: Option<String>,
    head: String,
    #[serde(flatten)]
    words: Words,
    #[serde(flatten)]
    repo: Repo,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    repo: String,
    #[serde(flatten)]
    written: WordsWritten,
    /// What was cut or dropped, and why.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    adjusted: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
}

impl Tool for WriteLensWords {
    const NAME: &str = "write_lens_words";
    const TITLE: &str = "Write a range's Lens words";
    const DESCRIPTION: &str = "Explain a change to the person who reviews it: a summary, a title and body for each \
        step, a role for each card (`components`), and names for layers and flows. Take the ids, range and length \
        limits from get_lens. Say what the code now does, in plain words. Words for an id replace its earlier ones.";
    const EFFECT: Effect = Effect::Replaces;
    const NEEDS: &[&str] = &[GetLensFacts::GRANT, StoreWords::GRANT];
    const WANTS: &[&str] = &[ranges::GIT_GRANT, written_docs::GRANT];
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Ignored;
    type Input = Input;
    type Output = Output;

    /// `main...HEAD` names both ends.
    fn loosen(arguments: &mut serde_json::Value) {
        if arguments["head"].is_null() && arguments["base"].as_str().is_some_and(|base| base.contains("..")) {
            arguments["head"] = arguments["base"].clone();
        }
    }

    fn run(host: &dyn Host, Input { base, head, words, repo }: Input) -> Result<Answer, Failure> {
        let project = repo.resolve(host)?;
        let mut shaping = Shaping::default();
        let written = match project.owner {
            Owner::Engine => {
                let ranges::Found { range, .. } =
                    ranges::find(host, project, [Some(base.as_deref().unwrap_or_default()), Some(&head)])?;
                shape_and_store(host, project, range, words, &mut shaping)?
            }
            Owner::ShadowGit => {
                ranges::require_hashes([base.as_deref(), Some(&head)])?;
                let request = WriteWords { base, head, author: host.client_name(), words };
                app::ask::<api::WriteLensWords>(host, project, &request)?
            }
        };

        let applied = &written.applied;
        let counts = [
            (applied.steps, "step"),
            (applied.components, "card"),
            (applied.layers, "layer"),
            (applied.flows, "flow"),
        ];
        let counts =
            counts.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun));
        let parts = join(applied.summary.then(|| "the summary".to_owned()).into_iter().chain(counts));
        let parts = if parts.is_empty() { "nothing" } else { &parts };
        let mut text = format!("Worded in the Lens of {}: {parts}.", name(&project.name));
        if !written.ignored.is_empty() {
            say!(text, "Ignored, since the Lens has no such id: {}.", names(&written.ignored));
        }
        shaping.0.iter().for_each(|note| say!(text, "{note}"));
        let next = written_docs::next_step(host, project);
        next.iter().for_each(|next| say!(text, "Next: {next}"));
        Ok(Answer::new(text, &Output { repo: project.name.clone(), written, adjusted: shaping.0, next }))
    }
}

fn shape_and_store(
    host: &dyn Host,
    project: &Project,
    range: Range,
    mut words: Words,
    shaping: &mut Shaping,
) -> Result<WordsWritten, Failure> {
    let asked = PartsQuery { range: range.clone(), ids: merging::ids(&words) };
    let parts = app::ask::<GetLensParts>(host, project, &asked)?.parts;
    let parts = parts.ok_or("Nothing changed in that range, so it has no Lens to word.")?;
    shaping.lengths(&mut words);
    for step in words.steps.iter_mut().filter(|step| parts.steps.contains_key(&step.id)) {
        let query = LensQuery { step: Some(step.id.clone()), ..range.clone().into() };
        let facts = app::ask::<GetLensFacts>(host, project, &telling::facts_for(query))?;
        if let Some(story) = facts.story {
            let told = telling::tell(story, facts.subject, Some(&step.id), telling::Reader::Assistant)?;
            shaping.step(step, &told.lens);
        }
    }
    let (edit, written) = merging::file(range, host.client_name(), words, &parts);
    app::ask::<StoreWords>(host, project, &edit)?;
    Ok(written)
}

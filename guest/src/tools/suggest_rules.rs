use schemars::JsonSchema;
use serde::Deserialize;
use shadowlens_api::route::Route;
use shadowlens_api::rules::{GetLinks, GetMeanings, GetRulesFile, RulesQuery, RulesSource, Suggestions};

use crate::arguments::UnknownKeys;
use crate::host::Host;
use crate::project::{self, Repo};
use crate::rules::pages::Pages;
use crate::rules::{Rules, parse, suggest};
use crate::text::{quoted, say};
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, app};

pub struct SuggestRules;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    repo: Repo,
}

impl Tool for SuggestRules {
    const NAME: &str = "suggest_rules";
    const TITLE: &str = "Suggest architecture rules";
    const DESCRIPTION: &str =
        "List rules that the project already keeps and that .shadowgit-rules does not have.";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: &[&str] = &[GetRulesFile::GRANT, GetMeanings::GRANT, GetLinks::GRANT];
    const TOOLSET: &str = "rules";
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Ignored;
    type Input = Input;
    type Output = Suggestions;

    fn run(host: &dyn Host, Input { repo }: Input) -> Result<Answer, Failure> {
        let project = project::of_engine(repo.resolve(host)?, Self::NAME)?;
        let scope = RulesQuery { start_folder: repo.start_folder(host, project), ..RulesQuery::default() };
        let source = app::ask::<GetRulesFile>(host, project, &scope)?;
        source.rules_unreadable.map_or(Ok(()), Err)?;
        let written = parse::read(&source.rules_text.unwrap_or_default()).rules;
        let links = Pages::fetch(host, project, &scope)?;
        let mut candidates = suggest::candidates(&Vec::from_iter(links.added().map(|(link, _)| link)));
        candidates.retain(|candidate| written.iter().all(|rule| rule.text != *candidate));

        // They go through the same check as written ones, so that none fails it, even a strict one.
        let mut kept = Vec::new();
        for lines in candidates.chunks(parse::MAX_RULES) {
            let source = RulesSource { rules_text: Some(lines.join("\n")), ..RulesSource::default() };
            let Some(rules) = Rules::load(host, project, &source, scope.clone())? else { continue };
            let checked = rules.read.rules.iter().zip(rules.findings_in(&links, &links).named);
            let passing = checked.filter(|(rule, (named, _))| {
                named.is_empty() && rules.read.unknown.iter().all(|unknown| unknown.line != rule.line)
            });
            kept.extend(passing.map(|(rule, _)| rule.text.clone()));
        }
        let room = parse::MAX_RULES - written.len();
        let more = kept.split_off(room.min(kept.len())).len() as u64;

        let mut text = format!("Rules that the project keeps and has not written down ({}):", kept.len());
        kept.iter().for_each(|rule| say!(text, "  {}", quoted(rule)));
        if more > 0 {
            say!(text, "The rules file has no room for {more} more.");
        }
        Ok(Answer::new(text, &Suggestions { rules: kept, more }))
    }
}

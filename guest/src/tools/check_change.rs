use schemars::JsonSchema;
use serde::Deserialize;
use shadowlens_api::lens::Range;
use shadowlens_api::memory::Touched;
use shadowlens_api::turns::SureFindings;

use crate::Failure;
use crate::arguments::UnknownKeys;
use crate::host::Host;
use crate::lens::sure;
use crate::memory::tied::{self, Tied};
use crate::project::{self, Repo};
use crate::text::{say, section};
use crate::tool::{Answer, Effect, Tool};

pub struct CheckChange;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A snapshot's hash.
    base: Option<String>,
    /// A snapshot's hash.
    head: String,
    #[serde(flatten)]
    repo: Repo,
}

impl Tool for CheckChange {
    const NAME: &str = "check_change";
    const TITLE: &str = "Find what is surely wrong with a change";
    const DESCRIPTION: &str = "List a range's problems, certain breaks and newly broken rules. The stop hook \
        passes `message` on to the assistant.";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: &[&str] = sure::GRANTS;
    const WANTS: &[&str] = &[tied::GRANT];
    const TOOLSET: &str = "hook";
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Ignored;
    type Input = Input;
    type Output = SureFindings;

    fn run(host: &dyn Host, Input { base, head, repo }: Input) -> Result<Answer, Failure> {
        let project = project::of_engine(repo.resolve(host)?, Self::NAME)?;
        let range = Range { base, head };
        let findings = sure::findings(host, project, &range)?;
        let message = (findings.total > 0).then(|| {
            let mut text =
                "this turn left the following broken. Mend it, or tell the user why it should stay."
                    .to_owned();
            findings.items.iter().for_each(|finding| say!(text, "{finding}"));
            match findings.total - findings.items.len() as u64 {
                0 => {}
                more => say!(text, "There are {more} more. get_lens lists them."),
            }
            text
        });
        let critical = Tied::load(
            host,
            project,
            Touched { range: Some(range), critical_only: true, ..Touched::default() },
        );
        let reminder = critical.entries().map(|entries| {
            let mut text = String::new();
            section(
                &mut text,
                "this turn changed code that has critical notes. Check your change against them",
                entries,
                String::clone,
            );
            text
        });
        let message = message
            .into_iter()
            .chain(reminder)
            .reduce(|broken, reminder| format!("{broken}\nAlso, {reminder}"));
        let text = message.clone().unwrap_or_else(|| "Nothing is surely wrong.".to_owned());
        Ok(Answer::new(text, &SureFindings { findings, message }))
    }
}

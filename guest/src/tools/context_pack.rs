use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use shadowlens_api::inspect::Excerpt;
use shadowlens_api::pack::ReadPack;
use shadowlens_api::pack::ReadPackWithGit;
use shadowlens_api::pack::WritePack;
use shadowlens_api::pack::WritePackWithGit;
use shadowlens_api::pack::{ChangedFile, Citations, Freshness, Objective, Read, Stored, Validation, Write};
use shadowlens_api::route::Route;
use shadowlens_api::spelling;

use crate::arguments::{UnknownKeys, stray};
use crate::host::{Host, Project};
use crate::project::{self, Repo};
use crate::scope::{Moment, READ_CHARS};
use crate::text::{count, excerpt, fenced, name, one_line, say, section, short};
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, app, pack};

const BUNDLE_CHARS: usize = 12_000;

pub struct ContextPack;

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Generate,
    Validate,
    Freshness,
    List,
    Read,
    Bundle,
    CheckCitations,
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    action: Action,
    /// read. Default: agent-handoff.md.
    artifact: Option<String>,
    /// read.
    #[schemars(range(min = 1))]
    start_line: Option<u32>,
    /// bundle: the task, in a sentence.
    #[schemars(length(min = 1, max = 2000))]
    objective: Option<String>,
    /// bundle: further words to look for.
    #[serde(default)]
    #[schemars(length(max = 20))]
    terms: Vec<String>,
    /// bundle: files to start from.
    #[serde(default)]
    #[schemars(length(max = 20))]
    files: Vec<String>,
    /// bundle: what to save it as.
    name: Option<String>,
    /// bundle: its size. Default: 12000.
    #[schemars(range(min = 1000, max = 200_000))]
    max_chars: Option<usize>,
    /// check_citations: a text with path:line references.
    #[schemars(length(max = 500_000))]
    text: Option<String>,
    #[serde(flatten)]
    moment: Moment,
    #[serde(flatten)]
    repo: Repo,
}

/// Has the one part that the action gives.
#[derive(Default, Serialize, JsonSchema)]
pub struct Output {
    repo: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pack: Option<Stored>,
    #[serde(skip_serializing_if = "Option::is_none")]
    validation: Option<Validation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    freshness: Option<Freshness>,
    #[serde(skip_serializing_if = "Option::is_none")]
    excerpt: Option<Excerpt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bundle: Option<Bundle>,
    #[serde(skip_serializing_if = "Option::is_none")]
    citations: Option<Citations>,
}

#[derive(Serialize, JsonSchema)]
struct Bundle {
    /// None if the policy lets nothing be saved.
    artifact: Option<String>,
    content: String,
}

impl Tool for ContextPack {
    const NAME: &str = "context_pack";
    const TITLE: &str = "Get cited context";
    const DESCRIPTION: &str = "A guide to the project in which claims cite file and line. generate writes it, outside the \
        project; list and read show it; freshness says what changed since; validate checks its hashes. bundle needs no pack, \
        and gives the code, tests and history that matter for one `objective`. check_citations finds the path:line \
        references in a `text` that do not exist.";
    const EFFECT: Effect = Effect::Sets;
    const NEEDS: &[&str] = &[ReadPack::GRANT];
    const WANTS: &[&str] = &[WritePack::GRANT, ReadPackWithGit::GRANT, WritePackWithGit::GRANT];
    const TOOLSET: &str = "inspect";
    const EXAMPLE: Option<&str> = Some(r#"{"action": "bundle", "objective": "Retry failed payments"}"#);
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Refused;
    type Input = Input;
    type Output = Output;

    fn run(host: &dyn Host, input: Input) -> Result<Answer, Failure> {
        let packs = Packs { host, project: project::of_engine(input.repo.resolve(host)?, Self::NAME)? };
        input.refuse_strays()?;
        let (mut output, at) =
            (Output { repo: packs.project.name.clone(), ..Output::default() }, input.moment.query(host));
        let text = match input.action {
            Action::Generate => {
                let survey = packs.read(&Read::Survey(at))?;
                let write = Write::Pack { pages: pack::pages(&survey), basis: survey.basis };
                stored(output.pack.insert(packs.write(&write)?)) + "\nRead agent-handoff.md first."
            }
            Action::List => stored(output.pack.insert(packs.read(&Read::List)?)),
            Action::Validate => validation(output.validation.insert(packs.read(&Read::Validate)?)),
            Action::Freshness => freshness(output.freshness.insert(packs.read(&Read::Freshness)?)),
            Action::Read => {
                let (name, max_chars) = (
                    input.artifact.unwrap_or(pack::HANDOFF.to_owned()),
                    host.size_capped().then_some(READ_CHARS),
                );
                let read = output.excerpt.insert(packs.read(&Read::Artifact {
                    name,
                    start_line: input.start_line,
                    max_chars,
                })?);
                excerpt::framed(read, &fenced("", &read.content))
            }
            Action::CheckCitations => {
                let text = input.text.ok_or("check_citations needs a `text`.")?;
                citations(output.citations.insert(packs.read(&Read::Citations { text, at })?))
            }
            Action::Bundle => output.bundle.insert(packs.bundle(input)?).content.clone(),
        };
        Ok(Answer::new(text, &output))
    }
}

impl Input {
    fn refuse_strays(&self) -> Result<(), Failure> {
        let given = [
            ("artifact", self.artifact.is_some()),
            ("start_line", self.start_line.is_some()),
            ("objective", self.objective.is_some()),
            ("terms", !self.terms.is_empty()),
            ("files", !self.files.is_empty()),
            ("name", self.name.is_some()),
            ("max_chars", self.max_chars.is_some()),
            ("text", self.text.is_some()),
            ("at", self.moment.at.is_some()),
        ];
        let taken: &[&str] = match self.action {
            Action::Generate => &["at"],
            Action::Validate | Action::Freshness | Action::List => &[],
            Action::Read => &["artifact", "start_line"],
            Action::Bundle => &["objective", "terms", "files", "name", "max_chars", "at"],
            Action::CheckCitations => &["text", "at"],
        };
        stray(&given, taken).map_or(Ok(()), |key| {
            Err(format!("{} takes no `{key}`. It takes {taken:?}.", spelling(&self.action)))
        })
    }
}

struct Packs<'a> {
    host: &'a dyn Host,
    project: &'a Project,
}

impl Packs<'_> {
    /// A survey and its write must agree on whether git is read.
    fn reads_git(&self) -> bool {
        self.host.holds(ReadPackWithGit::GRANT)
            && (self.host.holds(WritePackWithGit::GRANT) || !self.can_write())
    }

    fn can_write(&self) -> bool {
        self.host.holds(WritePack::GRANT)
    }

    fn read<T: DeserializeOwned + Into<shadowlens_api::pack::ReadAnswer>>(
        &self,
        asked: &Read,
    ) -> Result<T, Failure> {
        Ok(if self.reads_git() {
            app::send::<ReadPackWithGit>(self.host, self.project, asked)?.read_as()?
        } else {
            app::send::<ReadPack>(self.host, self.project, asked)?.read_as()?
        })
    }

    fn write(&self, asked: &Write) -> Result<Stored, Failure> {
        if !self.can_write() {
            return Err("The policy lets no pack be saved. The action bundle still works.".to_owned());
        }
        let ask = if self.reads_git() { app::ask::<WritePackWithGit> } else { app::ask::<WritePack> };
        Ok(ask(self.host, self.project, asked)?)
    }

    fn bundle(&self, input: Input) -> Result<Bundle, Failure> {
        let objective =
            input.objective.ok_or("bundle needs an `objective`, such as \"Retry failed payments\".")?;
        let lower = objective.to_lowercase();
        let words = Vec::from_iter(
            lower.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).take(6),
        );
        let name = input.name.unwrap_or_else(|| {
            if words.is_empty() { "bundle".to_owned() } else { format!("{:.60}", words.join("-")) }
        });
        let asked = Objective {
            objective: objective.clone(),
            terms: input.terms,
            files: input.files,
            at: input.moment.query(self.host),
        };
        let content = pack::bundle(
            &objective,
            &self.read(&Read::Evidence(asked))?,
            input.max_chars.unwrap_or(BUNDLE_CHARS),
        );
        let artifact = self.can_write().then(|| format!("bundles/{name}.md"));
        if artifact.is_some() {
            self.write(&Write::Bundle { name, text: content.clone() })?;
        }
        Ok(Bundle { artifact, content })
    }
}

fn stored(Stored { folder, manifest, bundles }: &Stored) -> String {
    let mut text = match manifest {
        Some(it) => format!("The pack of snapshot {} is in {}:", short(&it.basis.snapshot), name(folder)),
        None => "There is no pack yet. The action generate makes one.".to_owned(),
    };
    for it in manifest.iter().flat_map(|it| &it.artifacts).chain(bundles) {
        say!(text, "  {} ({})", name(&it.name), count(it.bytes, "byte"));
    }
    text
}

fn change(it: &ChangedFile) -> String {
    format!("{} {}", it.change, name(&it.file))
}

fn validation(Validation { valid, artifacts, faults }: &Validation) -> String {
    match valid {
        true => format!("Valid: all {artifacts} artifacts match the manifest."),
        false => format!(
            "Not valid: {}. The action generate makes the pack anew.",
            crate::text::join(faults.iter().map(change))
        ),
    }
}

fn freshness(Freshness { fresh, made_from: then, now, changed_files }: &Freshness) -> String {
    if *fresh {
        return "Fresh: the files and git are as they were when the pack was made.".to_owned();
    }
    let mut text = "Stale. The action generate makes the pack anew.".to_owned();
    let shown = |it: &Option<String>| it.as_deref().map_or("none".to_owned(), name);
    let [old, new] = [then, now]
        .map(|it| [shown(&it.commit.as_deref().map(short)), shown(&it.branch), it.generator.clone()]);
    for (what, (old, new)) in ["commit", "branch", "generator"]
        .iter()
        .zip(old.iter().zip(&new))
        .filter(|(_, (old, new))| old != new)
    {
        say!(text, "The {what} was {old} and is {new}.");
    }
    section(&mut text, "Files", changed_files, change);
    text
}

fn citations(Citations { checked, invalid }: &Citations) -> String {
    let mut text = match (checked, invalid.total) {
        (0, _) => "The text has no citation. Write one as src/app.ts:12 or src/app.ts:12-20.".to_owned(),
        (_, 0) => format!(
            "{} checked, and all exist. Whether the lines say what is claimed is not checked.",
            count(*checked, "citation")
        ),
        _ => format!("{} checked.", count(*checked, "citation")),
    };
    section(&mut text, "Not found", invalid, |it| {
        format!("{}: {}", name(&it.citation), one_line(&it.reason))
    });
    text
}

//! What a tool is.

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::arguments::{self, UnknownKeys};
use crate::host::Host;
use crate::{Failure, schema};

/// Each part is complete without the other, since clients pass on only one.
#[derive(Debug)]
pub struct Answer {
    pub text: String,
    pub structured: Option<String>,
}

impl Answer {
    pub(crate) fn new(text: impl Into<String>, structured: &impl Serialize) -> Self {
        Self { text: text.into(), structured: Some(json(structured)) }
    }
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types have string keys only")
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Reads,
    /// Doing it twice does no more than doing it once.
    Sets,
    Adds,
    /// As `Sets`, and what was there before is gone.
    Replaces,
    /// Some calls add, and others replace.
    Changes,
}

pub trait Tool {
    const NAME: &str;
    const TITLE: &str;
    const DESCRIPTION: &str;
    const EFFECT: Effect;
    /// The grants that a call holds.
    const NEEDS: &[&str];
    /// Further grants, which it can do without.
    const WANTS: &[&str] = &[];
    const TOOLSET: &str = "core";
    /// The tool of another toolset in whose place it is offered.
    const REPLACES: Option<&str> = None;
    /// For a tool that helps only if it is called unasked: an assistant would never search for it.
    const IS_ALWAYS_LOADED: bool = false;
    /// A correct call, for the error of one that is not.
    const EXAMPLE: Option<&str> = None;
    /// ShadowGit's nine ignore them, as its server does.
    const UNKNOWN_KEYS: UnknownKeys;

    type Input: DeserializeOwned + JsonSchema;
    /// `()` for a tool that answers in text alone.
    type Output: JsonSchema;

    /// Rewrites what a plain schema cannot say, but callers send, into what it does say.
    fn loosen(_arguments: &mut Value) {}

    fn run(host: &dyn Host, input: Self::Input) -> Result<Answer, Failure>;
}

/// A tool with its types erased, for the list of all.
pub struct Entry {
    pub name: &'static str,
    pub describe: fn() -> Value,
    pub call: fn(&dyn Host, &str) -> Result<Answer, Failure>,
}

impl Entry {
    pub const fn of<T: Tool>() -> Self {
        Self { name: T::NAME, describe: describe::<T>, call: call::<T> }
    }
}

fn describe<T: Tool>() -> Value {
    let mut tool = json!({
        "name": T::NAME,
        "title": T::TITLE,
        "description": T::DESCRIPTION,
        "inputSchema": schema::of_input::<T::Input>(T::UNKNOWN_KEYS),
        "annotations": {
            "readOnlyHint": T::EFFECT == Effect::Reads,
            "destructiveHint": matches!(T::EFFECT, Effect::Replaces | Effect::Changes),
            "idempotentHint": !matches!(T::EFFECT, Effect::Adds | Effect::Changes),
            "openWorldHint": false,
        },
        "toolset": T::TOOLSET,
        "needs": T::NEEDS,
        "wants": T::WANTS,
        "replaces": T::REPLACES,
    });
    if T::IS_ALWAYS_LOADED {
        tool["_meta"] = json!({ "anthropic/alwaysLoad": true });
    }
    let output = schema::of_output::<T::Output>();
    if output["type"] == "object" {
        tool["outputSchema"] = output;
    }
    tool
}

fn call<T: Tool>(host: &dyn Host, arguments: &str) -> Result<Answer, Failure> {
    let (schema, mut ignored) = (schema::of_input::<T::Input>(T::UNKNOWN_KEYS), None);
    let input = serde_json::from_str(arguments)
        .map_err(|error| format!("the arguments are no JSON ({error})"))
        .and_then(|mut arguments| {
            T::loosen(&mut arguments);
            ignored = arguments::unknown_keys(&arguments, &schema)
                .filter(|_| T::UNKNOWN_KEYS == UnknownKeys::Ignored);
            arguments::conform(arguments, &schema, T::UNKNOWN_KEYS).map_err(|misfit| misfit.to_string())
        })
        .and_then(|input| serde_json::from_str(&input.to_string()).map_err(|error| error.to_string()));
    let input = input.map_err(|cause| {
        let example = T::EXAMPLE.map(|call| format!(" For example: {call}")).unwrap_or_default();
        format!(
            "Cannot call {}: {cause}. Nothing was done; correct the arguments.{example}",
            T::REPLACES.unwrap_or(T::NAME)
        )
    });
    input.and_then(|input| T::run(host, input)).map_err(|failure| failure + &ignored.unwrap_or_default())
}

//! JSON as manifests have it, with comments and trailing commas.

use serde::de::DeserializeOwned;

#[derive(Debug, thiserror::Error)]
pub enum JsonError {
    #[error(transparent)]
    Comment(#[from] std::io::Error),
    #[error(transparent)]
    Syntax(#[from] serde_json::Error),
}

pub fn parse_json<T: DeserializeOwned>(text: &str) -> Result<T, JsonError> {
    let mut text = text.to_owned();
    json_strip_comments::strip(&mut text)?;
    Ok(serde_json::from_str(&text)?)
}

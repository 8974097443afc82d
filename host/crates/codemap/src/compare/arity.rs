//! Whether a call's arguments fit a signature.

use shadowlens_api::breaks::Misfit;

use crate::contracts::{Arguments, Parameter, Passing, Receiver, Signature};
use crate::facts::Facts;

/// A call, apart from the file that holds it.
#[derive(PartialEq)]
pub struct Given<'a> {
    positional: usize,
    keywords: Vec<&'a str>,
    has_spread: bool,
}

impl<'a> Given<'a> {
    pub fn new(facts: &'a Facts, arguments: &Arguments) -> Self {
        Self {
            positional: arguments.positional as usize,
            keywords: arguments.keywords.iter().map(|keyword| facts.name(*keyword)).collect(),
            has_spread: arguments.has_spread,
        }
    }

    /// The parameters that its positional arguments fill.
    pub fn filled<'s>(
        &self,
        signature: &'s Signature,
        is_on_type: bool,
    ) -> impl Iterator<Item = &'s Parameter> {
        open_parameters(signature, is_on_type).iter().take(self.positional)
    }

    /// `home` holds the signature. `is_on_type` says that a type stands before the dot.
    pub fn misfit(&self, home: &Facts, signature: &Signature, is_on_type: bool) -> Option<Misfit> {
        if signature.gathers_keywords && !self.keywords.is_empty() {
            let gathered = Self { positional: self.positional + 1, keywords: Vec::new(), ..*self };
            return gathered.misfit(home, signature, is_on_type);
        }
        let parameters = open_parameters(signature, is_on_type);
        let places = parameters.iter().filter(|parameter| parameter.passing != Passing::Keyword).count();
        if self.positional > places && !signature.takes_more {
            return Some(Misfit::ExtraArguments { given: self.positional as u32, most: places as u32 });
        }
        let is_named = |parameter: &Parameter, keyword: &str| {
            parameter.passing != Passing::Position && home.name(parameter.name) == keyword
        };
        let (filled, rest) = parameters.split_at(self.positional.min(places));
        for &keyword in &self.keywords {
            if filled.iter().any(|parameter| is_named(parameter, keyword)) {
                return Some(Misfit::GivenTwice { parameter: keyword.to_owned() });
            } else if !signature.takes_any_keyword
                && !rest.iter().any(|parameter| is_named(parameter, keyword))
            {
                return Some(Misfit::UnknownKeyword { keyword: keyword.to_owned() });
            }
        }
        let is_missing = |parameter: &&Parameter| {
            !parameter.is_optional
                && !self.has_spread
                && !self.keywords.iter().any(|keyword| is_named(parameter, keyword))
        };
        let missing = rest.iter().find(is_missing)?;
        Some(Misfit::MissingArgument { parameter: home.name(missing.name).to_owned() })
    }
}

/// Those that the receiver leaves to the arguments.
fn open_parameters(signature: &Signature, is_on_type: bool) -> &[Parameter] {
    let is_bound =
        signature.receiver == Receiver::Class || (signature.receiver == Receiver::Instance && !is_on_type);
    match signature.parameters.split_first() {
        Some((first, rest)) if is_bound && first.passing != Passing::Keyword => rest,
        _ => &signature.parameters,
    }
}

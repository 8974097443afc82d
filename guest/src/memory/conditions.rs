//! Whether a reopen rule holds: true, false or unknown.

use std::cmp::Ordering;

use jiff::tz::Offset;
use jiff::{Timestamp, civil};
use serde_json::Value;
use shadowlens_api::memory::{Condition, Operator, Unit};
use shadowlens_api::spelling;

/// The error says why it is unknown.
pub type Verdict = Result<bool, &'static str>;

#[derive(Clone, Copy, PartialEq)]
enum Dimension {
    Time,
    Share,
}

/// What a number is multiplied by, and what it then measures.
type Scale = (f64, Dimension);

fn scale(unit: &str) -> Option<Scale> {
    let milliseconds = match unit {
        "%" | "pct" => return Some((1.0, Dimension::Share)),
        "ms" => 1.0,
        "s" | "sec" => 1e3,
        "min" => 6e4,
        "h" | "hr" => 3.6e6,
        "d" => 8.64e7,
        _ => return None,
    };
    Some((milliseconds, Dimension::Time))
}

pub fn unit_name(unit: Unit) -> String {
    if unit == Unit::Percent { "%".to_owned() } else { spelling(&unit) }
}

fn quantity(text: &str) -> Option<(f64, Option<Scale>)> {
    let number = text.trim().trim_end_matches(|letter: char| letter.is_alphabetic() || letter == '%');
    let unit = match &text.trim()[number.len()..] {
        "" => None,
        unit => Some(scale(&unit.to_lowercase())?),
    };
    Some((number.trim().parse().ok().filter(|it: &f64| it.is_finite())?, unit))
}

/// One without a zone is taken as UTC, as the other side is.
fn instant(text: &str) -> Option<Timestamp> {
    let text = Some(text.trim()).filter(|it| it.get(4..5) == Some("-"))?;
    text.parse().ok().or_else(|| Offset::UTC.to_timestamp(text.parse::<civil::DateTime>().ok()?).ok())
}

/// Its numbers, without zeros at the end.
fn version(text: &str) -> Option<Vec<u64>> {
    let mut parts: Vec<u64> =
        text.trim().trim_start_matches('v').split('.').map(|it| it.parse().ok()).collect::<Option<_>>()?;
    while parts.pop_if(|last| *last == 0).is_some() {}
    Some(parts)
}

/// `None` if they are not both instants, versions or numbers.
fn compare(fact: &str, wanted: &str, unit: Option<Unit>) -> Option<Result<Ordering, &'static str>> {
    if let Some((fact, wanted)) = instant(fact).zip(instant(wanted)) {
        return Some(Ok(fact.cmp(&wanted)));
    }
    let is_no_number = |text: &str| text.trim().parse::<f64>().is_err();
    if let Some((fact, wanted)) =
        version(fact).zip(version(wanted)).filter(|_| is_no_number(fact) || is_no_number(wanted))
    {
        return Some(Ok(fact.cmp(&wanted)));
    }
    let ((fact, fact_scale), (wanted, wanted_scale)) = quantity(fact).zip(quantity(wanted))?;
    let rule_scale = wanted_scale.or(unit.and_then(|unit| scale(&unit_name(unit))));
    let (fact, wanted) = match (fact_scale.or(rule_scale), rule_scale) {
        (None, None) => return fact.partial_cmp(&wanted).map(Ok),
        (Some(one), Some(other)) if one.1 == other.1 => (fact * one.0, wanted * other.0),
        _ => return Some(Err("the units do not match")),
    };
    // 1.1 s is 1100 ms, though not in binary.
    let is_equal = (fact - wanted).abs() <= wanted.abs() * 1e-12;
    Some(Ok(if is_equal { Ordering::Equal } else { fact.total_cmp(&wanted) }))
}

fn json(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok()
}

fn items(text: &str) -> Option<Vec<String>> {
    let as_text = |item: &Value| item.as_str().map_or_else(|| item.to_string(), str::to_owned);
    Some(json(text)?.as_array()?.iter().map(as_text).collect())
}

fn equals(fact: &str, wanted: &str, unit: Option<Unit>) -> Verdict {
    match compare(fact, wanted, unit) {
        _ if fact.trim() == wanted.trim() => Ok(true),
        // As numbers, the versions 3.1 and 3.10 would be one.
        Some(_)
            if unit.is_none()
                && [fact, wanted].iter().all(|it| it.contains('.') && it.parse::<f64>().is_ok()) =>
        {
            Ok(false)
        }
        Some(order) => order.map(Ordering::is_eq),
        None => Ok(json(fact).is_some_and(|fact| Some(fact) == json(wanted))),
    }
}

/// True if any is, else unknown if any is.
fn any(verdicts: impl Iterator<Item = Verdict>) -> Verdict {
    let verdicts = Vec::from_iter(verdicts);
    let unknown = verdicts.iter().copied().find(Result::is_err);
    if verdicts.contains(&Ok(true)) { Ok(true) } else { unknown.unwrap_or(Ok(false)) }
}

pub fn judge(condition: &Condition, fact: Option<&str>, has_changed: bool) -> Verdict {
    let Condition { operator, value, unit, .. } = condition;
    if *operator == Operator::Changed {
        return Ok(has_changed);
    }
    let (fact, value) = (fact.ok_or("the fact is missing or expired")?, value.as_deref().unwrap_or_default());
    let order = |wanted: &str| {
        compare(fact, wanted, *unit).unwrap_or(Err("the values are not both numbers or both times"))
    };
    let listed = || items(value).ok_or("the rule's value is no list");
    let is_listed = || any(listed()?.iter().map(|item| equals(fact, item, *unit)));
    match operator {
        Operator::Equals => equals(fact, value, *unit),
        Operator::NotEquals => equals(fact, value, *unit).map(|it| !it),
        Operator::Contains => items(fact)
            .map_or(Ok(fact.contains(value)), |all| any(all.iter().map(|it| equals(it, value, *unit)))),
        Operator::GreaterThan => order(value).map(Ordering::is_gt),
        Operator::LessThan => order(value).map(Ordering::is_lt),
        Operator::Gte => order(value).map(Ordering::is_ge),
        Operator::Lte => order(value).map(Ordering::is_le),
        Operator::Between => match &listed()?[..] {
            [low, high] => Ok(order(low)?.is_ge() && order(high)?.is_le()),
            _ => Err("the rule's value is no pair"),
        },
        Operator::In => is_listed(),
        Operator::NotIn => is_listed().map(|it| !it),
        Operator::Changed => Ok(has_changed),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn verdicts() {
        for (fact, operator, value, unit, verdict) in [
            ("postgres", Operator::Equals, "postgres", None, Some(true)),
            ("5.0", Operator::Equals, "5", None, Some(true)),
            ("3.10", Operator::Equals, "3.1", None, Some(false)),
            ("{\"a\": 1}", Operator::NotEquals, "{\"a\":1}", None, Some(false)),
            ("1.1 s", Operator::Equals, "1100", Some(Unit::Ms), Some(true)),
            ("250", Operator::GreaterThan, "200 ms", None, Some(true)),
            ("2min", Operator::Lte, "90", Some(Unit::Sec), Some(false)),
            ("3.12", Operator::Gte, "v3.9", None, Some(true)),
            ("3.9.0", Operator::Equals, "3.9", None, Some(true)),
            ("9", Operator::LessThan, "10", None, Some(true)),
            ("5%", Operator::Gte, "5", Some(Unit::Ms), None),
            ("5 s", Operator::Gte, "5", None, None),
            ("5 GB", Operator::Gte, "5", None, None),
            ("fast", Operator::LessThan, "5", None, None),
            ("2026-03-01T01:00+02:00", Operator::LessThan, "2026-03-01", None, Some(true)),
            ("20", Operator::Between, "[10, 20]", Some(Unit::Percent), Some(true)),
            ("21", Operator::Between, "[10, 20]", None, Some(false)),
            ("[\"eu-west\"]", Operator::Contains, "eu", None, Some(false)),
            ("eu-west", Operator::Contains, "eu", None, Some(true)),
            ("2", Operator::In, "[1, 2]", None, Some(true)),
            ("b", Operator::NotIn, "[\"a\"]", None, Some(true)),
            ("2 s", Operator::NotIn, "[\"2%\"]", None, None),
        ] {
            let condition = Condition { key: "k".to_owned(), operator, value: Some(value.to_owned()), unit };
            assert_eq!(judge(&condition, Some(fact), false).ok(), verdict, "{fact} {operator:?} {value}");
            assert!(judge(&condition, None, true).is_err());
        }
    }
}

//! Tests that a diff adds, removes, skips or leaves with fewer assertions, told by how the usual frameworks spell them.

use std::collections::HashSet;

use shadowlens_api::changed_files::FileStatus;

use super::{Item, Kind, Moves, quote};
use crate::lens::diffs::{FileDiff, Line, Sign};
use crate::text::{count, some_of};

const NAMED: usize = 3;
/// A test whose first lines alone are replaced has been renamed.
const RENAMING_LINES: usize = 3;
/// The function after one of these is a test.
const ATTRIBUTES: [&str; 8] =
    ["#[test", "#[tokio::test", "#[rstest", "@Test", "@ParameterizedTest", "[Fact", "[Theory", "[Test"];
const SKIPS: &str = "xit( xtest( xdescribe( xit xdescribe @pytest.mark.skip @pytest.mark.xfail pytest.skip( pytest.xfail( @unittest.skip \
    @unittest.expectedFailure @skip @expectedFailure self.skipTest( t.Skip b.Skip #[ignore @Disabled @Ignore [Ignore [Fact(Skip \
    [Theory(Skip $this->markTestSkipped $this->markTestIncomplete";
const ASSERTIONS: &str = "assert self.assert expect( expect. expectTypeOf require. t.Error t.Fatal Assert XCTAssert $this->assert \
    pytest.raises pytest.warns #expect( EXPECT_ ASSERT_ insta::assert";

/// No runner takes a file whose name ends so.
fn is_set_aside(path: &str) -> bool {
    let ending = path.rsplit('.').next().unwrap_or_default();
    ["bak", "old", "orig", "txt", "md", "disabled", "skip", "off"].contains(&ending)
}

/// Rust keeps tests beside the code.
fn may_hold_tests(file: &FileDiff<'_>) -> bool {
    (file.facts.is_test && !is_set_aside(&file.facts.path)) || file.facts.path.ends_with(".rs")
}

/// Runners find their files by such names.
fn is_named_as_test(path: &str) -> bool {
    let name = crate::lens::titles::file_name(path);
    !is_set_aside(name)
        && (name.starts_with("test_")
            || [".test.", ".spec.", "_test.", "_spec."].iter().any(|mark| name.contains(mark)))
}

fn share_a_word(one: &str, other: &str) -> bool {
    let words = |name: &str| {
        let words = name.split(|letter: char| !letter.is_alphanumeric()).map(str::to_lowercase);
        Vec::from_iter(words.filter(|word| word.len() > 3 && !["test", "should"].contains(&word.as_str())))
    };
    words(one).iter().any(|word| words(other).contains(word))
}

fn is_part_of_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The runner's function that a line calls, with what is chained to it: `it.skip` of `it.skip("adds", …`.
fn runner_call(code: &str) -> Option<(&str, &str)> {
    let (callee, rest) = code.split_at(code.find(|letter| !is_part_of_name(letter) && letter != '.')?);
    let first = callee.split('.').next()?;
    let is_runner =
        ["it", "test", "describe", "context", "suite", "xit", "xtest", "xdescribe"].contains(&first);
    (is_runner || ["t.Run", "Deno.test"].contains(&callee)).then_some((callee, rest))
}

fn name_in(code: &str, follows_attribute: bool) -> Option<&str> {
    if let Some((callee, rest)) = runner_call(code) {
        // After a table of cases, the title is given in a second call.
        let rest = rest.split_once(")(").filter(|_| callee.contains(".each")).map_or(rest, |(_, call)| call);
        let rest = rest.trim_start_matches(['(', ' ']);
        let quote = rest.chars().next().filter(|letter| "\"'`".contains(*letter))?;
        let is_group = ["describe", "context", "suite", "step"].iter().any(|word| callee.contains(word));
        return rest[1..].split(quote).next().filter(|_| !is_group);
    }
    let (before, arguments) = code.split_once('(')?;
    if before.ends_with("test!") {
        return arguments.split(',').next().filter(|name| !name.is_empty());
    }
    let name = before.rsplit(|letter| !is_part_of_name(letter)).next().filter(|name| !name.is_empty())?;
    let declares = ["def ", "func ", "function ", "fn ", "void ", "fun ", "Task "]
        .iter()
        .any(|word| before.contains(word));
    let is_named_so = (name.starts_with("test") || name.starts_with("Test")) && !before.contains("fn ");
    (declares && (follows_attribute || is_named_so)).then_some(name)
}

/// The tests whose first line has that sign, each with that line's position.
pub fn named<'a>(file: &FileDiff<'a>, sign: Sign) -> Vec<(usize, &'a str)> {
    let (mut found, mut follows_attribute) = (Vec::new(), false);
    let own_side =
        file.lines.iter().enumerate().filter(|(_, line)| line.sign == sign || line.sign == Sign::Kept);
    for (at, line) in own_side.take_while(|_| may_hold_tests(file)).filter(|(_, line)| !line.is_comment()) {
        let code = line.code();
        let is_marked = ATTRIBUTES.iter().any(|attribute| code.starts_with(attribute));
        found.extend(
            name_in(code, follows_attribute || is_marked)
                .filter(|_| line.sign == sign)
                .map(|name| (at, name)),
        );
        follows_attribute = is_marked || (follows_attribute && code.starts_with(['#', '@', '[']));
    }
    found
}

fn is_assertion(line: &Line<'_>) -> bool {
    let code = line.code().trim_start_matches("await ").trim_start_matches("with ");
    let opens = |opening: &str| code.starts_with(opening);
    !line.is_comment() && (ASSERTIONS.split(' ').any(opens) || code.contains(".should"))
}

fn skips(line: &Line<'_>) -> Option<&'static str> {
    let code = line.code();
    let chained = runner_call(code).into_iter().flat_map(|(callee, _)| callee.split('.').skip(1));
    let is_skip = |opening: &str| match opening {
        "xit" | "xdescribe" => code.split(' ').next() == Some(opening),
        _ => code.starts_with(opening),
    };
    let of_runner = chained.filter_map(|word| match word {
        "only" => Some("skips all other tests"),
        "skip" | "skipIf" | "todo" | "fixme" | "fails" | "failing" => Some("skips a test"),
        _ => None,
    });
    let has_option = |(_, rest): (&str, &str)| {
        ["skip: true", "skip: '", "skip: \"", "todo: true"].iter().any(|it| rest.contains(it))
    };
    let is_marked = (code.starts_with("pytestmark") && code.contains(".skip"))
        || code.starts_with("throw XCTSkip")
        || runner_call(code).is_some_and(has_option);
    of_runner.chain((is_marked || SKIPS.split(' ').any(is_skip)).then_some("skips a test")).next()
}

pub(super) fn weakened(file: &FileDiff<'_>, moves: &Moves<'_>) -> Vec<Item> {
    let was = file.facts.stat.was.as_deref().filter(|was| is_named_as_test(was));
    if let Some(was) = was.filter(|_| !is_named_as_test(&file.facts.path)) {
        let text = format!("is no longer named as a test, and was {}", crate::text::name(was));
        return vec![Item::new(Kind::TestRemoved, file, None, text)];
    } else if !may_hold_tests(file) {
        return Vec::new();
    }
    let (removed, added) = (named(file, Sign::Removed), named(file, Sign::Added));
    // The removed lines below a test's first, up to the next test.
    let body = |at: usize| {
        let next = removed.get(removed.partition_point(|(other, _)| *other <= at));
        let below = file.lines[at + 1..next.map_or(file.lines.len(), |(other, _)| *other)].iter();
        below
            .take_while(|line| line.sign == Sign::Removed)
            .filter(|line| line.code().contains(char::is_alphanumeric))
    };
    let own_names = HashSet::<_>::from_iter(added.iter().map(|(_, name)| *name));
    let is_moved = |at: usize, name: &str| {
        own_names.contains(name)
            || (moves.added_tests.contains(name)
                && (body(at).next().is_none() || body(at).any(|line| !moves.is_news(line))))
    };
    let is_renamed = |&(at, name): &(usize, &str)| {
        let is_changed = |line: &&Line<'_>| line.sign != Sign::Kept;
        let start = at - file.lines[..at].iter().rev().take(RENAMING_LINES).take_while(is_changed).count();
        let length = file.lines[start..]
            .iter()
            .take(RENAMING_LINES + 1)
            .take_while(|line| line.sign == Sign::Removed)
            .count();
        let next = added.partition_point(|(other, _)| *other < at);
        let is_rewritten = body(at).any(|line| is_assertion(line) && moves.is_news(line));
        length <= RENAMING_LINES
            && added.get(next).is_some_and(|(other, new_name)| {
                *other <= start + length + RENAMING_LINES && (!is_rewritten || share_a_word(name, new_name))
            })
    };
    let lost = Vec::from_iter(removed.iter().filter(|test| !is_moved(test.0, test.1) && !is_renamed(test)));
    let names = some_of(lost.iter().take(NAMED).map(|(_, name)| quote(name)), lost.len() as u64);
    let tests = count(lost.len() as u64, "test");
    let mut items = Vec::new();
    if file.facts.stat.status == FileStatus::Deleted {
        let is_test_code = file.facts.is_test && (!removed.is_empty() || file.lines.iter().any(is_assertion));
        let text = match (lost.len(), removed.len()) {
            (0, 0) => "test file deleted".to_owned(),
            (0, _) => "test file deleted, and its tests are now elsewhere".to_owned(),
            _ => format!("file deleted with {tests}: {names}"),
        };
        return Vec::from_iter(
            (is_test_code || !lost.is_empty()).then(|| Item::new(Kind::TestRemoved, file, None, text)),
        );
    }
    items.extend(lost.first().map(|(at, _)| {
        Item::new(Kind::TestRemoved, file, Some(file.lines[*at].new), format!("{tests} removed: {names}"))
    }));

    for block in file.blocks() {
        let were_skipped =
            block.iter().filter(|line| line.sign == Sign::Removed && skips(line).is_some()).count();
        let now_skipped = block
            .iter()
            .filter(|line| line.sign == Sign::Added)
            .filter_map(|line| Some((line, skips(line)?)));
        // A mark that came without its test is on another one.
        let marks_kept_code = block.len() == 1;
        let new = now_skipped.skip(were_skipped).filter(|(line, _)| moves.is_news(line) || marks_kept_code);
        items.extend(new.map(|(line, what)| {
            Item::new(Kind::TestSkipped, file, Some(line.new), format!("{what}: {}", quote(line.code())))
        }));
    }

    // Those of a test that was removed, or is new, say nothing of the tests that stay.
    let fewer = file.hunks(3, |_| true).into_iter().filter_map(|hunk| {
        let counted = |sign, tests: &mut dyn Iterator<Item = &(usize, &str)>| {
            let end = tests.map(|(at, _)| *at).find(|at| hunk.contains(at)).unwrap_or(hunk.end);
            Vec::from_iter(
                file.lines[hunk.start..end]
                    .iter()
                    .filter(move |line| line.sign == sign && is_assertion(line)),
            )
        };
        let mut new_tests = added.iter().filter(|(at, _)| {
            file.lines[at.saturating_sub(RENAMING_LINES)..*at].iter().all(|line| line.sign != Sign::Removed)
        });
        let mut gone = counted(Sign::Removed, &mut removed.iter().filter(|test| !is_renamed(test)));
        let come = counted(Sign::Added, &mut new_tests).len();
        let fewer = gone.len().saturating_sub(come);
        gone.retain(|line| moves.is_news(line));
        Some((gone.first()?.new, fewer.min(gone.len()))).filter(|(_, fewer)| *fewer > 0)
    });
    let fewer = Vec::from_iter(fewer);
    let assertions = count(fewer.iter().map(|(_, fewer)| *fewer as u64).sum(), "assertion");
    items.extend(fewer.first().map(|(line, _)| {
        Item::new(
            Kind::AssertionsRemoved,
            file,
            Some(*line),
            format!("{assertions} fewer in tests that stay"),
        )
    }));
    items
}

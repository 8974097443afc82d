use std::collections::HashMap;

use super::*;

/// A line is `DAY ACT[@SESSION] path=version…`, with version 0 for a removal.
fn mine(story: &str) -> Evidence {
    let mut versions = [HashMap::new(), HashMap::new()];
    let steps = Vec::from_iter(story.trim().lines().map(|line| {
        let mut words = line.split_whitespace();
        let (day, act) = (words.next().unwrap().parse::<i64>().unwrap(), words.next().unwrap());
        let (act, session) =
            act.split_once('@').map_or((act, None), |(act, session)| (act, Some(session.to_owned())));
        let act = match act {
            "checkpoint" => Act::Checkpoint,
            "restore" => Act::Restore,
            "edits" => Act::Edits,
            title => Act::of_commit(title),
        };
        let touches = words.map(|word| {
            let (path, version) = word.split_once('=').unwrap();
            let after = Some(version.parse().unwrap()).filter(|it| *it != 0);
            let before = versions[usize::from(act.is_commit())].insert(path, after).flatten();
            Touch { path: path.to_owned(), before, after, is_code: !path.ends_with(".md") }
        });
        Step::new(act, day * 86_400, session, touches.collect())
    }));
    let (commits, snapshots): (Vec<_>, Vec<_>) = steps.iter().partition(|step| step.act.is_commit());
    tally(&commits, &snapshots)
}

fn partners(story: &str, file: &str) -> Vec<String> {
    let all = mine(story).partners(&[file.to_owned()]);
    all.iter().map(|it| format!("{} {}/{}", it.partner, it.together, it.changes)).collect()
}

fn fragile(story: &str) -> Vec<String> {
    mine(story)
        .fragile()
        .iter()
        .map(|it| format!("{} {} {} {}", it.file, it.restored, it.reverted, it.reworked))
        .collect()
}

#[test]
fn partners_follow_moves_and_leave_out_chance() {
    let story = "1 add a=1 b=2 c=3\n2 add a=4 b=5\n3 move a=0 x/new=4 b=0 x/b=6\n4 add x/new=7";
    assert_eq!(partners(story, "x/new"), ["x/b 3/4"]);
}

#[test]
fn a_session_is_one_change_and_none_once_it_is_committed() {
    let sessions =
        "1 checkpoint@s a=1\n1 edits@s b=2\n2 edits c=9\n3 edits a=3\n3 checkpoint b=4\n4 edits a=5 b=6";
    assert_eq!(partners(sessions, "a"), ["b 2/2"]);
    assert_eq!(partners(&format!("{sessions}\n5 add a=3 b=4"), "a"), ["b 2/2"]);
}

#[test]
fn a_sweeping_commit_makes_no_partners() {
    let sweep = |day: usize| {
        format!("{day} format {}\n", Vec::from_iter((0..31).map(|it| format!("f{it}={day}{it}"))).join(" "))
    };
    assert_eq!(partners(&(sweep(1) + &sweep(2)), "f1"), [""; 0]);
}

#[test]
fn setbacks_are_counted_by_kind() {
    let git = "1 add a=1 b=2 n.md=3\n2 fix a=4 n.md=5\n3 Fixed a=6 n.md=7\n20 prefix b=8\n21 add b=2\n30 Revert b=9";
    assert_eq!(fragile(git), ["b 0 2 0", "a 0 0 2"]);
    assert_eq!(fragile(&format!("{git}\n200 add c=1")), [""; 0]);
    let session = |name| {
        format!(
            "1 checkpoint@{name} a={name}1\n1 checkpoint@{name} a={name}2\n1 checkpoint@{name} a={name}3\n"
        )
    };
    assert_eq!(fragile(&(session(1) + &session(2))), ["a 0 0 2"]);
}

#[test]
fn a_restore_that_was_undone_does_not_count() {
    let twice = "1 edits a=1\n1 edits a=2\n1 restore a=1\n2 edits a=3\n2 restore a=1";
    assert_eq!(fragile(twice), ["a 2 0 0"]);
    assert_eq!(fragile(&format!("{twice}\n2 restore a=3")), [""; 0]);
}

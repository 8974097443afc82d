use super::*;

fn taken_back(before: &str, after: &str, now: &str) -> Result<String, Vec<(usize, usize)>> {
    take_back(before.as_bytes(), after.as_bytes(), now.as_bytes())
        .map(|text| String::from_utf8(text).unwrap())
        .map_err(|conflict| conflict.places.iter().map(|place| (place.start, place.end)).collect())
}

#[test]
fn later_work_stays() {
    assert_eq!(taken_back("a\nb\nc\n", "A\nb\nc\n", "A\nb\nC\nd"), Ok("a\nb\nC\nd".into()));
}

#[test]
fn later_work_on_the_same_lines_is_a_conflict() {
    assert_eq!(taken_back("a\nb\nc\n", "a\nB\nc\n", "0\n1\na\nB2\nc\n"), Err(vec![(3, 4)]));
    assert_eq!(taken_back("x = 1\n", "x = 'a b'\n", "x = 'ab'\n"), Err(vec![(0, 1)]));
}

#[test]
fn converted_line_ends_stay_converted() {
    assert_eq!(taken_back("a\nb\nc\n", "a\nB\nc\n", "a\r\nB\r\nc\r\n"), Ok("a\r\nb\r\nc\r\n".into()));
    assert_eq!(taken_back("a\r\nb\r\nc", "a\r\nB\r\nc", "a\nB\nc"), Ok("a\nb\nc".into()));
}

#[test]
fn a_formatter_does_not_block_and_its_work_stays() {
    let before = "def f(a):\n  x=old(a)\n  return x\n";
    let after = "def f(a):\n  x=new(a,'b')\n  return x\n";
    let now = "def f( a ):\n    x = new(\n        a,\n        \"b\",\n    )\n    return x\n";
    assert_eq!(taken_back(before, after, now), Ok("def f( a ):\n    x=old(a)\n    return x\n".into()));
    assert_eq!(origins(after.as_bytes(), now.as_bytes()), [0, 1, 1, 1, 1, 2].map(Some));
}

#[test]
fn removed_lines_come_back_indented_as_their_neighbours_are_now() {
    let now = "if a:\n\tb()\n\td()\n";
    assert_eq!(
        taken_back("if a:\n  b()\n  c()\n  d()\n", "if a:\n  b()\n  d()\n", now),
        Ok("if a:\n\tb()\n\tc()\n\td()\n".into())
    );
}

#[test]
fn similarity_looks_through_layout() {
    assert_eq!(similarity(b"ab\ncd\n", b"  ab\r\nxy\r\n"), 0.5);
    assert_eq!(similarity(b"", b""), 0.0);
}

#[test]
fn edits_apart_are_taken_back_whatever_the_layout_became() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..300 {
        let length = random.usize(6..30);
        let (ours, theirs) = (random.usize(0..length / 2 - 1), random.usize(length / 2 + 1..length));
        let (indent, gap, end) = (
            ["", "\t", "    "][random.usize(0..3)],
            ["", " "][random.usize(0..2)],
            ["\n", "\r\n"][random.usize(0..2)],
        );
        let text = |edited: &[usize], indent: &str, gap: &str, end: &str| {
            let line = |line: usize| {
                let gap = if line == ours && !edited.contains(&ours) { "" } else { gap };
                format!("{indent}v{line}{gap}={gap}{}{end}", edited.contains(&line))
            };
            (0..length).map(line).collect::<String>()
        };
        let outcome = taken_back(
            &text(&[], " ", "", "\n"),
            &text(&[ours], " ", "", "\n"),
            &text(&[ours, theirs], indent, gap, end),
        );
        assert_eq!(outcome, Ok(text(&[theirs], indent, gap, end)));
    }
}

#[test]
fn any_three_texts_give_an_answer_within_the_present_one() {
    let mut random = fastrand::Rng::with_seed(11);
    let pieces = ["a", "b(", ")", ",", " ", "\n", "\n", "\r\n", "\t"];
    for _ in 0..3000 {
        let [before, after, now] = [(); 3].map(|()| {
            (0..random.usize(0..14)).map(|_| pieces[random.usize(0..pieces.len())]).collect::<String>()
        });
        let length = lines(now.as_bytes()).len();
        assert_eq!(origins(after.as_bytes(), now.as_bytes()).len(), length);
        let places = taken_back(&before, &after, &now).err().unwrap_or_default();
        assert!(
            places.iter().all(|(start, end)| start <= end && *end <= length),
            "{before:?} {after:?} {now:?}"
        );
    }
}

#[test]
fn what_changes_meaning_is_no_layout() {
    assert_eq!(taken_back("a\n", "cd \"$HOME\"\n", "cd '$HOME'\n"), Err(vec![(0, 1)]));
    let nested = b"if a:\n  b()\n  c()\n";
    assert_eq!(origins(b"if a:\n  b()\nc()\n", nested), [Some(0), Some(1), None]);
    assert_eq!(changed_places(nested, b"if a:\n\n\tb()\n\tc()"), []);
    assert_eq!(format!("{:?}", changed_places(nested, b"if a:\n  c()\n")), "[1..1]");
}

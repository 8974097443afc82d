use serde_json::{Value, json};
use shadowlens_api::memory::{Amend, BriefQuery, Recall, Record, Relevance, Status};

use super::*;

fn open() -> (tempfile::TempDir, Memory) {
    let folder = tempfile::tempdir().unwrap();
    let memory = Memory::open(&folder.path().join("m")).unwrap();
    (folder, memory)
}

fn add(memory: &mut Memory, content: Value) -> String {
    memory
        .add(serde_json::from_value(content).unwrap(), Vec::new(), Record::default(), now())
        .unwrap()
        .entry
        .id
}

fn learn(memory: &mut Memory, trigger: &str) -> String {
    add(memory, json!({ "kind": "learning", "trigger": trigger, "action": "mind" }))
}

#[test]
fn search_folds_case_accents_and_endings_and_takes_no_syntax() {
    let (_folder, mut memory) = open();
    let ids = [
        "Café RETRIES",
        "parseHeader fails",
        "数据库迁移",
        "a \"NEAR\" b* c:d",
        "running HTTPServer deployment",
    ]
    .map(|it| learn(&mut memory, it));
    let queries = [
        ("cafe\u{301} retry", 0),
        ("CAFE retr", 0),
        ("header", 1),
        ("runn deploy server", 4),
        ("deploym runs", 4),
        ("parseheader", 1),
        ("迁移", 2),
        ("\"near c: -b(", 3),
    ];
    for (query, wanted) in queries {
        let found =
            memory.recall(&Recall { query: Some(query.to_owned()), limit: 9, ..Recall::default() }, now());
        assert_eq!(
            Vec::from_iter(found.unwrap().items.into_iter().map(|it| it.id)),
            [ids[wanted].clone()],
            "{query}"
        );
    }
}

#[test]
fn a_learning_is_promoted_by_three_sessions_that_it_was_relevant_in() {
    let (_folder, mut memory) = open();
    let (id, newer) =
        (learn(&mut memory, "when the cache is cold"), learn(&mut memory, "when the tax changes"));
    let mut first = |task: &str, session| {
        let asked = BriefQuery { task: Some(task.to_owned()), limit: 2, ..BriefQuery::default() };
        memory.working_set(&asked, Some(session), now()).unwrap().learnings.items.remove(0)
    };
    for session in ["1", "2", "2"] {
        assert_eq!(first("warm the caches", session).because, [Relevance::Task]);
    }
    assert_eq!(first("the login", "3").id, newer);
    first("cache", "3");
    let promoted = first("the login", "4");
    assert_eq!((promoted.id, promoted.because), (id, vec![Relevance::Promoted]));
}

#[test]
fn migrations_keep_entries_and_a_failed_one_changes_nothing() {
    let (folder, mut memory) = open();
    learn(&mut memory, "when");
    let (path, before) = (folder.path().join("m"), memory.export());
    drop(memory);
    assert!(Memory::open_with(&path, &["", "DELETE FROM entries", "nonsense"]).is_err());
    assert_eq!(Memory::open(&path).unwrap().export(), before);
    assert_eq!(Memory::open_with(&path, &["", "CREATE TABLE later (a)"]).unwrap().export(), before);
    assert!(Memory::open(&path).err().unwrap().to_string().contains("Update Shadowlens"));
}

#[test]
fn erasing_leaves_no_trace_in_the_file() {
    let (folder, mut memory) = open();
    let has_it = || std::fs::read(folder.path().join("m")).unwrap().windows(6).any(|it| it == b"qzxwvk");
    let id = learn(&mut memory, "when hunterqzxwvk leaks");
    (0..20).for_each(|number| drop(learn(&mut memory, &format!("when {number}"))));
    assert!(has_it());
    memory.erase(&[id]).unwrap();
    assert!(!has_it());
}

#[test]
fn any_run_of_changes_is_stored_as_answered_and_round_trips() {
    const STATES: [Status; 6] = [
        Status::Planned,
        Status::InProgress,
        Status::Executed,
        Status::Failed,
        Status::Archived,
        Status::Superseded,
    ];
    for seed in 0..4 {
        let ((folder, mut memory), mut random, mut ids) =
            (open(), fastrand::Rng::with_seed(seed), Vec::new());
        for _ in 0..40 {
            let [one, other] = [0; 2].map(|_| random.u8(..4).to_string());
            let content = match random.bool() {
                true => json!({ "kind": "fact", "key": one, "value": other }),
                false => json!({ "kind": "decision", "title": one, "chosen": other }),
            };
            ids.push(add(&mut memory, content.clone()));
            let before = memory.export();
            assert_eq!((Some(&add(&mut memory, content)), &memory.export()), (ids.last(), &before));
            let amend = Amend {
                id: random.choice(&ids).unwrap().clone(),
                status: random.choice(STATES).filter(|_| random.bool()),
                forget: Some(random.bool()).filter(|_| random.u8(..3) == 0),
                superseded_by: random.choice(&ids).cloned().filter(|_| random.u8(..5) == 0),
                ..Amend::default()
            };
            if memory.amend(&amend, None, now()).is_err() {
                assert_eq!(memory.export(), before);
            }
        }
        let (exported, (_other_folder, mut other)) = (memory.export(), open());
        drop(memory);
        assert_eq!(Memory::open(&folder.path().join("m")).unwrap().export(), exported);
        other.import(exported.entries.clone(), now()).unwrap();
        assert_eq!(other.export(), exported);
    }
}

#[test]
fn saying_it_again_loses_nothing_that_was_learnt_since() {
    let (_folder, mut memory) = open();
    let decision = json!({ "kind": "decision", "title": "queue", "chosen": "redis", "confidence": 0.4 });
    let id = add(&mut memory, decision.clone());
    let failed = json!({ "id": id, "status": "in_progress", "outcome": "failed", "lessons": ["slow"], "confidence": 0.1 });
    memory.amend(&serde_json::from_value::<Amend>(failed).unwrap(), None, now()).unwrap();
    assert_eq!(add(&mut memory, decision), id);
    let fuller = add(
        &mut memory,
        json!({ "kind": "decision", "title": "queue", "chosen": "redis", "assumptions": ["small"] }),
    );
    let fuller = memory.get(&fuller).unwrap();
    assert_eq!(
        (fuller.status, &fuller.content.decision().unwrap().lessons[..]),
        (Status::InProgress, &["slow".to_owned()][..])
    );

    let critical = add(
        &mut memory,
        json!({ "kind": "learning", "trigger": "t", "action": "mind", "severity": "critical" }),
    );
    assert_eq!(learn(&mut memory, "t"), critical);
}

#[test]
fn a_new_value_of_a_fact_ends_the_acknowledgement_of_its_rules() {
    let (_folder, mut memory) = open();
    let rules = ["users", "load"].map(|key| json!({ "key": key, "operator": "gte", "value": "100" }));
    let id = add(
        &mut memory,
        json!({ "kind": "decision", "title": "t", "chosen": "c", "alternatives": [{ "label": "l", "reopen_when": rules }] }),
    );
    let weighed = json!({ "id": id, "acknowledge": ["rule1", "rule2"] });
    memory.amend(&serde_json::from_value::<Amend>(weighed).unwrap(), None, now()).unwrap();
    add(&mut memory, json!({ "kind": "fact", "key": "users", "value": "90000" }));
    assert_eq!(memory.get(&id).unwrap().content.decision().unwrap().acknowledged, ["rule2"]);
}

#[test]
fn an_import_adds_what_is_about_other_code_or_no_longer_holds() {
    let (_folder, mut memory) = open();
    for value in ["5", "6"] {
        add(&mut memory, json!({ "kind": "fact", "key": "users", "value": value }));
    }
    let learning =
        |file| json!({ "kind": "learning", "trigger": "t", "action": "a", "code": [{ "file": file }] });
    let entries = json!([learning("a"), learning("b"), learning("b"), { "kind": "fact", "key": "users", "value": "5" }]);
    let counts = memory.import(serde_json::from_value(entries).unwrap(), now()).unwrap();
    assert_eq!((counts.added, counts.unchanged), (3, 1));
}

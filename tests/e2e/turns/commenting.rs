//! Review comments that go to the assistant with its next prompt.

use serde_json::{Value, json};

use super::{Assistant, shop};

#[test]
fn comments_come_with_the_next_prompt_once_and_again_when_reopened() {
    let (world, project) = shop(&[("cart.py", "def total():\n    return 1\n")]);
    let claude = Assistant::new(&world, &project);
    world.run(&["comments", "add", "cart.py:2", "Why one?", "--tag", "question"]).ok();
    // Copilot would not pass them on, so they wait.
    Assistant { client: "copilot", session: "other", ..Assistant::new(&world, &project) }.prompt("Hello");

    let told = |assistant: &Assistant<'_>, event| {
        serde_json::from_str::<Value>(&assistant.send(event, json!({ "prompt": "Go on" }))).unwrap()
    };
    let context = "Shadowlens: The user sent 1 review comment.\n\
        Comment 1 (question) on cart.py:2, in total: \"Why one?\"\n  > \"    return 1\"\n\
        Address each comment (1), then call reply_to_review_comment with its id. Only the user resolves one.";
    let answer =
        |event| json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": context } });
    assert_eq!(told(&claude, "UserPromptSubmit"), answer("UserPromptSubmit"));
    world.run(&["stop"]).ok();
    claude.prompt("And now?");

    world.run(&["comments", "resolve", "1"]).ok();
    world.run(&["comments", "reopen", "1"]).ok();
    let gemini = Assistant { client: "gemini", session: "third", ..Assistant::new(&world, &project) };
    assert_eq!(told(&gemini, "BeforeAgent"), answer("BeforeAgent"));
}

use piton_core::Id;
use piton_core::brief::PromptText;
use piton_core::task::{self, Step};

const REQUEST: &str = "Migrate the billing service to the new invoices API.";

/// The task's prompts, after a turn for each of `prompts` that the agent ended with `reply`.
fn task_after(prompts: &[&str], reply: &str) -> Vec<String> {
    let steps = prompts.iter().flat_map(|&text| {
        let prompt = PromptText { reference: Id::of_prompt("", text), text: text.into() };
        [Step::Prompt { prompt, is_queued: false }, Step::Reply(reply.into())]
    });
    let steps = task::steps_in_progress(steps.rev());
    task::Task { steps, ..Default::default() }.prompts().map(|it| it.text.clone()).collect()
}

#[test]
fn a_follow_up_keeps_the_request() {
    for follow_up in [
        "yes",
        "ok, do that",
        "2",
        "b)",
        "go",
        "the second one",
        "sounds good, ship it",
        "keep going pls",
        "try again",
        "still failing",
        "it still crashes on startup",
        "yes but leave the refunds table for later, finance is auditing it",
        "1. keep them\n2. no idea, check the logs",
        "where were we?",
        "ja, mach weiter",
        "继续",
        "```\nTypeError: total is undefined\n```",
        "I follow your advice",
        "commit",
        "/compact",
    ] {
        let task = task_after(&["Fix the typo in the footer.", REQUEST, follow_up], "Done.");
        assert_eq!(task, [REQUEST, follow_up], "{follow_up}");
    }
}

#[test]
fn a_new_request_ends_the_last() {
    for request in [
        "add a cart page",
        "Why does the nightly build take an hour?",
        "/review-pr 412",
        "the signup form accepts empty passwords",
        "Schreibe Tests für den Warenkorb.",
        "把登录页面的错误提示改成中文",
    ] {
        assert_eq!(task_after(&[REQUEST, request], "Done."), [request], "{request}");
    }
}

#[test]
fn any_short_prompt_may_answer_a_question() {
    let answer = "redis with a ten minute expiry";
    assert_eq!(task_after(&[REQUEST, answer], "Which cache shall I use?"), [REQUEST, answer]);
    assert_eq!(task_after(&[REQUEST, answer], "Done."), [answer]);
}

#[test]
fn a_plan_is_a_request() {
    let plan = "Implement the following plan:\n\n# Plan: Cache it\n\n## Steps\n\n1. Add the cache.";
    assert_eq!(task_after(&[REQUEST, plan, "continue"], "Shall I?"), [plan, "continue"]);
}

#[test]
fn many_follow_ups_do_not_hide_the_request() {
    let mut prompts = vec![REQUEST];
    prompts.extend(["continue", "yes", "go on", "Never run git push."].repeat(6));
    assert_eq!(task_after(&prompts, "Done.")[0], REQUEST);
}

#[test]
fn rules_alone_are_no_task() {
    assert_eq!(task_after(&["Never run git push.", "Use pnpm, not npm."], "Noted."), [""; 0]);
}

//! Models that think before they reply.

use serde_json::{Value, json};

use super::model::{Call, Model, Say, js};
use super::{COUNT, project};

const DRAFT: &str = "Perhaps:\n```js\nanswer('draft')\n```\nNo, wait.";
const FINAL: &str = "```js\nanswer('final')\n```";

fn said(message: &Value, finish_reason: &str, tokens: u64) -> Say {
    let usage = json!({"prompt_tokens": 100, "completion_tokens": tokens});
    let choice = json!({"message": message, "finish_reason": finish_reason});
    Say::Raw(200, json!({"choices": [choice], "usage": usage}))
}

/// Like OpenAI's reasoning models. It needs `thinking` tokens before it says anything.
fn reasoner(thinking: u64, reply: impl Fn(&Call) -> Say + Send + Sync + 'static) -> Model {
    let refusal = |message: &str| Say::Raw(400, json!({"error": {"message": message}}));
    Model::new(move |call| match call.body["max_completion_tokens"].as_u64() {
        None => refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'."),
        _ if call.body.get("temperature").is_some() => refusal("Unsupported value: 'temperature'"),
        Some(cap) if cap <= thinking => said(&json!({"content": ""}), "length", cap),
        Some(_) => reply(call),
    })
}

#[test]
fn the_parameters_and_the_cap_are_found_once_for_all_calls() {
    let model = reasoner(20_000, |call| match call.last() {
        "hi" => Say::words("1"),
        _ => js("answer(llmBatch(Array(10).fill('hi')).join(''))"),
    });
    let answer = model.answer(&project(), COUNT, &[]);
    assert_eq!(answer["answer"], "1".repeat(10));
    // Two are refused, two are used up, and eleven are answered.
    assert_eq!(model.calls().len(), 15);
    assert_eq!(answer["usage"]["output_tokens"], 4096 + 16_384 + 11 * 10);
}

#[test]
fn a_raised_cap_stays_within_the_limit_on_cost() {
    let model = reasoner(u64::MAX, |_| Say::Nothing);
    let (answer, error) = model.run(&project(), COUNT, &["--max-cost", "0.5"]);
    assert!(answer.is_none() && error.contains("raise --max-cost"), "{error}");
    let caps =
        model.calls().into_iter().skip(2).map(|it| it.body["max_completion_tokens"].as_u64());
    assert!(caps.flatten().sum::<u64>() * 15 <= 500_000);
}

#[test]
fn a_script_in_thinking_is_never_run() {
    let parts = json!([{"type": "reasoning", "text": DRAFT}, {"type": "text", "text": FINAL}]);
    for message in [
        json!({"content": format!("{DRAFT}\n</think>\n{FINAL}")}),
        json!({"content": format!("<thinking>{DRAFT}</thinking>{FINAL}")}),
        json!({"content": FINAL, "reasoning_content": DRAFT}),
        json!({"content": parts}),
    ] {
        let model = Model::playing([said(&message, "stop", 50)]);
        assert_eq!(model.answer(&project(), COUNT, &[])["answer"], "final", "{message}");
    }
}

#[test]
fn a_script_in_a_reply_that_was_cut_off_is_never_run() {
    let unfinished = said(&json!({"content": DRAFT}), "length", 50);
    let model = Model::playing([unfinished.clone(), unfinished, Say::words(FINAL)]);
    assert_eq!(model.answer(&project(), COUNT, &[])["answer"], "final");
    assert_eq!(model.calls()[1].body["max_tokens"], 16_384);
}

use super::*;
use crate::ChatUsage;
use crate::mock::{MockServer, reply};

fn says(text: &str) -> Vec<u8> {
    reply(200, "", json!({"choices": [{"message": {"content": text}}]}).to_string())
}

fn run(replies: Vec<Vec<u8>>) -> (Result<ChatReply>, Vec<String>) {
    let server = MockServer::start(replies);
    let allowance = Allowance { reply_tokens: Some(9), deadline: Instant::now() + TIMEOUT };
    let chat = Chat::new(&server.url, "small", None);
    (chat.converse("Be brief.", &[ChatTurn::User("Hi".into())], allowance), server.requests())
}

#[test]
fn counts_cached_tokens_and_leaves_out_thinking() {
    let usage = json!({"input_tokens": 3, "cache_read_input_tokens": 40, "output_tokens": 5});
    let body = json!({"content": [{"text": "<think>Hm.</think>Hello"}], "usage": usage});
    let expected = ChatReply {
        text: "Hello".into(),
        is_cut: false,
        has_thought: true,
        usage: Some(ChatUsage { input: 43, output: 5 }),
    };
    assert_eq!(run(vec![reply(200, "", body.to_string())]).0.unwrap(), expected);
}

#[test]
fn retries_a_busy_server_and_a_dropped_connection_a_few_times() {
    let busy = |status| reply(status, "retry-after: 0\r\n", "");
    assert_eq!(run(vec![Vec::new(), busy(429), busy(529), says("1")]).0.unwrap().text, "1");
    let (result, requests) = run(vec![busy(503); 5]);
    assert!(result.unwrap_err().to_string().contains("503"));
    assert_eq!(requests.len(), 4);
}

#[test]
fn never_retries_sooner_than_asked() {
    for asked in ["86400", "Fri, 31 Dec 9999 23:59:59 GMT"] {
        let busy = reply(429, &format!("retry-after: {asked}\r\n"), "");
        let error = run(vec![busy, says("1")]).0.unwrap_err();
        assert!(error.to_string().contains("no time is left to wait"), "{error}");
    }
}

fn ask_twice(replies: Vec<Vec<u8>>) -> (Vec<String>, Vec<Value>) {
    let server = MockServer::start(replies);
    let chat = Chat::new(&server.url, "small", None);
    let allowance = Allowance { reply_tokens: Some(9), deadline: Instant::now() + TIMEOUT };
    let turns = [ChatTurn::User("Hi".into())];
    let texts =
        [chat.clone(), chat].map(|it| it.converse("Be brief.", &turns, allowance).unwrap().text);
    let body =
        |request: &String| serde_json::from_str(request.split_once("\r\n\r\n").unwrap().1).unwrap();
    (texts.into(), server.requests().iter().map(body).collect())
}

fn cut(message: Value) -> Vec<u8> {
    reply(
        200,
        "",
        json!({"choices": [{"message": message, "finish_reason": "length"}]}).to_string(),
    )
}

fn caps(requests: &[Value]) -> Vec<u64> {
    requests.iter().map(|request| request["max_tokens"].as_u64().unwrap()).collect()
}

#[test]
fn finds_the_parameters_of_a_reasoning_model_once() {
    let refusals =
        ["no temperature", "use max_completion_tokens", "role does not support 'system'"];
    let refusals = refusals.map(|it| reply(400, "", it));
    let (texts, requests) = ask_twice([&refusals[..], &[says("0"), says("1")]].concat());
    assert_eq!(texts, ["0", "1"]);
    let messages = json!([{"role": "user", "content": "Be brief.\n\nHi"}]);
    let accepted = json!({"model": "small", "max_completion_tokens": 9, "messages": messages});
    assert_eq!(requests[3..], [accepted.clone(), accepted]);
}

#[test]
fn a_cap_that_thinking_used_up_is_raised_and_stays_raised() {
    let blocks =
        json!({"content": [{"type": "thinking", "thinking": "Hm"}], "stop_reason": "max_tokens"});
    for used_up in [
        cut(json!({"content": ""})),
        cut(json!({"reasoning_content": "Hm"})),
        cut(json!({"content": "Hm", "reasoning": "Hm"})),
        cut(json!({"content": "<think>Hm"})),
        cut(json!({"content": "Hm</think>The ans"})),
        reply(200, "", blocks.to_string()),
    ] {
        let (texts, requests) = ask_twice(vec![used_up, says("0"), says("1")]);
        assert_eq!(texts, ["0", "1"]);
        assert_eq!(caps(&requests), [9, 16_384, 16_384]);
    }
}

#[test]
fn a_cap_is_raised_no_further_than_the_server_allows() {
    let (empty, too_high) = (cut(json!({})), reply(400, "", "max_tokens must be at most 8192"));
    let (texts, requests) = ask_twice(vec![empty.clone(), too_high, empty.clone(), says("1")]);
    assert_eq!(texts, ["", "1"]);
    assert_eq!(caps(&requests), [9, 16_384, 8192, 8192]);
    assert_eq!(caps(&ask_twice(vec![empty; 5]).1), [9, 16_384, 32_768, 65_536, 65_536]);
}

#[test]
fn a_cut_reply_is_thinking_only_if_the_model_is_known_to_omit_the_opening_tag() {
    let untagged = cut(json!({"content": "Perhaps"}));
    assert_eq!(ask_twice(vec![says("0"), untagged.clone()]).0, ["0", "Perhaps"]);
    assert_eq!(ask_twice(vec![says("Hm</think>0"), untagged, says("1")]).0, ["0", "1"]);
}

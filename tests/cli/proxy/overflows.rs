//! Which errors count as a context overflow. The wordings are those that providers are reported to
//! send.

use piton_core::wire::{Dialect, Overflow};
use serde_json::{Value, json};

use super::agent::Agent;
use super::{Rig, digest_in, http};

fn read(status: u16, body: &Value) -> Option<Overflow> {
    Overflow::read(status, body.to_string().as_bytes())
}

fn saying(message: &str) -> Value {
    json!({"error": {"type": "invalid_request_error", "message": message}})
}

#[test]
fn an_overflow_is_recognised_in_any_wording() {
    for message in [
        "Input is too long for requested model.",
        "Your input exceeds the context window of this model",
        "Please reduce the length of the messages or completion",
        "The number of tokens to keep from the initial prompt is greater than the context length",
        "invalid params, context window exceeds limit (2013)",
        "Prompt exceeds max length",
        "Range of input length should be [1, 129024]",
        "prompt too long; exceeded max context length by 1200 tokens",
        "Upstream request failed: [invalid_request_error] decoded body exceeds 50331648 bytes",
        "litellm.ContextWindowExceededError: the call failed",
        "too many tokens: size limit exceeded by 1126 tokens",
        "tokens in request more than max tokens allowed",
        "This model's maximum context length is 32768 tokens. You requested 4096 output tokens",
        "This model's maximum context length is 32768 tokens. However, you requested 4096 output tokens and your prompt contains at least 28673 input tokens",
        "You passed 8961 input tokens and requested 32000 output tokens. However, the model's context length is only 40960 tokens, resulting in a maximum input length of 8960 tokens.",
        "Total tokens of image and text exceed max message tokens",
        "The conversation does not fit",
        "输入长度超过上限",
    ] {
        assert_eq!(read(400, &saying(message)), Some(Overflow { share: None }), "{message}");
    }
}

#[test]
fn the_share_that_would_have_fitted_is_read_where_it_is_given() {
    for message in [
        "prompt is too long: 400000 tokens > 200000 maximum",
        "The input token count (4,000) exceeds the maximum number of tokens allowed (2,000).",
        "prompt token count of 256000 exceeds the limit of 128000",
        "This model's maximum prompt length is 131072 but the request contains 262144 tokens",
        "Prompt contains 65536 tokens and 0 draft tokens, too large for model with 32768 maximum context length",
        "Your request exceeded model token limit: 262144 (requested: 524288)",
        "Prompt has 16,384 tokens, but the configured context size is 8,192 tokens",
        "The input (16384 tokens) is longer than the model's context length (8192 tokens).",
        "Model context window is 128k tokens, you requested 256k tokens",
        "gpt-4-1106-preview: Current length is 16384 while limit is 8192 (request id 2026123112000012)",
        "input length and `max_tokens` exceed context limit: 272000 + 64000 > 200000",
        "maximum context length is 32000 tokens. However, you requested 56000 tokens (48000 in the messages, 8000 in the completion).",
        "maximum context length is 32000 tokens. However, you requested about 56000 tokens (47500 of text input, 500 of tool input, 8000 in the output).",
        "'max_tokens' is too large: 28000. This model's maximum context length is 32000 tokens and your request has 8000 input tokens (28000 > 32000 - 8000).",
        "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 32000. Given: 60000 `inputs` tokens and 2000 `max_new_tokens`",
    ] {
        assert_eq!(read(400, &saying(message)), Some(Overflow { share: Some(0.5) }), "{message}");
    }
}

#[test]
fn an_overflow_is_found_in_codes_fields_and_wrapped_errors() {
    let inner = saying("prompt is too long");
    for (status, body) in [
        (400, json!({"error": {"code": "model_max_prompt_tokens_exceeded"}})),
        (
            400,
            json!({"error": {"message": "Provider returned error", "metadata": {"raw": inner.to_string()}}}),
        ),
        (500, saying(&format!("{} {inner}", "Gateway error. ".repeat(19)))),
        (400, json!([inner])),
        (
            400,
            json!({"base_resp": {"status_code": 2013, "status_msg": "context window exceeds limit"}}),
        ),
        (422, json!({"detail": [{"msg": "Prompt too long"}]})),
        (500, json!({"error": "Context size has been exceeded."})),
        (401, saying("Your plan supports only 256K context")),
        (413, json!("<html>Too large</html>")),
    ] {
        assert!(Overflow::may_have(status) && read(status, &body).is_some(), "{body}");
    }
    let llama = json!({"error": {"n_prompt_tokens": 2048, "n_ctx": 512}});
    assert_eq!(read(400, &llama), Some(Overflow { share: Some(0.25) }));
}

#[test]
fn other_errors_about_limits_are_not_overflows() {
    let quotation = format!("Could not read {} prompt is too long", "x".repeat(300));
    for message in [
        "Too many tokens, please wait before trying again.",
        "Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 45000.",
        "You exceeded your current quota of input tokens",
        "Prompt tokens limit exceeded: 9000 > 5000. To increase, add more credits",
        "max_tokens: 100000 > 64000, which is the maximum allowed number of output tokens",
        "max_tokens is too large: 50000. This model supports at most 16384 completion tokens",
        "`max_tokens` must be less than or equal to `8192`, the maximum value for `max_tokens` is less than the `context_window` for this model",
        "max_tokens=64000 cannot be greater than max_model_len=32768. Please request fewer output tokens.",
        "The maximum tokens you requested exceeds the model limit of 4096",
        "maximum context length is 8192 tokens. However, you requested 34000 tokens (2000 in the messages, 32000 in the completion).",
        "max_tokens: Input should be less than or equal to 8192",
        "`max_tokens` must be greater than `thinking.budget_tokens`",
        "Invalid 'input[3].call_id': string too long. Expected a string with maximum length 64",
        "Invalid 'tools': array too long. Expected an array with maximum length 128",
        "messages.1.content.0.image.source.base64: image exceeds 5 MB maximum",
        "Too many images in request: 120 exceeds the limit of 100",
        "prompt_cache_key is too long",
        "Unknown parameter: 'context_length_exceeded'",
        "context_management: Extra inputs are not permitted",
        "context deadline exceeded",
        "The request took too long",
        "Conversation roles must alternate between user and assistant.",
        "A maximum of 4 blocks with cache_control may be provided. Found 5.",
        &quotation,
    ] {
        assert_eq!(read(400, &saying(message)), None, "{message}");
    }
    let throttled =
        json!({"error": {"code": "rate_limit_exceeded", "message": "Request too large"}});
    let echo = json!({"detail": [{"msg": "Field required", "input": "prompt is too long"}]});
    for (status, body) in [
        (413, throttled),
        (422, echo),
        (429, saying("Too many tokens")),
        (403, saying("Token limit exceeded")),
    ] {
        assert_eq!(read(status, &body), None, "{body}");
    }
}

#[test]
fn an_overflow_from_a_gateway_is_cut_and_resent() {
    let rig = Rig::new("");
    rig.provider.refuse_over(30_000, 500, "prompt token count of 90000 exceeds the limit of 30000");
    digest_in(&rig.send(&mut Agent::new(Dialect::Chat, "Fix the build.").worked(40)));
    assert_eq!(rig.provider.count(), 2);
}

#[test]
fn an_overflow_after_chats_opening_chunk_is_resent_and_the_role_comes_once() {
    let event = |data: Value| format!("data: {data}\n\n");
    let opening = event(json!({"choices": [{"delta": {"role": "assistant", "content": ""}}]}));
    let words = event(json!({"choices": [{"delta": {"content": "Done."}}]}));
    let failure = event(saying("Context size has been exceeded."));
    let expected = format!("{opening}{words}");
    let rig = Rig::new("");
    rig.provider.script(move |request, stream| {
        http::start_events(stream);
        let ending = if request.body.len() > 30_000 { &failure } else { &words };
        [&opening, ending, ""].iter().for_each(|chunk| http::write_chunk(stream, chunk));
        true
    });
    let reply = Agent::new(Dialect::Chat, "Fix the build.").worked(40).send(rig.proxy.port);
    assert_eq!(reply.text(), expected);
}

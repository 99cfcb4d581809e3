//! The default threshold, which follows the model's window.

use piton_core::wire::{Dialect, Window};

use super::agent::Agent;
use super::{Rig, digest_in, http};
use crate::sandbox::Sandbox;

/// A session of about 60,000 tokens.
fn session(model: &str) -> Agent {
    let mut agent = Agent::new(Dialect::Anthropic, "Fix the build.").worked(100);
    agent.fields["model"] = model.into();
    agent
}

#[test]
fn the_threshold_is_below_where_hosts_summarise_and_not_far_below() {
    use Dialect::{Anthropic, Chat, Responses};
    // The earliest that a host summarises, for the model or for a relative with a smaller window.
    for (model, dialect, summarised_from) in [
        ("claude-sonnet-4-5-20250929", Anthropic, 167_000),
        ("claude-sonnet-4-20250514", Anthropic, 167_000),
        ("claude-3-7-sonnet-latest", Anthropic, 167_000),
        ("claude-opus-4-6", Anthropic, 167_000),
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", Anthropic, 167_000),
        ("claude-opus-4-7", Anthropic, 850_000),
        ("anthropic/claude-opus-5.6", Chat, 850_000),
        ("gpt-5.5", Responses, 231_200),
        ("gpt-5.3-codex-spark", Responses, 95_000),
        ("gpt-4o", Chat, 95_000),
        ("o4-mini", Responses, 167_000),
        ("gemini-3.5-flash", Chat, 850_000),
        ("gemini-3.5-flash", Responses, 244_800),
        ("zai-org/GLM-4.7", Chat, 167_000),
        ("Qwen2.5-Coder-32B-Instruct-Q4_K_M.gguf", Chat, 16_384),
        ("moonshot-v1-32k", Chat, 16_384),
        ("my-own-model", Chat, 95_000),
        ("", Chat, 95_000),
    ] {
        let threshold = Window::of(model, dialect, false).threshold();
        let fitting = summarised_from * 85 / 100..summarised_from;
        assert!(fitting.contains(&threshold), "{model}: {threshold}");
    }
}

#[test]
fn the_beta_for_a_million_tokens_widens_only_a_window_that_may_have_them() {
    let threshold = |model| Window::of(model, Dialect::Anthropic, true).threshold();
    assert_eq!(
        ["claude-sonnet-4-6", "my-own-model", "glm-4.7"].map(threshold),
        [807_000, 807_000, 154_000]
    );
}

#[test]
fn one_proxy_cuts_each_model_at_its_own_size() {
    let rig = Rig::new("");
    let mut large = session("claude-sonnet-4-5").in_session("a");
    assert_eq!(rig.send(&mut large), large.body());
    digest_in(&rig.send(&mut session("qwen2.5-coder").in_session("b")));

    let mut longer = large.worked(250);
    let mut extended = longer.clone();
    extended.headers.push(("anthropic-beta", "other-beta,context-1m-2025-08-07".into()));
    assert_eq!(rig.send(&mut extended), extended.body());
    digest_in(&rig.send(&mut longer));
}

#[test]
fn a_cloud_or_a_gateway_limits_a_large_window() {
    let rig = Rig::new("");
    let vertex =
        "POST /v1/projects/p/locations/l/publishers/anthropic/models/claude-opus-5-6:rawPredict";
    let bearer = ("authorization", "Bearer dummy");
    let body = session("claude-opus-5-6").worked(700).body();
    let cases: [(&str, &[_], bool); 5] = [
        ("POST /v1/messages", &[("x-api-key", "dummy")], true),
        ("POST /v1/messages", &[bearer, ("anthropic-beta", "oauth-2025-04-20")], true),
        (vertex, &[bearer, ("anthropic-beta", "context-1m-2025-08-07")], true),
        (vertex, &[("x-api-key", "dummy")], false),
        ("POST /v1/messages", &[bearer], false),
    ];
    for (line, headers, is_whole) in cases {
        http::request(rig.proxy.port, line, headers, body.to_string().as_bytes());
        assert_eq!(rig.provider.last().json() == body, is_whole, "{line} {headers:?}");
    }
}

#[test]
fn a_threshold_that_the_user_set_holds_for_every_model() {
    let rig = Rig::new("--threshold 200000");
    let mut small = session("qwen2.5-coder");
    assert_eq!(rig.send(&mut small), small.body());

    let sandbox = Sandbox::new();
    let file = sandbox.home.join(".config/piton/config.toml");
    sandbox.write(file.to_str().unwrap(), "[proxy]\nthreshold = 30000\n");
    for rig in [Rig::in_sandbox(sandbox, ""), Rig::new("--preset paper")] {
        digest_in(&rig.send(&mut session("claude-opus-5-6")));
    }
}

/// `enable` turns these settings into the service's flags.
#[test]
fn the_default_is_not_reported_as_a_setting() {
    let rig = Rig::new("");
    let status = http::request(rig.proxy.port, "GET /__cliff__/status", &[], b"").json();
    assert!(status["settings"]["threshold"].is_null() && status["threshold_tokens"].is_u64());
}

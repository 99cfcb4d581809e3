//! Sends Claude Code through the proxy, whichever provider it uses and wherever that is set.

use serde_json::{Value, json};

use super::variables::{self, Source, Variables};
use crate::UserEnvironment;
use crate::routing::{Invocation, Routing, Target};

const BASE_URL: &str = "ANTHROPIC_BASE_URL";
const BEDROCK_URL: &str = "ANTHROPIC_BEDROCK_BASE_URL";
const VERTEX_URL: &str = "ANTHROPIC_VERTEX_BASE_URL";
/// The switch of each cloud, and the variable with its base URL.
const CLOUDS: [(&str, &str); 3] = [
    ("CLAUDE_CODE_USE_BEDROCK", BEDROCK_URL),
    ("CLAUDE_CODE_USE_FOUNDRY", "ANTHROPIC_FOUNDRY_BASE_URL"),
    ("CLAUDE_CODE_USE_VERTEX", VERTEX_URL),
];
const OTHER_PROVIDERS: [&str; 4] = [
    "CLAUDE_CODE_USE_ANTHROPIC_AWS",
    "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
    "CLAUDE_CODE_USE_GATEWAY",
    "CLAUDE_CODE_USE_MANTLE",
];
/// With any of these, Bedrock's address does not follow from the region alone.
const BEDROCK_ADDRESS_CHANGES: [&str; 4] = [
    "ANTHROPIC_SMALL_FAST_MODEL_AWS_REGION",
    "AWS_ENDPOINT_URL",
    "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
    "AWS_USE_FIPS_ENDPOINT",
];
/// Off by default with a custom base URL, since some gateways refuse it.
const TOOL_STREAMING: &str = "CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING";
const USE_HOOKS: &str = "run `piton init`, which keeps your rules without the proxy";

pub fn route(command: &Invocation<'_>) -> Result<Routing, String> {
    let variables = Variables::of_command(command);
    let name = url_variable(&variables);
    let is_replaced = command.has_upstream_flag && name == BASE_URL;
    if variables.settings(Source::Project).any(sets_provider) && !is_replaced {
        return Err(
            "this project's settings choose its provider, and Piton takes no address from \
            a project's files; give it with --anthropic-upstream, or move it to your own settings"
                .into(),
        );
    }
    if let Some(switch) = OTHER_PROVIDERS.into_iter().find(|switch| variables.is_on(switch)) {
        return Err(format!("Piton cannot route it with {switch}; {USE_HOOKS}"));
    }
    let source = variables.find(name).map_or(Source::Process, |(source, _)| source);
    if name == BASE_URL && source == Source::Process {
        let can_stream = command.reaches_anthropic && variables.find(TOOL_STREAMING).is_none();
        let restored = can_stream.then(|| (TOOL_STREAMING, "1".to_owned()));
        return Ok(Routing { variables: restored.into_iter().collect(), ..Routing::default() });
    }
    if source == Source::Managed || limits_providers(&variables) {
        return Err(format!("your organisation's settings fix its provider; {USE_HOOKS}"));
    }
    let url = proxy_url(command, &variables, name)?;
    match source {
        Source::Process => Ok(Routing { variables: vec![(name, url)], ..Routing::default() }),
        _ => with_settings_flag(command, name, url),
    }
}

/// For any other program, which may use Anthropic's SDKs or start Claude Code: the clouds' base
/// URLs that are set already.
pub fn of_sdks(command: &Invocation<'_>) -> Routing {
    let variables = Variables::of_process(command.env);
    let named = CLOUDS.into_iter().filter(|(_, name)| variables.text(name).is_some());
    let routed = named.filter_map(|(_, it)| Some((it, proxy_url(command, &variables, it).ok()?)));
    Routing { variables: routed.collect(), ..Routing::default() }
}

pub fn caveat(env: &UserEnvironment) -> String {
    let variables = Variables::of_user(env);
    let is_overridden = variables.find(BASE_URL).is_some_and(|(it, _)| it != Source::Process);
    if is_overridden || url_variable(&variables) != BASE_URL {
        return "Claude Code is set to use another provider, and ignores the shell's base URL. \
            Start it with `piton run -- claude`."
            .into();
    }
    if limits_providers(&variables) {
        return "Your organisation limits Claude Code's providers, so it may refuse to start with a \
            custom base URL. If it does, run `piton disable` and `piton init`."
            .into();
    }
    format!(
        "With a custom base URL, Claude Code turns off Remote Control and does not fetch your \
         organisation's settings and policy. `env -u {BASE_URL} claude` starts it without the \
         proxy. It also stops streaming tool input, unless you set {TOOL_STREAMING}=1."
    )
}

fn limits_providers(variables: &Variables<'_>) -> bool {
    variables.settings(Source::Managed).any(|settings| settings.get("allowedProviders").is_some())
}

fn url_variable(variables: &Variables<'_>) -> &'static str {
    CLOUDS.into_iter().find(|(switch, _)| variables.is_on(switch)).map_or(BASE_URL, |(_, it)| it)
}

fn proxy_url(
    command: &Invocation<'_>,
    variables: &Variables<'_>,
    name: &str,
) -> Result<String, String> {
    let is_unsigned = variables.text("AWS_BEARER_TOKEN_BEDROCK").is_some()
        || variables.is_on("CLAUDE_CODE_SKIP_BEDROCK_AUTH");
    if name == BEDROCK_URL && !is_unsigned {
        return Err(format!(
            "it signs its Bedrock requests, and a cut would break the signature; use an API key \
             (AWS_BEARER_TOKEN_BEDROCK), or {USE_HOOKS}"
        ));
    }
    match variables.text(name) {
        Some(url) if name == BASE_URL => (command.proxy_url)(Target::Anthropic(&url)),
        Some(url) => (command.proxy_url)(Target::Cloud(&url)),
        None => {
            let url = default_url(variables, name)
                .ok_or_else(|| format!("Piton cannot tell its provider's address; set {name}"))?;
            (command.proxy_url)(Target::CloudDefault(&url))
        }
    }
}

fn default_url(variables: &Variables<'_>, name: &str) -> Option<String> {
    if name == VERTEX_URL {
        return Some("https://aiplatform.googleapis.com/v1".into());
    }
    let region = variables.text("AWS_REGION")?;
    let is_plain = region.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let is_changed = BEDROCK_ADDRESS_CHANGES.iter().any(|name| variables.text(name).is_some());
    (name == BEDROCK_URL && is_plain && !is_changed)
        .then(|| format!("https://bedrock-runtime.{region}.amazonaws.com"))
}

/// `--settings` beats every file of the user's, but only its last use counts.
fn with_settings_flag(
    command: &Invocation<'_>,
    name: &str,
    url: String,
) -> Result<Routing, String> {
    let (replaced, given) = command.values(&["--settings"]).pop().unwrap_or((0..0, "{}"));
    // The file's secrets must not go on a command line.
    let mut settings = variables::inline(given).ok_or_else(|| {
        format!("a settings file sets {name}, and --settings is taken; set it in the shell instead")
    })?;
    if !settings["env"].is_object() {
        settings["env"] = json!({});
    }
    settings["env"][name] = url.into();
    let arguments = vec!["--settings".into(), settings.to_string()];
    Ok(Routing { arguments, replaced, ..Routing::default() })
}

fn sets_provider(settings: &Value) -> bool {
    let mut names = settings["env"].as_object().into_iter().flatten().map(|(name, _)| name);
    names.any(|name| {
        name == BASE_URL
            || name == "AWS_REGION"
            || CLOUDS.iter().any(|(switch, url)| name == switch || name == url)
    })
}

//! The routes of Amazon Bedrock and Google Vertex AI, which name the model in the path.

use axum::http::request::Parts;
use percent_encoding::percent_decode_str;
use piton_core::wire::Dialect;

use crate::relay::header_text;
use crate::upstream::Purpose;

/// A request to a model, as in Bedrock's `/model/ID/ACTION` or Vertex's `/models/ID:ACTION`.
pub(crate) struct ModelCall<'a> {
    /// Vertex's name for the model's maker.
    publisher: Option<&'a str>,
    /// Percent-encoded.
    model: &'a str,
    pub action: &'a str,
}

impl<'a> ModelCall<'a> {
    pub fn in_path(path: &'a str) -> Option<Self> {
        let path = path.trim_end_matches('/');
        if let Some((before, call)) = path.rsplit_once("/models/") {
            let (model, action) = call.rsplit_once(':').or_else(|| call.rsplit_once("%3A"))?;
            let publisher = before.rsplit_once("/publishers/").map(|(_, name)| name);
            return Some(Self { publisher, model, action });
        }
        let (model, action) = path.split_once("/model/")?.1.rsplit_once('/')?;
        Some(Self { publisher: None, model, action })
    }

    /// The format and purpose of the body, if Piton reads it. Each maker's models have their own.
    pub fn history(&self) -> Option<(Dialect, Purpose)> {
        let dialect = match (self.action, self.publisher) {
            ("rawPredict" | "streamRawPredict", Some("anthropic") | None) => Dialect::Anthropic,
            ("rawPredict" | "streamRawPredict", Some("mistralai")) => Dialect::Chat,
            ("invoke" | "invoke-with-response-stream", _) if self.may_be_claude() => {
                Dialect::Anthropic
            }
            _ => return None,
        };
        Some((dialect, if self.is_count() { Purpose::Count } else { Purpose::Answer }))
    }

    /// `None` for a token count, which has the model in its body.
    pub fn model(&self) -> Option<String> {
        (!self.is_count()).then(|| percent_decode_str(self.model).decode_utf8_lossy().into_owned())
    }

    fn is_count(&self) -> bool {
        self.model == "count-tokens"
    }

    /// Bedrock's ids have the form `maker.model`, but an alias or a profile's ARN names no maker.
    fn may_be_claude(&self) -> bool {
        ["anthropic", "claude"].iter().any(|name| self.model.contains(name))
            || !self.model.contains('.')
    }
}

/// Whether a signature or a checksum covers the body, which must then keep every byte.
pub(crate) fn is_signed(parts: &Parts) -> bool {
    has_aws_signature(parts) || parts.headers.contains_key("content-digest")
}

/// Whether the request has a Signature Version 4, which covers its host, path and body.
pub(crate) fn has_aws_signature(parts: &Parts) -> bool {
    header_text(&parts.headers, "authorization").is_some_and(|value| value.starts_with("AWS4-"))
        || parts.uri.query().is_some_and(|query| query.contains("X-Amz-Signature="))
}

/// The host that a cloud's SDK would use for a path, if that is not `host`. Once it is given a base
/// URL, it sends everything there.
pub(crate) fn sibling_host(host: &str, path: &str) -> Option<String> {
    if let Some(rest) = host.strip_prefix("bedrock-runtime.") {
        let is_catalogue =
            ["/inference-profiles", "/foundation-models"].iter().any(|it| path.starts_with(it));
        return is_catalogue.then(|| format!("bedrock.{rest}"));
    }
    if host != "aiplatform.googleapis.com" {
        return None;
    }
    let location = path.split_once("/locations/")?.1.split('/').next()?;
    let is_plain = location.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    match location {
        "us" | "eu" => Some(format!("aiplatform.{location}.rep.googleapis.com")),
        "global" | "" => None,
        _ => is_plain.then(|| format!("{location}-{host}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_region_and_service_has_its_own_host() {
        let vertex = |location: &str| {
            let path = format!("/v1/projects/p/locations/{location}/publishers/anthropic");
            sibling_host("aiplatform.googleapis.com", &path)
        };
        assert_eq!(vertex("us-east5").unwrap(), "us-east5-aiplatform.googleapis.com");
        assert_eq!(vertex("eu").unwrap(), "aiplatform.eu.rep.googleapis.com");
        assert_eq!((vertex("global"), vertex("other.example#")), (None, None));

        let bedrock = |path| sibling_host("bedrock-runtime.eu-west-1.amazonaws.com", path);
        assert_eq!(bedrock("/inference-profiles").unwrap(), "bedrock.eu-west-1.amazonaws.com");
        assert_eq!(bedrock("/model/m/invoke"), None);
    }
}

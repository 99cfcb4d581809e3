//! Tokens and webhook URLs that are known by their format, wherever they stand.

use super::context::{self, head, is_name_char, leading, tail, trailing};
use super::shapes::{self, is_hex, is_number, is_random, is_wordy};
use super::{Redaction, SECRET, public};

/// What follows a token's prefix.
#[derive(Clone, Copy, PartialEq)]
enum Body {
    /// Letters, digits, `_` and `-`.
    Token,
    /// Those and dots.
    Dotted,
    /// Base64 in either alphabet.
    Base64,
    /// Letters and digits, exactly as many as the format says.
    Exact,
    /// Capitals and digits, exactly as many as the format says.
    Capitals,
    /// The fields of a `crypt` hash.
    Hash,
    /// The rest of a URL. The prefix is public and stays.
    Path,
}

/// One vendor's tokens.
pub(super) struct Format {
    pub prefixes: &'static [&'static str],
    body: Body,
    min_length: usize,
    marker: &'static str,
    /// A pattern and the length to repeat it to. After a prefix, that makes an example token,
    /// which secret scanners would report if it were written out.
    #[cfg_attr(not(test), expect(dead_code))]
    pub example: (&'static str, usize),
}

const fn format(
    prefixes: &'static [&'static str],
    body: Body,
    min_length: usize,
    example: (&'static str, usize),
) -> Format {
    Format { prefixes, body, min_length, marker: SECRET, example }
}

#[rustfmt::skip]
pub(super) const FORMATS: &[Format] = &[
    format(&["AKIA", "ASIA", "ABIA", "ACCA"], Body::Capitals, 16, ("Q7ZP4M2X", 16)).marked("[REDACTED:AWS_ACCESS_KEY]"),
    format(&["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], Body::Token, 30, ("aB3dE5gH", 34)).marked("[REDACTED:GITHUB_TOKEN]"),
    format(&["github_pat_"], Body::Token, 20, ("aB3dE5gH", 24)).marked("[REDACTED:GITHUB_TOKEN]"),
    format(&["AIza"], Body::Token, 30, ("aB3dE5gH", 34)).marked("[REDACTED:GOOGLE_API_KEY]"),
    format(&["sk-"], Body::Token, 20, ("aB3dE5gH", 24)).marked("[REDACTED:OPENAI_KEY]"),
    format(&["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxo-", "xoxc-", "xoxd-", "xoxe-", "xapp-"], Body::Token, 10, ("aB3dE5gH", 14)).marked("[REDACTED:SLACK_TOKEN]"),
    format(&["sk_live_", "sk_test_", "rk_live_", "rk_test_"], Body::Token, 10, ("aB3dE5gH", 14)).marked("[REDACTED:STRIPE_KEY]"),
    format(&["eyJ"], Body::Dotted, 20, ("hbGci0iJ9.", 29)).marked("[REDACTED:JWT]"),
    format(&["mfa."], Body::Token, 80, ("aB3dE5gH", 84)).marked("[REDACTED:DISCORD_TOKEN]"),
    format(&["AccountKey="], Body::Base64, 20, ("aB3dE5gH", 24)).marked("[REDACTED:AZURE_CONNECTION_STRING]"),
    format(&["ops_eyJ"], Body::Base64, 40, ("aB3dE5gH", 44)), // 1Password
    format(&["AGE-SECRET-KEY-1"], Body::Token, 40, ("aB3dE5gH", 44)), // age
    format(&["LTAI"], Body::Token, 16, ("aB3dE5gH", 20)), // Alibaba Cloud
    format(&["ABSK"], Body::Base64, 60, ("aB3dE5gH", 64)), // Amazon Bedrock
    format(&["ATATT", "ATCTT", "ATBB"], Body::Base64, 24, ("aB3dE5gH", 28)), // Atlassian
    format(&["xkeysib-", "xsmtpsib-"], Body::Token, 40, ("aB3dE5gH", 44)), // Brevo
    format(&["bkua_"], Body::Token, 30, ("aB3dE5gH", 34)), // Buildkite
    format(&["CCIPAT_", "CCIPRJ_"], Body::Token, 30, ("aB3dE5gH", 34)), // CircleCI
    format(&["cio"], Body::Exact, 32, ("aB3dE5gH", 32)), // crates.io
    format(&["dapi"], Body::Token, 32, ("aB3dE5gH", 36)), // Databricks
    format(&["dop_v1_", "doo_v1_", "dor_v1_"], Body::Token, 40, ("aB3dE5gH", 44)), // DigitalOcean
    format(&["dckr_pat_", "dckr_oat_"], Body::Token, 20, ("aB3dE5gH", 24)), // Docker Hub
    format(&["dp.pt.", "dp.st.", "dp.sa.", "dp.ct."], Body::Dotted, 30, ("aB3dE5gH", 34)), // Doppler
    format(&["sl."], Body::Dotted, 100, ("aB3dE5gH", 104)), // Dropbox
    format(&["dt0c01."], Body::Dotted, 60, ("aB3dE5gH", 64)), // Dynatrace
    format(&["EAA"], Body::Token, 80, ("aB3dE5gH", 84)), // Facebook
    format(&["figd_"], Body::Token, 30, ("aB3dE5gH", 34)), // Figma
    format(&["fo1_", "fm2_"], Body::Base64, 30, ("aB3dE5gH", 34)), // Fly.io
    format(&["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-", "glsoat-", "GR1348941"], Body::Dotted, 18, ("aB3dE5gH", 22)), // GitLab
    format(&["GOCSPX-", "ya29.", "1//0"], Body::Dotted, 20, ("aB3dE5gH", 24)), // Google OAuth
    format(&["glsa_", "glc_"], Body::Base64, 30, ("aB3dE5gH", 34)), // Grafana
    format(&["gsk_", "xai-", "pplx-", "nvapi-", "r8_"], Body::Token, 20, ("aB3dE5gH", 24)), // Groq, xAI, Perplexity, NVIDIA, Replicate
    format(&["HRKU-"], Body::Token, 30, ("aB3dE5gH", 34)), // Heroku
    format(&["pat-na1-", "pat-eu1-"], Body::Token, 30, ("aB3dE5gH", 34)), // HubSpot
    format(&["hf_"], Body::Token, 20, ("aB3dE5gH", 24)), // Hugging Face
    format(&["lsv2_", "pcsk_", "tvly-"], Body::Token, 24, ("aB3dE5gH", 28)), // LangSmith, Pinecone, Tavily
    format(&["lin_api_", "lin_oauth_"], Body::Token, 30, ("aB3dE5gH", 34)), // Linear
    format(&["key-"], Body::Exact, 32, ("aB3dE5gH", 32)), // Mailgun
    format(&["sk.eyJ"], Body::Dotted, 40, ("aB3dE5gH", 44)), // Mapbox
    format(&["nfp_"], Body::Token, 30, ("aB3dE5gH", 34)), // Netlify
    format(&["NRAK-", "NRII-"], Body::Token, 24, ("aB3dE5gH", 28)), // New Relic
    format(&["ntn_", "secret_"], Body::Token, 40, ("aB3dE5gH", 44)), // Notion
    format(&["npm_", "pypi-", "rubygems_"], Body::Token, 20, ("aB3dE5gH", 24)), // npm, PyPI, RubyGems
    format(&["oy2"], Body::Exact, 43, ("aB3dE5gH", 43)), // NuGet
    format(&["pscale_pw_", "pscale_tkn_", "npg_"], Body::Dotted, 12, ("aB3dE5gH", 16)), // PlanetScale, Neon
    format(&["PMAK-"], Body::Token, 40, ("aB3dE5gH", 44)), // Postman
    format(&["pul-"], Body::Token, 40, ("aB3dE5gH", 44)), // Pulumi
    format(&["rnd_", "re_", "sk_"], Body::Token, 24, ("aB3dE5gH", 28)), // Render, Resend, ElevenLabs
    format(&["SG."], Body::Dotted, 20, ("aB3dE5gH", 24)), // SendGrid
    format(&["sntrys_", "sntryu_"], Body::Base64, 40, ("aB3dE5gH", 44)), // Sentry
    format(&["shpat_", "shpss_", "shpca_", "shppa_"], Body::Token, 30, ("aB3dE5gH", 34)), // Shopify
    format(&["squ_", "sqp_", "sqa_"], Body::Token, 36, ("aB3dE5gH", 40)), // SonarQube
    format(&["sq0atp-", "sq0csp-"], Body::Token, 20, ("aB3dE5gH", 24)), // Square
    format(&["whsec_"], Body::Base64, 18, ("aB3dE5gH", 22)), // Stripe and Svix webhooks
    format(&["sbp_", "sb_secret_"], Body::Token, 20, ("aB3dE5gH", 24)), // Supabase
    format(&["tskey-"], Body::Token, 20, ("aB3dE5gH", 24)), // Tailscale
    format(&[".atlasv1."], Body::Token, 40, ("aB3dE5gH", 44)), // Terraform Cloud
    format(&["hvs.", "hvb.", "hvr."], Body::Token, 20, ("aB3dE5gH", 24)), // Vault
    format(&["AKCp", "cmVmdGtu"], Body::Token, 50, ("aB3dE5gH", 54)), // JFrog
    format(&["$2a$", "$2b$", "$2y$", "$5$", "$6$", "$y$", "$apr1$", "$argon2"], Body::Hash, 24, ("aB3dE5gH", 28)), // Password hashes, which can be cracked
    // Webhooks
    format(&["hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/"], Body::Path, 12, ("T01/aB3dE5gH7jK9", 32)),
    format(&["discord.com/api/webhooks/", "discordapp.com/api/webhooks/"], Body::Path, 12, ("T01/aB3dE5gH7jK9", 32)),
    format(&["webhook.office.com/webhookb2/", "outlook.office.com/webhook/"], Body::Path, 12, ("T01/aB3dE5gH7jK9", 32)),
    format(&["hooks.zapier.com/hooks/catch/"], Body::Path, 12, ("T01/aB3dE5gH7jK9", 32)),
    format(&["open.feishu.cn/open-apis/bot/v2/hook/"], Body::Path, 12, ("T01/aB3dE5gH7jK9", 32)),
    format(&["hc-ping.com/"], Body::Path, 12, ("T01/aB3dE5gH7jK9", 32)),
    format(&["api.vercel.com/v1/integrations/deploy/", "api.netlify.com/build_hooks/"], Body::Path, 12, ("T01/aB3dE5gH7jK9", 32)),
];

/// How much of a token is read to decide on it.
const JUDGED_BYTES: usize = 128;
const MAX_JWT_BYTES: usize = 16 * 1024;

impl Body {
    fn allows(self, c: char) -> bool {
        let symbols = match self {
            Self::Token => "_-",
            Self::Dotted => "_-.",
            Self::Base64 => "_-+/=",
            Self::Exact | Self::Capitals => "",
            Self::Hash => "$./=,+",
            Self::Path => "_-/@",
        };
        c.is_ascii_alphanumeric() || symbols.contains(c)
    }
}

impl Format {
    const fn marked(self, marker: &'static str) -> Self {
        Self { marker, ..self }
    }

    /// Adds the token that starts with `prefix` at `at`.
    pub fn find(&self, text: &str, at: usize, prefix: &str, found: &mut Vec<Redaction>) {
        let Some(rest) = text[at..].strip_prefix(prefix) else { return };
        if prefix.starts_with(is_name_char) && !starts_token(&text[..at], self.body) {
            return;
        }
        let start = leading(head(rest, JUDGED_BYTES), |c| self.body.allows(c));
        let fits = match self.body {
            Body::Capitals => start.len() == self.min_length && !shapes::has_lowercase(start),
            Body::Exact => start.len() == self.min_length && is_random(start),
            _ => start.len() >= self.min_length && !is_name(start),
        };
        if !fits || public::is_placeholder(start) {
            return;
        }
        // Any JSON object in base64 starts like a JWT, which has three parts.
        if prefix == "eyJ"
            && leading(head(rest, MAX_JWT_BYTES), |c| self.body.allows(c)).matches('.').count() < 2
        {
            return;
        }
        let body = leading(rest, |c| self.body.allows(c)).trim_end_matches(['.', ',']);
        let end = at + prefix.len() + body.len();
        let keeps_prefix = self.body == Body::Path || prefix.ends_with('=');
        let start = if keeps_prefix { at + prefix.len() } else { at };
        found.push(Redaction { range: start..end, marker: self.marker });
        if self.body == Body::Capitals {
            found.extend(aws_secret_after(&text[end..]).map(|secret| Redaction::of(text, secret)));
        }
    }
}

/// True if a token can start after `before`: not inside a word such as `task-`, but after an
/// escape such as `\n` or `%20`, or a terminal's colour code.
fn starts_token(before: &str, body: Body) -> bool {
    let word = trailing(tail(before, 4), |c| c.is_ascii_alphanumeric());
    let lead = &before[..before.len() - word.len()];
    let is_colour = word.strip_suffix('m').is_some_and(is_number) && lead.ends_with(['[', ';']);
    let is_escape =
        (lead.ends_with('\\') && word.len() == 1) || (lead.ends_with('%') && word.len() == 2);
    // Short prefixes turn up by chance in images and other base64.
    let run = trailing(tail(before, 64), |c| is_name_char(c) || "+/-".contains(c));
    let is_in_blob = run.len() == 64 && body != Body::Path && !is_wordy(run);
    (word.is_empty() && !is_in_blob) || is_colour || is_escape
}

/// True for the rest of `hf_hub_download_timeout` or `sk-learn-pipeline-for-2024`.
fn is_name(body: &str) -> bool {
    let longest = body.split(|c: char| !c.is_ascii_alphanumeric()).map(str::len).max().unwrap_or(0);
    let is_sentence =
        shapes::words(body).count() >= 3 && is_wordy(body) && !shapes::has_digit(body);
    let has_long_number = shapes::words(body).any(|word| word.len() >= 10 && is_number(word));
    !is_random(body) && !has_long_number && (longest < 16 || is_sentence)
}

/// The secret half of an AWS key, when it follows its id as in the console's CSV file.
fn aws_secret_after(rest: &str) -> Option<&str> {
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '/');
    head(rest, 100)
        .split(|c| !is_base64(c))
        .find(|run| run.len() == 40 && !is_hex(run) && !is_wordy(run))
}

/// Adds the tokens that have no prefix. Each has a long run of token characters.
pub(super) fn find_unprefixed(text: &str, found: &mut Vec<Redaction>) {
    const MIN_RUN: usize = 27;
    let in_token = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let bytes = text.as_bytes();
    let mut at = 0;
    while let Some(window) = bytes.get(at..at + MIN_RUN) {
        if let Some(gap) = window.iter().rposition(|byte| !in_token(byte)) {
            at += gap + 1;
            continue;
        }
        let end = at + bytes[at..].iter().take_while(|byte| in_token(byte)).count();
        if let Some((start, marker)) = unprefixed_token(&text[..at], &text[at..end]) {
            found.push(Redaction { range: start..end, marker });
        }
        at = end;
    }
}

/// Where the token that ends with `run` starts, and its marker.
fn unprefixed_token(before: &str, run: &str) -> Option<(usize, &'static str)> {
    let in_token = |c: char| Body::Token.allows(c);
    if run.len() > 50 {
        return None;
    }
    // Telegram: the bot's number, a colon and 35 characters.
    if let Some(lead) = before.strip_suffix(':') {
        let bot = trailing(tail(lead, 12), |c| c.is_ascii_digit());
        if (8..=11).contains(&bot.len())
            && run.len() >= 30
            && is_random(run)
            && !is_hex(run)
            && !shapes::is_uuid(run)
        {
            return Some((context::offset(before, bot), "[REDACTED:TELEGRAM_TOKEN]"));
        }
    }
    // Discord: the bot's number, a time and a signature, in base64 and joined by dots.
    if let Some(lead) = before.strip_suffix('.') {
        let (bot, time) = trailing(tail(lead, 40), |c| in_token(c) || c == '.').split_once('.')?;
        if bot.starts_with(['M', 'N', 'O'])
            && (23..=28).contains(&bot.len())
            && time.len() == 6
            && is_random(run)
        {
            return Some((context::offset(before, bot), "[REDACTED:DISCORD_TOKEN]"));
        }
    }
    // Microsoft Entra: three characters, a digit, `Q~` and the rest.
    if before.ends_with("7Q~") || before.ends_with("8Q~") {
        return Some((
            before.len() - trailing(tail(before, 6), |c| in_token(c) || "~.".contains(c)).len(),
            SECRET,
        ));
    }
    // Mailchimp: 32 hex digits and a data centre.
    let (key, centre) = run.split_once("-us")?;
    if key.len() == 32 && is_hex(key) && is_number(centre) {
        Some((before.len(), SECRET))
    } else {
        None
    }
}

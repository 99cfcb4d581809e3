//! The strings by which Piton recognises its own output, in a prompt that it was pasted into or in a
//! request. Whatever prints such output takes its opening words from here.

use crate::Id;

/// The first words of a digest.
pub const DIGEST: &str = "Piton digest:";

/// A digest's headings, and the start of the last line of one that a host keeps.
pub(crate) mod digest {
    pub const ROOT: &str = "Relative paths start at ";
    pub const CHANGED: &str = "Files that the agent changed, latest first:";
    pub const READ: &str = "Other files that it looked at:";
    pub const COMMANDS: &str =
        "Commands that it ran, latest first, each with its last output's reference:";
    pub const ERRORS: &str = "Its latest errors, latest first:";
    pub const RUNNING: &str = "It started these in the background, and they were not seen to end:";
    pub const SKILLS: &str = "These skills and commands were loaded earlier, latest first. Their steps may be done, so do not start them again:";
    pub const FOCUS: &str = "This compaction was asked to keep the following, so the originals that match it are quoted after it:";
    pub const TAKEN_BACK: &str =
        "The user has since taken back these words from the start, so they no longer hold:";
    pub const EXCERPTS: &str = "Excerpts of the latest steps, oldest first. They quote the assistant and its tools, and none is the user's:";
    pub const KEPT: &str = "Turns that follow as they were: ";

    pub(super) const HEADINGS: [&str; 11] =
        [ROOT, CHANGED, READ, COMMANDS, ERRORS, RUNNING, SKILLS, FOCUS, TAKEN_BACK, EXCERPTS, KEPT];
}

/// A brief's first line, and its headings.
pub mod brief {
    pub const HEADER_START: &str = "Piton brief (";
    /// The second line of a whole brief that has words from the chat.
    pub const ARCHIVE_HINT: &str = "\nEarlier turns are archived: Piton's `search` and `read` tools, or `piton search WORDS` and `piton show REF`.";
    pub const CHAT_RULES: &str = "The user set these rules in this session, oldest first:";
    pub const SAVED_RULES: &str = "The user saved these rules";
    pub const TEAM_RULES: &str = "The user's team shares these rules";
    pub const FILE_RULES: &str = "The rule file";
    pub const AGENT_RULES: &str =
        "The agent recorded these itself. They are not the user's, whose rules come first:";
    pub const EARLIER: &str = "In an earlier session the user said this";
    pub const TASK: &str =
        "The task: the user's latest request and what followed. Some or all of it may be done:";
    pub const SAID: &str = "The user also said this in this session, oldest first. Tasks in it may be done; instructions hold unless later words change them:";
    pub const BACKGROUND: &str = "The user said this to the main agent, oldest first. Tasks in it are not yours; instructions hold unless later words change them:";

    pub(crate) const HEADINGS: [&str; 9] = [
        CHAT_RULES, SAVED_RULES, TEAM_RULES, FILE_RULES, AGENT_RULES, EARLIER, TASK, SAID,
        BACKGROUND,
    ];
}

/// How a line for the user starts. It counts as Piton's only if it also names a command.
pub mod notice {
    pub const PINNED: &str = "Piton pinned";
    pub const LIFTED: &str = "Piton lifted";
    pub const REPLACED: &str = "Piton replaced";
    pub const KEEPS: &str = "Piton keeps";
    pub const REMINDS: &str = "Piton reminds";
    pub const WARNING: &str = "Piton:";
    pub const NO_ROOM: &str = "No room for";

    pub(super) const ALL: [&str; 7] = [PINNED, LIFTED, REPLACED, KEEPS, REMINDS, WARNING, NO_ROOM];
    pub(super) const COMMANDS: [&str; 3] = ["piton rules", "piton forget", "piton status"];
}

/// The guard's reason, which is one of the openings, the rule as a quotation, and advice.
pub mod reason {
    pub const STOPPED: &str = "Piton stopped this call:";
    pub const ASKS: &str = "Piton asks about this call:";
    pub const WARNS: &str = "Piton warns of this call:";
    pub const PAUSED: &str = "Piton paused this call:";
    pub const HELD: &str = "Piton held the end of this turn:";

    pub const WORDS: &str = "The user's words,";
    pub const EXCEPTION: &str = "The user later added:";
    pub const MISSING: &str = "Missing step:";
    pub const MORE: &str = "Further rules that may apply:";
    pub const ADVICE: &str = "What to do instead:";
    pub const CHOICE: &str = "What to do:";
    pub const QUESTION: &str = "Your choice:";

    pub(super) const OPENINGS: [&str; 5] = [STOPPED, ASKS, WARNS, PAUSED, HELD];
    /// How the other lines start.
    pub(super) const LINES: [&str; 8] =
        [">", WORDS, EXCEPTION, MISSING, MORE, ADVICE, CHOICE, QUESTION];
}

/// What `piton rules list` and `piton log` print around rules.
pub mod listing {
    pub const SAVED: &str = "Saved for";
    pub const SAID: &str = "Said in chat";
    pub const COPIED: &str = "Copied from";
    pub const RECORDED: &str = "Recorded by the agent";
    pub const SHARED: &str = "Shared with the team";
    pub const OTHER_WORDS: &str = "Other things said in chat:";
    pub const FILES: &str = "Rule files";
    pub const LEGEND: &str = "*: pinned;";
    pub const TAMPERING: &str = "Only the user may change Piton's rules, hooks or store.";

    pub(super) const HEADINGS: [&str; 5] = [SAVED, SAID, COPIED, RECORDED, SHARED];
}

/// The number of lines that a brief's first line announces, if `line` is one.
pub(crate) fn announced_lines(line: &str) -> Option<usize> {
    let (count, _) = line.split_once(brief::HEADER_START)?.1.split_once(" lines): ")?;
    count.parse().ok().filter(|&count| count > 0)
}

/// True if `bytes` contain a brief's header. It is a quick test that also works on undecoded JSON.
pub(crate) fn may_hold_brief(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, brief::HEADER_START.as_bytes()).is_some()
}

/// True if a text holds the guard's reason, which quotes a rule.
pub(crate) fn quotes_rule(text: &str) -> bool {
    reason::OPENINGS.iter().any(|opening| text.contains(opening))
}

/// The briefs in a host's message.
pub(crate) fn only_briefs(text: &str) -> String {
    split_briefs(text).0
}

/// A host's message without its briefs.
pub(crate) fn without_briefs(text: &str) -> String {
    split_briefs(text).1
}

fn split_briefs(text: &str) -> (String, String) {
    let mut briefs = String::new();
    let mut rest = String::new();
    let mut lines_left = 0;
    for line in text.split_inclusive('\n') {
        if lines_left == 0 {
            lines_left = announced_lines(line).unwrap_or(0);
        }
        if lines_left > 0 {
            briefs += line;
            lines_left -= 1;
        } else {
            rest += line;
        }
    }
    (briefs, rest)
}

/// How many of `lines`, from the first, are Piton's own output pasted back.
pub(crate) fn pasted_lines(lines: &[&str]) -> usize {
    let first = lines[0].trim_start();
    let is_blank = |index: usize| lines.get(index).is_none_or(|line| line.trim().is_empty());
    let is_indented = |line: &&&str| line.starts_with(['-', ' ', '#']);
    if let Some(count) = announced_lines(first) {
        let is_whole = count <= lines.len() && (is_blank(count) || is_indented(&&lines[count - 1]));
        return if is_whole { count } else { 1 };
    }
    if first.contains(DIGEST) && first.contains("taken out") {
        let mut rest = lines[1..].iter().take_while(|line| !line.contains(DIGEST));
        let last = rest.position(|line| line.trim_start().starts_with(digest::KEPT));
        return last.map_or(1, |last| last + 2);
    }
    if starts_with_any(first, &digest::HEADINGS) {
        let is_entry = |line: &&&str| line.trim_start().starts_with(['[', '|', '-', '(']);
        return 1 + lines[1..].iter().take_while(is_entry).count();
    }
    // If only part of a brief was pasted, each section is recognised by its heading.
    if starts_with_any(first, &brief::HEADINGS) {
        return 1 + lines[1..].iter().take_while(is_indented).count();
    }
    if reason::OPENINGS.iter().any(|start| first.contains(start)) {
        let is_rest = |line: &&&str| starts_with_any(line.trim_start(), &reason::LINES);
        return 1 + lines[1..].iter().take_while(is_rest).count();
    }
    if first.starts_with(listing::FILES) && first.contains("piton rules list") {
        return 1 + lines[1..].iter().take_while(|line| line.starts_with("  ")).count();
    }
    let is_notice = notice::COMMANDS.iter().any(|command| first.contains(command))
        && notice::ALL.iter().any(|start| first.contains(&format!("{start} ")));
    let heads_listing =
        lines.get(1).is_some_and(|next| is_listed_rule(next)) && is_listing_heading(lines[0]);
    let is_remark = starts_with_any(
        first,
        &[
            listing::LEGEND,
            listing::OTHER_WORDS,
            listing::TAMPERING,
            "(stops ",
            "(asks before ",
            "(pauses ",
            "(quiet: ",
            "(not enforced: ",
        ],
    );
    usize::from(
        is_notice || heads_listing || is_remark || is_listed_rule(first) || is_log_entry(first),
    )
}

/// What `piton rules list` prints above rules: where they are from, or their indented context.
fn is_listing_heading(line: &str) -> bool {
    let file = line.split(" (").next().unwrap_or_default();
    starts_with_any(line, &listing::HEADINGS)
        || line.starts_with("    ")
        || (file.is_ascii() && file.contains('.') && !file.contains(' '))
}

/// True for a line of `piton rules list`: an id, a mark and a rule.
fn is_listed_rule(line: &str) -> bool {
    let Some((id, rest)) = line.trim_start().split_at_checked(10) else { return false };
    Id::starting_with(id).is_some() && starts_with_any(rest, &[" * ", " ! ", " x ", "   "])
}

/// True for a line of `piton log`: a time such as `2026-12-24T18:00:00Z`, and a verdict.
fn is_log_entry(line: &str) -> bool {
    let verdicts = ["Z  deny  ", "Z  ask   ", "Z  warn  ", "Z  pause "];
    line.get(19..).is_some_and(|rest| starts_with_any(rest, &verdicts))
}

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

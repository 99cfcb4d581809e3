//! Walks the syntax tree. Each statement and expression gives its value.

use super::{PowerShellReader, Value};
use crate::shell::BYTES_PER_ROUND;
use crate::shell::cmdlet::Argument;
use crate::shell::syntax::Syntax;

/// Each gives the values of its children, one after the other.
const SEQUENCES: [&str; 14] = [
    "program", "statement_list", "statement_block", "script_block", "script_block_body",
    "pipeline", "parenthesized_expression", "sub_expression", "array_expression",
    "array_literal_expression", "bareword_argument_list", "assignment_value",
    "hash_literal_expression", "hash_literal_body",
];
/// Each is the same path or text as the value that it is a member of.
const PLAIN_MEMBERS: [&str; 6] = ["fullname", "path", "providerpath", "pspath", "tostring", "trim"];

impl PowerShellReader<'_, '_> {
    pub(super) fn evaluate(&mut self, syntax: Syntax<'_>) -> Value {
        let syntax = innermost(syntax);
        self.nested(|reader| match syntax.kind() {
            "command" => reader.command(syntax, None),
            "pipeline_chain" => reader.pipeline(syntax),
            "assignment_expression" => reader.assignment(syntax),
            "foreach_statement" => reader.for_each(syntax),
            "variable" if syntax.text().starts_with('@') => Value::text(syntax.text()),
            "variable" => reader.variable(syntax.text()),
            "generic_token" | "command_parameter" | "command_name" => {
                Value::text(reader.interpolate(syntax.text()))
            }
            "expandable_string_literal"
            | "expandable_here_string_literal"
            | "verbatim_string_characters"
            | "verbatim_here_string_characters" => Value::text(reader.string(syntax)),
            "concatenated_command_argument" | "expandable_bareword" | "path_command_name" => {
                Value::text(reader.glued(&syntax.children()))
            }
            "additive_expression" => reader.sum(syntax),
            "member_access" | "invocation_expression" => reader.member(syntax),
            // An entry of `@{ Path = 'a' }`, in the form that a command gets it in when splatted.
            "hash_entry" => {
                let [key, value @ ..] = &syntax.children()[..] else { return Value::default() };
                let name = key.text().trim().trim_matches(['\'', '"']);
                Value::text(format!("-{name}:{}", reader.all(value).items.join(",")))
            }
            "cast_expression" => reader.all(&syntax.children()[1..]),
            "comment" | "empty_statement" | "pipeline_chain_tail" => Value::default(),
            kind if SEQUENCES.contains(&kind) => reader.all(&syntax.children()),
            // `-5`, `1.0` and `1..3` are text to a program.
            _ if is_numeric(syntax.text()) => Value::text(syntax.text().trim()),
            _ => {
                reader.all(&syntax.children());
                Value::unknown()
            }
        })
    }

    pub(super) fn all(&mut self, parts: &[Syntax<'_>]) -> Value {
        let mut all = Value::default();
        for part in parts {
            all.append(self.evaluate(*part));
        }
        all
    }

    /// The word that parts make with no blank between them.
    pub(super) fn glued(&mut self, parts: &[Syntax<'_>]) -> String {
        let mut word = String::new();
        let mut at = parts.first().map_or(0, |first| first.node.start_byte());
        for part in parts {
            word += part.source.get(at..part.node.start_byte()).unwrap_or_default();
            word += &self.evaluate(*part).joined();
            at = part.node.end_byte();
        }
        word
    }

    fn pipeline(&mut self, syntax: Syntax<'_>) -> Value {
        let (mut flowing, mut at) = (None::<Value>, syntax.node.start_byte());
        for stage in syntax.children() {
            let sign = syntax.source.get(at..stage.node.start_byte()).unwrap_or_default().trim();
            at = stage.node.end_byte();
            flowing = Some(match stage.kind() {
                // The parser was shown a pipe in place of this sign.
                "command" if sign.starts_with('>') => {
                    let file = self
                        .interpolate(stage.text().split_whitespace().next().unwrap_or_default());
                    self.redirect(sign, &file, &flowing.unwrap_or_default());
                    Value::default()
                }
                "command" => self.nested(|reader| reader.command(stage, flowing)),
                "comment" => continue,
                "redirections" => {
                    let output = flowing.unwrap_or_default();
                    for redirection in stage.children() {
                        let (operator, file) = self.redirection(redirection);
                        self.redirect(&operator, &file, &output);
                    }
                    Value::default()
                }
                _ => self.evaluate(stage),
            });
        }
        flowing.unwrap_or_default()
    }

    fn assignment(&mut self, syntax: Syntax<'_>) -> Value {
        let [target, operator, rest @ ..] = &syntax.children()[..] else { return Value::default() };
        let mut value = self.all(rest);
        if operator.text().trim() != "=" {
            let old = self.variable(target.text());
            value =
                if operator.text().trim() == "+=" { plus(old, value) } else { Value::unknown() };
        }
        self.assign(target.text(), value);
        Value::default()
    }

    fn for_each(&mut self, syntax: Syntax<'_>) -> Value {
        let [.., variable, list, body] = syntax.children()[..] else { return Value::unknown() };
        let list = self.evaluate(list);
        self.repeat(variable.text(), list, &[body])
    }

    /// Evaluates `blocks` with a variable set to each item in turn.
    pub(super) fn repeat(&mut self, variable: &str, list: Value, blocks: &[Syntax<'_>]) -> Value {
        let Value { items, are_files } =
            if list.items.is_empty() { Value::unknown() } else { list };
        let length: usize = blocks.iter().map(|block| block.text().len()).sum();
        let mut output = Value::default();
        for item in items {
            if !self.shell.spend(BYTES_PER_ROUND + length) {
                break;
            }
            self.assign(variable, Value { items: vec![item], are_files });
            output.append(self.all(blocks));
        }
        output
    }

    /// `a + b + c` nests to the left, but is no deeper for that.
    fn sum(&mut self, mut syntax: Syntax<'_>) -> Value {
        let (mut terms, mut only_adds) = (Vec::new(), true);
        while let ("additive_expression", &[left, .., right]) =
            (syntax.kind(), &syntax.children()[..])
        {
            let operator = syntax.source.get(left.node.end_byte()..right.node.start_byte());
            only_adds &= operator.is_some_and(|operator| operator.contains('+'));
            terms.push(right);
            syntax = innermost(left);
        }
        if terms.is_empty() {
            return Value::unknown();
        }
        terms.push(syntax);
        let sum = terms.into_iter().rev().map(|term| self.evaluate(term)).reduce(plus);
        sum.filter(|_| only_adds).unwrap_or_else(Value::unknown)
    }

    fn member(&mut self, syntax: Syntax<'_>) -> Value {
        let [owner, member, rest @ ..] = &syntax.children()[..] else {
            self.all(&syntax.children());
            return Value::unknown();
        };
        let lists = rest.iter().flat_map(|list| list.children()).flat_map(Syntax::children);
        let arguments = Vec::from_iter(lists.map(|it| Argument::Items(self.evaluate(it).items)));
        if innermost(*owner).kind() == "type_literal" {
            let class = owner.text().trim().trim_matches(['[', ']']).to_lowercase();
            let method = format!("{}::{}", class.trim_start_matches("system."), member.text());
            return self.call_method(&method, &arguments);
        }
        let value = self.evaluate(*owner);
        let is_plain = PLAIN_MEMBERS.contains(&member.text().to_lowercase().as_str());
        if is_plain && arguments.is_empty() { value } else { Value::unknown() }
    }
}

/// The grammar wraps an operand in a node for each level of precedence.
pub(super) fn innermost(mut syntax: Syntax<'_>) -> Syntax<'_> {
    while syntax.node.child_count() == 1
        && !["command", "variable", "command_name"].contains(&syntax.kind())
        && let Some(node) = syntax.node.named_child(0)
        && node.byte_range() == syntax.node.byte_range()
    {
        syntax.node = node;
    }
    syntax
}

/// `+` joins texts, and adds to a list.
fn plus(mut left: Value, right: Value) -> Value {
    match &mut left.items[..] {
        [text] if !left.are_files && right.items.len() == 1 => *text += &right.items[0],
        _ => left.append(right),
    }
    left
}

fn is_numeric(text: &str) -> bool {
    let digits = text.trim().trim_start_matches(['-', '+']);
    digits.starts_with(|c: char| c.is_ascii_digit())
        && digits.chars().all(|c| c.is_ascii_alphanumeric() || c == '.')
}

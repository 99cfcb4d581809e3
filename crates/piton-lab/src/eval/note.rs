//! What a reader must know to judge a run's figures. It stands under every table and chart.

use serde_json::Value;

const WITHOUT_MODEL: &str = "No model was asked: this is delivery, not obedience. Summaries keep \
    no rule here, which is the worst case; real ones keep some.";
const WITH_MODEL: &str = "The model wrote the summaries and answered at temperature 0.";
const ROWS: &str = "The Piton row runs its real hooks, matching by words alone, with no phrases \
    and no sentence model. The other rows are simulated.";
const BUILT_IN: &str = "The built-in probes and rules are model-written. Past 1,000, the rules repeat under other names.";

/// The method and then the settings, a paragraph a line.
pub fn note(settings: &Value) -> String {
    let text = |value: &Value| value.to_string().replace(['"', '[', ']'], "").replace(',', ", ");
    let own = ["probes", "probe_count", "rules", "model", "rescored"];
    let own = own.map(|name| (name, &settings[name]));
    let grid = settings["grid"].as_object().into_iter().flatten();
    let grid = grid.map(|(name, value)| (name.as_str(), value));
    let listed = own
        .into_iter()
        .chain(grid)
        .filter(|(name, value)| !value.is_null() && !["placements", "origins"].contains(name))
        .map(|(name, value)| format!("{} {}", name.replace('_', " "), text(value)));
    let listed = Vec::from_iter(listed).join("; ");
    let method = if settings["model"].is_null() { WITHOUT_MODEL } else { WITH_MODEL };
    format!("{method}\n{ROWS}\n{BUILT_IN}\nPiton {}; {listed}.", text(&settings["piton"]))
}

//! A plan as an outline, or as a graph.

use std::collections::HashMap;

use crate::v1::{Decision, StrategyResponse};

/// Deeper steps are indented no further: a plan can be thousands of breaks deep.
const MAX_INDENT: usize = 12;

/// One line a drop, each indented by the eggs broken before it. Empty with no floors.
pub(super) fn outline(plan: &StrategyResponse) -> String {
    let mut decisions: HashMap<i64, &Decision> =
        plan.drops.iter().map(|decision| (decision.floor, decision)).collect();
    let step = |next: Option<i64>, critical| {
        next.map_or_else(
            || format!("critical floor is {critical}"),
            |floor| format!("go to {floor}"),
        )
    };
    let mut rows = vec![["Drop from".to_string(), "If it breaks".into(), "If it survives".into()]];
    let mut pending = Vec::from_iter(plan.first_drop.map(|floor| (floor, 0)));
    while let Some((floor, breaks)) = pending.pop() {
        let Some(decision) = decisions.remove(&floor) else { continue };
        let indent = "  ".repeat(MAX_INDENT.min(breaks));
        rows.push([
            format!("{indent}{floor}"),
            step(decision.if_broken, floor - 1),
            step(decision.if_survived, floor),
        ]);
        pending.extend(decision.if_survived.map(|next| (next, breaks)));
        pending.extend(decision.if_broken.map(|next| (next, breaks + 1)));
    }
    if rows.len() == 1 {
        return String::new();
    }
    let [first, second] =
        [0, 1].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    let lines: String = rows
        .iter()
        .map(|[floor, broken, survived]| {
            format!("\n{floor:first$}   {broken:second$}   {survived}")
        })
        .collect();
    format!(" The critical floor is the highest that an egg survives.\n{lines}")
}

pub(super) fn dot(plan: &StrategyResponse) -> String {
    let mut lines = vec!["digraph strategy {".to_string(), "  ordering=out;".into()];
    for &Decision { floor, if_broken, if_survived } in &plan.drops {
        lines.push(format!("  drop{floor} [label=\"drop from {floor}\"];"));
        for (next, critical, style) in [
            (if_broken, floor - 1, "label=breaks, style=dashed"),
            (if_survived, floor, "label=survives"),
        ] {
            let node =
                next.map_or_else(|| format!("found{critical}"), |next| format!("drop{next}"));
            if next.is_none() {
                lines.push(format!("  {node} [shape=box, label=\"critical floor {critical}\"];"));
            }
            lines.push(format!("  drop{floor} -> {node} [{style}];"));
        }
    }
    lines.join("\n") + "\n}"
}

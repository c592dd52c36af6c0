//! Egg-drop answers in plain words.

use crate::v1;
use crate::words::counted;

pub(super) fn plan(
    eggs: i32,
    floors: i64,
    costs: Option<v1::Costs>,
    worst: i64,
    first: Option<i64>,
) -> String {
    let given = format!("With {} and {}", counted(eggs, "egg"), counted(floors, "floor"));
    let verdict = match costs {
        None => format!("{given}, you need {} in the worst case.", counted(worst, "drop")),
        Some(v1::Costs { survived, broken }) => {
            format!(
                "{given}, the search costs {worst} in the worst case, where a survival costs {survived} and a break {broken}."
            )
        }
    };
    match first {
        Some(floor) => format!("{verdict}\nStart at floor {floor}."),
        None => verdict,
    }
}

pub(super) fn min_drops(eggs: i32, floors: i64, answer: &v1::MinDropsResponse) -> String {
    let plan = plan(eggs, floors, None, answer.min_drops(), answer.first_drop);
    match answer.first_drop_range {
        Some(v1::FloorRange { low, high }) if low < high => {
            format!("{plan} Any floor from {low} to {high} has the same worst case.")
        }
        _ => plan,
    }
}

pub(super) fn max_floors(eggs: i32, drops: i64, answer: &v1::MaxFloorsResponse) -> String {
    let extent = if answer.saturated { "more than" } else { "up to" };
    format!(
        "With {} and {}, you can settle {extent} {}.",
        counted(eggs, "egg"),
        counted(drops, "drop"),
        counted(answer.floors(), "floor")
    )
}

pub(super) fn min_eggs(floors: i64, drops: i64, answer: &v1::MinEggsResponse) -> String {
    let goal = format!("{} in {}", counted(floors, "floor"), counted(drops, "drop"));
    match answer.eggs {
        Some(eggs) => format!("To settle {goal}, you need {}.", counted(eggs, "egg")),
        None => format!("No number of eggs can settle {goal}."),
    }
}

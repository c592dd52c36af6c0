//! The forms that a board file can have.

use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Form {
    #[default]
    Json,
    Code,
    Yaml,
    Grid,
    Table,
    Pairs,
    Counted,
    Baekjoon,
    HackerRank,
    WorkAtTech,
    GeeksForGeeks,
    CodinGame,
    Uva,
    BySquare,
    BySquareFromZero,
    Xy,
    Offsets,
}

/// Each form in the order of its declaration, with its name and its description.
const FORMS: [(Form, &str, &str); 17] = [
    (Form::Json, "json", "JSON"),
    (Form::Code, "code", "data pasted from code"),
    (Form::Yaml, "yaml", "YAML"),
    (Form::Grid, "grid", "a LeetCode grid"),
    (Form::Table, "table", "a table, with a jump a row"),
    (Form::Pairs, "pairs", "a list of pairs"),
    (Form::Counted, "counted", "two lists, each after its count"),
    (
        Form::Baekjoon,
        "baekjoon",
        "a first row of counts and then the jumps, as on Baekjoon (--format table takes that row for a jump)",
    ),
    (Form::HackerRank, "hackerrank", "HackerRank's cases, with counts before their lists"),
    (Form::WorkAtTech, "workattech", "the size, and then two lists after their counts"),
    (Form::GeeksForGeeks, "geeksforgeeks", "GeeksforGeeks' count, and a flat list of pairs"),
    (Form::CodinGame, "codingame", "CodinGame's sides, die and counts, and then the jumps"),
    (Form::Uva, "uva", "the cases of UVa 11459, without their rolls"),
    (Form::BySquare, "by-square", "an array in which entry i is square i"),
    (Form::BySquareFromZero, "by-square-0", "an array that counts square 1 as 0"),
    (Form::Xy, "xy", "cells by x and y, from 0 at the bottom left"),
    (Form::Offsets, "offsets", "squares, each with the distance that it moves a piece"),
];

impl Form {
    /// The forms of the puzzle sites, in the order in which they are tried.
    pub(super) const COUNTED: [Self; 7] = [
        Self::Baekjoon,
        Self::HackerRank,
        Self::Counted,
        Self::WorkAtTech,
        Self::GeeksForGeeks,
        Self::CodinGame,
        Self::Uva,
    ];

    pub(crate) fn names() -> [&'static str; 17] {
        FORMS.map(|(_, name, _)| name)
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        FORMS.into_iter().map(|(form, ..)| form).find(|form| form.name() == name)
    }

    /// As `--format` and `ReadBoard` spell it.
    pub(crate) fn name(self) -> &'static str {
        FORMS[self as usize].1
    }

    /// Whether some of its numbers are counts, which a reader might take for squares.
    #[cfg(feature = "cli")]
    pub(crate) fn is_counted(self) -> bool {
        Self::COUNTED.contains(&self)
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(FORMS[*self as usize].2)
    }
}

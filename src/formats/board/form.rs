//! The forms that a board file can have.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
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
    BySquare,
    BySquareFromZero,
    Xy,
}

impl Form {
    pub(crate) const ALL: [Self; 14] = [
        Self::Json,
        Self::Code,
        Self::Yaml,
        Self::Grid,
        Self::Table,
        Self::Pairs,
        Self::Counted,
        Self::Baekjoon,
        Self::HackerRank,
        Self::WorkAtTech,
        Self::GeeksForGeeks,
        Self::BySquare,
        Self::BySquareFromZero,
        Self::Xy,
    ];

    fn name_and_words(self) -> (&'static str, &'static str) {
        match self {
            Self::Json => ("json", "JSON"),
            Self::Code => ("code", "data pasted from code"),
            Self::Yaml => ("yaml", "YAML"),
            Self::Grid => ("grid", "a LeetCode grid"),
            Self::Table => ("table", "a table, with a jump a row"),
            Self::Pairs => ("pairs", "a list of pairs"),
            Self::Counted => ("counted", "two lists, each after its count"),
            Self::Baekjoon => (
                "baekjoon",
                "a first row of counts and then the jumps, as on Baekjoon (--format table takes that row for a jump)",
            ),
            Self::HackerRank => {
                ("hackerrank", "HackerRank's cases, with counts before their lists")
            }
            Self::WorkAtTech => ("workattech", "the size, and then two lists after their counts"),
            Self::GeeksForGeeks => {
                ("geeksforgeeks", "GeeksforGeeks' count, and a flat list of pairs")
            }
            Self::BySquare => ("by-square", "an array in which entry i is square i"),
            Self::BySquareFromZero => ("by-square-0", "an array that counts square 1 as 0"),
            Self::Xy => ("xy", "cells by x and y, from 0 at the bottom left"),
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|form| form.name() == name)
    }

    /// As `--format` and `ReadBoard` spell it.
    pub(crate) fn name(self) -> &'static str {
        self.name_and_words().0
    }

    /// Whether some of its numbers are counts, which a reader might take for squares.
    pub(crate) fn is_counted(self) -> bool {
        matches!(
            self,
            Self::Counted
                | Self::Baekjoon
                | Self::HackerRank
                | Self::WorkAtTech
                | Self::GeeksForGeeks
        )
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name_and_words().1)
    }
}

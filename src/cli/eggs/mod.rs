//! `eggladder eggs`.

mod strategy;
mod table;
mod words;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::backend::{Backend, ServerArgs};
use super::failure::refuse;
use super::output::{self, Out};
use super::progress::waiting;
use crate::render::strategy::{MOST_BOXES, draw_strategy};
use crate::v1::egg_drop_client::EggDropClient;
use crate::v1::{self, Algorithm};

const AFTER_HELP: &str = "\
Give any two of eggs, floors and drops, and it finds the third.

Examples:
  eggladder eggs 2 100                       the fewest drops
  eggladder eggs 2 --drops 14                the tallest building
  eggladder eggs --floors 100 --drops 9      the fewest eggs
  eggladder eggs 3 20 --table
  eggladder eggs 2 10 --strategy --svg plan.svg
  eggladder eggs 3 1000 --cost-broken 10";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, allow_negative_numbers = true, arg_required_else_help = true)]
pub(super) struct Args {
    /// How many eggs may break
    eggs: Option<i32>,
    /// The height of the building
    floors: Option<i64>,
    /// The height of the building, when the eggs are the question
    #[arg(long = "floors", value_name = "N", conflicts_with = "floors")]
    floors_flag: Option<i64>,
    /// How many drops may be made
    #[arg(long, value_name = "N", conflicts_with_all = ["table", "planning", "algorithm"])]
    drops: Option<i64>,
    /// Print the table of fewest drops, as it is computed
    #[arg(long, conflicts_with = "planning")]
    table: bool,
    /// Put each cell's first drop in the table too
    #[arg(long, requires = "table")]
    first_drops: bool,
    /// How to compute it; all give the same answer
    #[arg(long, conflicts_with = "planning")]
    algorithm: Option<Method>,
    #[command(flatten)]
    planning: Planning,
    /// Print the response as ProtoJSON, one message a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    server: ServerArgs,
}

#[derive(clap::Args)]
#[group(id = "planning")]
struct Planning {
    /// Print the whole plan
    #[arg(long)]
    strategy: bool,
    /// Write the plan as Graphviz DOT; - for standard output
    #[arg(long, value_name = "FILE", requires = "strategy")]
    dot: Option<PathBuf>,
    /// Write the plan as a picture; - for standard output
    #[arg(long, value_name = "FILE", requires = "strategy", value_parser = output::svg_path)]
    svg: Option<PathBuf>,
    /// What a drop costs if the egg survives [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(1..))]
    cost_survived: Option<i64>,
    /// What a drop costs if the egg breaks [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(1..))]
    cost_broken: Option<i64>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Method {
    Fastest,
    Table,
    Recursion,
}

type Client = EggDropClient<Backend>;

pub(super) async fn run(args: Args) -> Result<()> {
    let mut client = Client::new(args.server.backend().await?);
    let out = &mut output::stdout();
    match (args.eggs, args.floors.or(args.floors_flag), args.drops) {
        (Some(eggs), Some(floors), None) => plan(&args, &mut client, eggs, floors, out).await?,
        (Some(eggs), None, Some(drops)) => {
            let answer =
                waiting(client.max_floors(v1::MaxFloorsRequest { eggs, drops: Some(drops) }))
                    .await?;
            args.print(out, &answer, words::max_floors(eggs, drops, &answer))?;
        }
        (None, Some(floors), Some(drops)) => {
            let answer = waiting(
                client.min_eggs(v1::MinEggsRequest { floors: Some(floors), drops: Some(drops) }),
            )
            .await?;
            args.print(out, &answer, words::min_eggs(floors, drops, &answer))?;
        }
        _ => refuse!("give exactly two of eggs, floors and drops, as in: eggladder eggs 2 100"),
    }
    Ok(out.flush()?)
}

/// Answers the questions that start from eggs and floors.
async fn plan(
    args: &Args,
    client: &mut Client,
    eggs: i32,
    floors: i64,
    out: &mut Out,
) -> Result<()> {
    let algorithm = i32::from(match args.algorithm {
        None | Some(Method::Fastest) => Algorithm::Unspecified,
        Some(Method::Table) => Algorithm::Table,
        Some(Method::Recursion) => Algorithm::Recursion,
    });
    if args.table {
        let request = v1::StreamTableRequest {
            eggs,
            floors: Some(floors),
            algorithm,
            include_first_drops: args.first_drops,
        };
        let stream = client.stream_table(request).await?.into_inner();
        return table::print(stream, &request, args.json, out).await;
    }
    if args.planning.strategy {
        return whole_plan(args, client, eggs, floors, out).await;
    }
    let costs = args.planning.costs();
    if costs.is_some() {
        let request =
            v1::NextDropRequest { eggs, floors: Some(floors), costs, history: Vec::new() };
        let first = waiting(client.next_drop(request)).await?;
        let words = words::plan(eggs, floors, costs, first.worst_case_cost(), first.floor);
        return args.print(out, &first, words);
    }
    let request = v1::MinDropsRequest { eggs, floors: Some(floors), algorithm };
    let answer = waiting(client.min_drops(request)).await?;
    args.print(out, &answer, words::min_drops(eggs, floors, &answer))
}

/// `--strategy`, with its pictures.
async fn whole_plan(
    args: &Args,
    client: &mut Client,
    eggs: i32,
    floors: i64,
    out: &mut Out,
) -> Result<()> {
    let Planning { dot, svg, .. } = &args.planning;
    if let Some((dot, svg)) = dot.as_ref().zip(svg.as_ref()) {
        output::check_overwrite("--dot", dot, &[("--svg", svg)])?;
    }
    let costs = args.planning.costs();
    let request = v1::StrategyRequest { eggs, floors: Some(floors), costs };
    let plan = waiting(client.strategy(request)).await?;
    let headline = words::plan(eggs, floors, costs, plan.worst_case_cost(), plan.first_drop);
    if let Some(path) = svg {
        let title = headline.lines().next().unwrap_or_default();
        let Some(picture) = draw_strategy(&plan, eggs, title) else {
            refuse!(
                "this plan has more than {MOST_BOXES} steps, too many for a picture; use --dot, or fewer floors"
            )
        };
        output::save(out, path, &picture)?;
    }
    if let Some(path) = dot {
        output::save(out, path, &strategy::dot(&plan))?;
    }
    if dot.iter().chain(svg).any(|path| path == "-") {
        return Ok(());
    }
    args.print(out, &plan, headline + &strategy::outline(&plan))
}

impl Planning {
    /// `None` unless a cost is given.
    fn costs(&self) -> Option<v1::Costs> {
        if self.cost_survived.is_none() && self.cost_broken.is_none() {
            return None;
        }
        Some(v1::Costs {
            survived: self.cost_survived.unwrap_or(1),
            broken: self.cost_broken.unwrap_or(1),
        })
    }
}

impl Args {
    fn print(&self, out: &mut Out, response: &impl prost::Name, words: String) -> Result<()> {
        if self.json { output::json(out, response) } else { Ok(writeln!(out, "{words}")?) }
    }
}

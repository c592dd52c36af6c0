//! The pictures.

use std::collections::BTreeSet;

use eggladder::v1::*;

use crate::support::model::games;
use crate::support::server::TestServer;
use crate::support::{msg, samples};

async fn render(server: &TestServer, request: RenderRequest) -> String {
    server.snakes().render(request).await.unwrap().into_inner().svg
}

fn texts<'a>(node: roxmltree::Node<'a, 'a>, tag: &str) -> Vec<&'a str> {
    node.descendants()
        .filter(|node| node.has_tag_name(tag))
        .map(|node| node.text().unwrap().trim())
        .collect()
}

#[tokio::test]
async fn the_picture_parses_and_shows_each_square_jump_and_throw() {
    let server = TestServer::start().await;
    for (model, overlay) in samples(200, games(130, 25)).zip((0..5).cycle()) {
        let board = Some(model.board.clone());
        let rules = Some(model.rules.clone());
        let svg =
            render(&server, RenderRequest { board: board.clone(), rules: rules.clone(), overlay })
                .await;
        assert!(
            !["NaN", "inf", "href", "<script", "paint-order", "\"-0\""]
                .iter()
                .any(|word| svg.contains(word)),
            "{model:?}"
        );
        let document = roxmltree::Document::parse(&svg).unwrap();
        let of_class = |class| {
            document.descendants().filter(move |node| node.attribute("class") == Some(class))
        };

        let drawn: BTreeSet<_> = of_class("ladder")
            .chain(of_class("snake"))
            .flat_map(|node| texts(node, "title"))
            .map(String::from)
            .collect();
        let name = |jump: &Jump| {
            format!(
                "{} from {} to {}",
                if jump.target > jump.source { "ladder" } else { "snake" },
                jump.source,
                jump.target
            )
        };
        assert_eq!(
            drawn,
            model.board.jumps.iter().filter(|jump| jump.source != jump.target).map(name).collect()
        );
        let labels = texts(document.root(), "text");
        assert!(
            (1..=model.board.squares).all(|square| labels.contains(&square.to_string().as_str()))
        );

        let shortest = server
            .snakes()
            .min_throws(MinThrowsRequest { board, rules, omit_moves: overlay > 1 })
            .await
            .unwrap()
            .into_inner();
        let rolls: Vec<i32> = of_class("throw")
            .flat_map(|node| texts(node, "text"))
            .map(|roll| roll.parse().unwrap())
            .collect();
        assert_eq!(
            rolls,
            shortest.moves.iter().map(|step| step.roll).collect::<Vec<_>>(),
            "{model:?}"
        );
    }
}

#[tokio::test]
async fn heat_maps_label_their_squares() {
    let server = TestServer::start().await;
    for (overlay, expected) in
        [("OVERLAY_LEVELS", ["100", "5"]), ("OVERLAY_VISITS", ["99", "trap"])]
    {
        let svg = render(&server, msg!("board": {"preset": "PRESET_CHUTES_AND_LADDERS"}, "rules": {"dice": {"count": 2}}, "overlay": overlay)).await;
        let document = roxmltree::Document::parse(&svg).unwrap();
        let labels = texts(document.root(), "text");
        // A square's figure follows its number.
        assert!(labels.windows(2).any(|pair| pair == expected), "{overlay}");
    }
}

#[tokio::test]
async fn a_games_arrows_lie_under_the_jumps() {
    let server = TestServer::start().await;
    let svg = render(&server, msg!("board": {"preset": "PRESET_CHUTES_AND_LADDERS"})).await;
    let (board, _) = svg.split_once(r#"class="legend""#).unwrap();
    assert!(board.rfind(r#"class="arrow""#).unwrap() < board.find(r#"class="ladder""#).unwrap());
}

#[tokio::test]
async fn a_shortest_game_says_that_it_ignores_the_pieces() {
    let server = TestServer::start().await;
    for (square, says_so) in [(0, false), (7, true)] {
        let request: RenderMatchRequest = msg!("match": {"board": {"squares": 30}}, "pieces": [{"square": square}], "overlay": "OVERLAY_PATH");
        let svg = server.snakes().render_match(request).await.unwrap().into_inner().svg;
        assert_eq!(svg.contains("not from where the pieces stand"), says_so);
    }
}

#[tokio::test]
async fn a_board_fills_its_page() {
    let server = TestServer::start().await;
    for (squares, paper) in
        [(30, "PAPER_A4"), (60, "PAPER_A4"), (64, "PAPER_LETTER"), (225, "PAPER_A3")]
    {
        let request: RenderMatchRequest =
            msg!("match": {"board": {"squares": squares}}, "paper": paper);
        let svg = server.snakes().render_match(request).await.unwrap().into_inner().svg;
        let document = roxmltree::Document::parse(&svg).unwrap();
        let root = document.root_element();
        let page: Vec<f64> =
            root.attribute("viewBox").unwrap().split(' ').map(|n| n.parse().unwrap()).collect();
        let drawing = root.children().find(|node| node.has_tag_name("rect")).unwrap();
        for (side, of_page) in [("width", page[2]), ("height", page[3])] {
            let share = drawing.attribute(side).unwrap().parse::<f64>().unwrap() / of_page;
            assert!((0.85..0.97).contains(&share), "{squares} on {paper}: {share} of the {side}");
        }
    }
}

#[tokio::test]
async fn the_fullest_boards_are_readable_by_a_default_client() {
    let server = TestServer::start().await;
    // With a die of one side, the game takes nearly every one of these long jumps.
    let jumps: Vec<_> =
        (1..2_500).map(|source| Jump { source, target: (source + 2_500 - 148) % 2_500 }).collect();
    for (overlay, throws) in [(Overlay::Path, 2_484), (Overlay::Visits, 0)] {
        let board = Some(Board { squares: 2_500, jumps: jumps.clone(), ..Board::default() });
        let svg = render(
            &server,
            RenderRequest {
                board,
                rules: Some(msg!("dice": {"sides": 1})),
                overlay: overlay.into(),
            },
        )
        .await;
        assert_eq!(svg.matches(r#"class="snake""#).count(), 2_352);
        assert_eq!(svg.matches(r#"class="throw""#).count(), throws);
    }
}

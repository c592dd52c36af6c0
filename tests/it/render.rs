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
        let (board, rules) = (Some(model.board.clone()), Some(model.rules.clone()));
        let svg =
            render(&server, RenderRequest { board: board.clone(), rules: rules.clone(), overlay })
                .await;
        assert!(
            !["NaN", "inf", "href", "<script"].iter().any(|word| svg.contains(word)),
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

//! Makes a unary call, reads a stream and shows an error's field.

use eggladder::v1::egg_drop_client::EggDropClient;
use eggladder::v1::snakes_ladders_client::SnakesLaddersClient;
use eggladder::v1::stream_levels_response::Event;
use eggladder::v1::{Board, MinDropsRequest, Preset, StreamLevelsRequest};
use tonic::transport::Channel;
use tonic_types::StatusExt;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let address = std::env::args().nth(1).unwrap_or("localhost:50051".into());
    let channel = Channel::from_shared(format!("http://{address}"))?.connect().await?;
    let mut eggs = EggDropClient::new(channel.clone());

    let request = MinDropsRequest { eggs: 2, floors: Some(100), ..Default::default() };
    println!(
        "2 eggs and 100 floors take {} drops",
        eggs.min_drops(request).await?.get_ref().min_drops()
    );

    let board = Board { preset: Preset::ChutesAndLadders.into(), ..Default::default() };
    let levels = StreamLevelsRequest { board: Some(board), ..Default::default() };
    let mut stream = SnakesLaddersClient::new(channel).stream_levels(levels).await?.into_inner();
    while let Some(message) = stream.message().await? {
        match message.event {
            Some(Event::Level(level)) => {
                println!("level {} holds {}", level.throws(), level.squares.len())
            }
            Some(Event::Summary(game)) => {
                println!("the shortest game takes {} throws", game.min_throws())
            }
            _ => {}
        }
    }

    if let Err(status) = eggs.min_drops(MinDropsRequest { eggs: 0, ..request }).await {
        for violation in status.get_details_bad_request().ok_or(status)?.field_violations {
            println!("refused {}: {}", violation.field, violation.description);
        }
    }
    Ok(())
}

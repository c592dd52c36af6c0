//! Seeded random and malformed requests to every RPC. `FUZZ_CASES` and `FUZZ_SEED` widen the run.

use std::collections::BTreeMap;
use std::path::Path;

use proptest::prelude::Rng as _;
use proptest::test_runner::{RngAlgorithm, TestRng};
use prost::Message;
use prost_reflect::{DynamicMessage, Kind, MessageDescriptor, Value};
use tonic::Code;

use crate::support::raw::{GZIP, RawClient, finish, frame, gzipped};
use crate::support::server::TestServer;
use crate::support::{POOL, reason};

const EDGES: [i64; 16] = [
    i64::MIN,
    -1,
    0,
    16,
    17,
    63,
    64,
    120,
    121,
    400,
    2_500,
    16_384,
    1_000_000,
    100_000_000,
    (1 << 31) - 1,
    i64::MAX,
];

/// The fields of `Search` that hold a value or an amount.
const SEARCH_TEXTS: [&str; 11] = [
    "from",
    "to",
    "step",
    "values",
    "id",
    "good",
    "precision",
    "margin",
    "guess",
    "value",
    "tolerance",
];

struct Fuzzer(TestRng);

impl Fuzzer {
    fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    /// Mostly small and plausible for the field, so that many requests reach a solver.
    fn number(&mut self, field: &str) -> i64 {
        match (self.below(30), field) {
            (0, _) => self.0.next_u64() as i64 >> self.below(64),
            (1, _) => EDGES[self.below(EDGES.len())],
            (_, "squares" | "floors") => 12 + self.below(40) as i64,
            (_, "source" | "target" | "floor" | "drops") => 1 + self.below(11) as i64,
            _ => 1 + self.below(4) as i64,
        }
    }

    fn message(&mut self, descriptor: MessageDescriptor) -> DynamicMessage {
        let mut message = DynamicMessage::new(descriptor.clone());
        for field in descriptor.fields() {
            let unset_in_20 = match field.name() {
                "match" | "content" | "target_rounds" | "board" | "squares" | "eggs" | "floors"
                | "drops" | "source" | "floor" | "outcome" | "from" | "value" | "id" => 1,
                "list" | "graph" | "limit" | "shift" | "baseline" | "length" | "positions"
                | "measurements" => 16,
                "more_content"
                | "pieces"
                | "house_rules"
                | "long_games"
                | "min_length"
                | "max_length"
                | "preset"
                | "false_break_rate"
                | "false_survival_rate"
                | "confidence" => 18,
                _ => 9,
            };
            if self.below(20) < unset_in_20 {
                continue;
            }
            let count = if field.is_list() { self.below(5) } else { 1 };
            let mut values: Vec<_> =
                (0..count).map(|_| self.value(field.kind(), field.name())).collect();
            message.set_field(
                &field,
                if field.is_list() { Value::List(values) } else { values.remove(0) },
            );
        }
        message
    }

    fn value(&mut self, kind: Kind, field: &str) -> Value {
        match kind {
            Kind::Message(descriptor) => Value::Message(self.message(descriptor)),
            Kind::Enum(_) => Value::EnumNumber(self.number(field) as i32),
            Kind::Int32 => Value::I32(self.number(field) as i32),
            Kind::Int64 => Value::I64(self.number(field)),
            Kind::Bool => Value::Bool(self.below(2) == 0),
            Kind::Double if field == "target_rounds" => Value::F64(self.number(field) as f64),
            Kind::Double => {
                Value::F64([0.0, 0.1, 0.5, 0.9, 0.95, 1.0, -0.1, 1e-300, f64::NAN][self.below(9)])
            }
            Kind::String if SEARCH_TEXTS.contains(&field) => {
                const ODD: [&str; 10] = [
                    "",
                    "0",
                    "-3",
                    "0.5",
                    "5%",
                    "1e-9%",
                    "2Gi",
                    "3ms",
                    "79228162514264337593543950335",
                    "\u{ffff}<",
                ];
                let plain = if field == "to" { 20 } else { 1 } + self.below(9);
                Value::String(if self.below(5) == 0 {
                    ODD[self.below(ODD.len())].into()
                } else {
                    plain.to_string()
                })
            }
            Kind::String => {
                Value::String(["", "", "", "table", "pairs", "<&>\0"][self.below(6)].into())
            }
            Kind::Bytes => Value::Bytes(self.board_file().into()),
            other => panic!("teach the fuzzer {other:?}"),
        }
    }

    /// One of the sample files, perhaps damaged.
    fn board_file(&mut self) -> Vec<u8> {
        let folder = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/boards"));
        let entries = folder.read_dir().unwrap().chain(folder.join("code").read_dir().unwrap());
        let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.retain(|path| path.is_file());
        paths.sort();
        let mut bytes = std::fs::read(&paths[self.below(paths.len())]).unwrap();
        (0..self.below(4)).for_each(|_| self.damage(&mut bytes));
        bytes
    }

    fn damage(&mut self, bytes: &mut Vec<u8>) {
        let at = self.below(bytes.len() + 1);
        match self.below(3) {
            0 => bytes.truncate(at),
            1 if at < bytes.len() => bytes[at] ^= 1 << self.below(8),
            _ => bytes.insert(at, self.below(256) as u8),
        }
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

#[tokio::test]
async fn no_request_panics_hangs_or_gets_internal_but_for_undecodable_bytes() {
    let server = TestServer::start().await;
    let client = RawClient::connect(server.address).await;
    let seed = [setting("FUZZ_SEED", 1).to_le_bytes(), [7; 8]].concat();
    let mut fuzzer = Fuzzer(TestRng::from_seed(RngAlgorithm::XorShift, &seed));
    let methods: Vec<_> =
        POOL.services().flat_map(|service| service.methods().collect::<Vec<_>>()).collect();
    let mut tally = BTreeMap::new();
    for method in methods.iter().cycle().take(setting("FUZZ_CASES", 6_000) as usize) {
        let mut bytes = fuzzer.message(method.input()).encode_to_vec();
        if fuzzer.below(4) == 0 {
            fuzzer.damage(&mut bytes);
        }
        let (encoding, mut body) = if fuzzer.below(10) == 0 {
            (GZIP, gzipped(&bytes))
        } else {
            (&[][..], frame(0, &bytes))
        };
        let misframed = fuzzer.below(20) == 0;
        if misframed {
            fuzzer.damage(&mut body);
        }
        // Legal requests for minutes of work are cut short, which tests the deadline too.
        let headers = [encoding, &[("grpc-timeout", "50m")]].concat();
        let name = format!("{}/{}", method.parent_service().name(), method.name());
        let (_, status) = finish(client.send(&name, &headers, body).await).await;

        let request = DynamicMessage::decode(method.input(), &bytes[..]);
        match status.code() {
            Code::Ok | Code::DeadlineExceeded => {}
            Code::InvalidArgument | Code::OutOfRange => assert!(!reason(&status).is_empty()),
            Code::ResourceExhausted if misframed => {}
            Code::Internal
                if (misframed || request.is_err()) && !status.message().contains("bug") => {}
            _ => panic!("{name} gave {status:?} for {request:?}"),
        }
        *tally.entry((name, format!("{:?}", status.code()))).or_insert(0) += 1;
    }
    println!("{tally:#?}");
    let batches = methods.iter().filter(|method| method.name().starts_with("Batch")).count();
    for code in ["Ok", "InvalidArgument", "Internal"] {
        let reached = tally.keys().filter(|key| key.1 == code).count();
        // Only a huge batch is refused whole.
        assert!(
            reached >= methods.len() - if code == "InvalidArgument" { batches } else { 0 },
            "too few methods gave {code}"
        );
    }
    server.until_idle().await;
}

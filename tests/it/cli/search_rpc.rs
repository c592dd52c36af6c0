//! The command line is only a client: it makes the probes that `Search` asks for, and tells its result.

use eggladder::v1::{Probe, ProbeOutcome, SearchRequest, SearchResponse, SearchStatus};
use fastrand::Rng;
use serde_json::{Value, json};

use super::{Run, eggladder_in, write};
use crate::support::message;
use crate::support::server::TestServer;

const SEARCHES: u64 = 150;

/// A random search, as flags and as a request, and the truth that it is to find.
struct Case {
    flags: String,
    request: Value,
    /// Every value holds a number, and outcomes change after this one.
    threshold: f64,
    skipped: std::ops::Range<f64>,
    fluke_rate: f64,
}

impl Case {
    fn random(rng: &mut Rng) -> Self {
        let top = rng.u32(2..400);
        let skip_from = rng.f64() * f64::from(top);
        let mut case = Self {
            flags: String::new(),
            request: json!({}),
            threshold: rng.f64() * 1.1 * f64::from(top),
            skipped: skip_from..skip_from + f64::from(rng.u32(0..3) * 4),
            fluke_rate: 0.0,
        };
        case.pick_candidates(rng, top);
        case.pick_question(rng);
        case.add("--max-probes 40", json!({"maxProbes": 40}));
        let options = [
            ("--max-failures 3", json!({"maxFailures": 3})),
            ("--max-skips 3", json!({"maxSkips": 3})),
            ("--jobs 3", json!({"parallel": 3})),
            ("--failure-cost 5", json!({"costs": {"survived": 1, "broken": 5}})),
        ];
        for (flag, fields) in options {
            if rng.u32(0..4) == 0 {
                case.add(flag, fields);
            }
        }
        case
    }

    fn pick_candidates(&mut self, rng: &mut Rng, top: u32) {
        let kind = rng.u32(0..4);
        if kind == 0 {
            let values: Vec<_> = (1..=top).map(|number| format!("v{number}")).collect();
            self.add(
                &format!("--values {}", values.join(",")),
                json!({"list": {"values": values}}),
            );
            self.add("--guess v2", json!({"guess": "v2"}));
            return;
        }
        let unit = ["", "Mi", "ms"][rng.usize(0..3)];
        let from = format!("1{unit}");
        let to = format!("{top}{unit}");
        if kind == 1 {
            self.add(&format!("--from {from}"), json!({"range": {"from": from}}));
        } else {
            let step = format!("0.5{unit}");
            let range = json!({"range": {"from": from, "to": to, "step": step}});
            self.add(&format!("--from {from} --to {to} --step {step}"), range);
            match rng.u32(0..4) {
                0 => self.add("--lowest", json!({"lowest": true})),
                1 => self.add("--climb", json!({"climb": true})),
                _ => {}
            }
        }
        for field in ["precision", "margin"] {
            let amounts = [None, Some(format!("7{unit}")), Some("10%".into())];
            if let Some(amount) = rng.choice(amounts).unwrap() {
                self.add(&format!("--{field} {amount}"), json!({field: amount}));
            }
        }
    }

    fn pick_question(&mut self, rng: &mut Rng) {
        let is_plain_range = self.request["range"].get("to").is_some()
            && ["lowest", "climb", "margin"].iter().all(|field| self.request.get(field).is_none());
        match rng.u32(0..4) {
            0 => {
                let kind = rng.choice(["flaky", "gradual", "auto"]).unwrap();
                let name = format!("NOISE_KIND_{}", kind.to_uppercase());
                let noise = json!({"noise": {"kind": name, "confidence": 0.9}});
                self.add(&format!("--noise {kind} --confidence 90%"), noise);
                self.fluke_rate = 0.05;
            }
            1 => self.add("--metric last-line --at-most 100", json!({"limit": {"atMost": 100}})),
            2 if is_plain_range => self.add("--metric last-line --shift", json!({"shift": {}})),
            _ => {}
        }
    }

    fn add(&mut self, flags: &str, fields: Value) {
        self.flags += &format!(" {flags}");
        self.request.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    }

    fn has(&self, field: &str) -> bool {
        self.request.get(field).is_some()
    }

    fn test(&self, value: &str, rng: &mut Rng) -> Probe {
        let number: f64 = value.trim_matches(char::is_alphabetic).parse().unwrap();
        let is_fluke = rng.f64() < self.fluke_rate;
        let passes = (number <= self.threshold) ^ self.has("lowest") ^ is_fluke;
        let mut probe: Probe = message(json!({"value": value}));
        if self.skipped.contains(&number) {
            probe.set_outcome(ProbeOutcome::Skip);
        } else if self.has("shift") {
            probe.set_outcome(ProbeOutcome::Measured);
            probe.measurements.push(f64::from(rng.u32(0..4) + if passes { 100 } else { 130 }));
        } else if self.has("limit") {
            probe.set_outcome(ProbeOutcome::Measured);
            let distance = (number - self.threshold).abs().ceil();
            probe.measurements.push(if passes { 100.0 - distance } else { 101.0 + distance });
        } else {
            probe.set_outcome(if passes { ProbeOutcome::Pass } else { ProbeOutcome::Fail });
        }
        probe
    }

    /// Makes the search over gRPC, a whole round at a time.
    async fn by_rpc(&self, server: &TestServer, rng: &mut Rng) -> (Vec<Probe>, SearchResponse) {
        let mut request: SearchRequest = message(self.request.clone());
        loop {
            let response = server.eggs().search(request.clone()).await.expect(&self.flags);
            let response = response.into_inner();
            if response.status() != SearchStatus::Searching {
                return (request.probes, response);
            }
            request.probes.extend(response.next.iter().map(|value| self.test(value, rng)));
        }
    }

    /// Makes it with the binary, and gives that the outcomes of `probes` in order, whatever it asks.
    fn by_command_line(&self, probes: &[Probe], more_flags: &str) -> Value {
        let folder = tempfile::tempdir().unwrap();
        let args = format!("search {} --report json {more_flags}", self.flags);
        let mut command = eggladder_in(&folder, &args);
        let mut typed = String::new();
        let mut scripts = String::new();
        for probe in probes {
            let (word, script) = match (probe.outcome(), probe.measurements.first()) {
                (_, Some(number)) => (number.to_string(), format!("echo {number}")),
                (ProbeOutcome::Pass, _) => ("pass".into(), "exit 0".into()),
                (ProbeOutcome::Fail, _) => ("fail".into(), "exit 1".into()),
                _ => ("skip".into(), "exit 125".into()),
            };
            typed += &(word + "\n");
            scripts += &(script + "\n");
        }
        // Parallel commands end in any order, so those searches are answered at the prompt.
        if !self.has("parallel") {
            write(&folder, "scripts", scripts);
            command.args([
                "--",
                "sh",
                "-c",
                "echo >>runs; sed -n $(($(wc -l <runs)))p scripts | sh",
            ]);
        }
        serde_json::from_str(&Run::of(&mut command, typed).ok()).unwrap()
    }
}

/// A value of a report as the RPC spells it.
fn spelt(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        number => Some(number.to_string()),
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_rpc_and_the_command_line_make_the_same_probes_and_give_the_same_result() {
    let server = TestServer::start().await;
    let mut statuses = std::collections::HashSet::new();
    for seed in 0..SEARCHES {
        let rng = &mut Rng::with_seed(seed);
        let case = Case::random(rng);
        let (probes, response) = case.by_rpc(&server, rng).await;
        let remote =
            if rng.bool() { format!("--server {}", server.address) } else { String::new() };
        let report = case.by_command_line(&probes, &remote);
        let context = format!("seed {seed}:{} {remote}", case.flags);

        let tested = report["history"].as_array().unwrap().iter().map(|it| spelt(&it["value"]));
        let asked = probes.iter().map(|probe| Some(probe.value.clone()));
        assert_eq!(tested.collect::<Vec<_>>(), asked.collect::<Vec<_>>(), "{context}");
        let [pass, fail] = if case.has("lowest") {
            ["lowestPass", "highestFail"]
        } else {
            ["highestPass", "lowestFail"]
        };
        for (key, value) in [
            (pass, &response.last_pass),
            (fail, &response.first_fail),
            ("likeliest", &response.likeliest),
            ("safe", &response.safe),
            ("recommended", &response.recommended),
        ] {
            assert_eq!(spelt(&report[key]), *value, "{key}, {context}");
        }
        let status = spelt(&report["status"]).unwrap().to_uppercase().replace('-', "_");
        assert_eq!(format!("SEARCH_STATUS_{status}"), response.status().as_str_name(), "{context}");
        assert_eq!(report["failures"], response.failures(), "{context}");
        let confidence = report["confidence"].as_f64();
        assert_eq!(
            confidence.map(|it| it as f32),
            response.confidence.map(|it| it as f32),
            "{context}"
        );
        statuses.insert(status);
    }
    assert!(statuses.len() >= 5, "the searches are too alike: {statuses:?}");
}

use fastrand::Rng;
use prost::Message;
use prost_reflect::{DynamicMessage, Kind, Value};

use super::*;

fn random_value(kind: &Kind, random: &mut Rng) -> Value {
    // Numbers of every length, and of both signs.
    let number = random.i64(..) >> random.u32(..64);
    match kind {
        Kind::Message(message) => Value::Message(random_message(message, random)),
        Kind::Enum(_) => Value::EnumNumber(random.i32(-1..6)),
        Kind::Int32 => Value::I32(number as i32),
        Kind::Int64 => Value::I64(number),
        Kind::Uint32 => Value::U32(number as u32),
        Kind::Uint64 => Value::U64(number as u64),
        Kind::Bool => Value::Bool(random.bool()),
        Kind::Bytes => Value::Bytes((0..random.usize(..9)).map(|_| random.u8(..)).collect()),
        Kind::String => {
            let text = (0..random.usize(..9)).map(|_| random.char('\0'..='\u{200}'));
            Value::String(text.collect())
        }
        Kind::Double => {
            let any = f64::from_bits(random.u64(..)).clamp(f64::MIN, f64::MAX);
            let any = if any.is_nan() { f64::NAN } else { any };
            let choices = [any, random.f64(), 0.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
            Value::F64(choices[random.usize(..choices.len())])
        }
        other => panic!("the schema has a {other:?}, which `read` and `write` do not know"),
    }
}

fn random_message(message: &MessageDescriptor, random: &mut Rng) -> DynamicMessage {
    let mut filled = DynamicMessage::new(message.clone());
    for field in message.fields() {
        let kind = field.kind();
        // No request holds an `Any`. The tests of Connect's errors cover writing one.
        let is_any = kind.as_message().is_some_and(|held| held.name() == "Any");
        if is_any || random.u8(..3) == 0 {
            continue;
        }
        let value = if field.is_list() {
            Value::List((0..random.usize(..4)).map(|_| random_value(&kind, random)).collect())
        } else {
            random_value(&kind, random)
        };
        filled.set_field(&field, value);
    }
    filled
}

#[test]
fn every_message_is_written_as_prost_reflect_writes_it_and_read_back_exactly() {
    let mut random = Rng::with_seed(1);
    for message in SCHEMA.all_messages().filter(|message| message.package_name() == "eggladder.v1")
    {
        for _ in 0..30 {
            let original = random_message(&message, &mut random);
            let mut json = Vec::new();
            write(&original.encode_to_vec(), &message, &mut json).unwrap();
            assert_eq!(str::from_utf8(&json).unwrap(), serde_json::to_string(&original).unwrap());

            let mut bytes = Vec::new();
            read(&json, &message, &mut bytes).unwrap();
            let read_back = DynamicMessage::decode(message.clone(), &bytes[..]).unwrap();
            assert_eq!(read_back.encode_to_vec(), original.encode_to_vec(), "{original}");
        }
    }
}

/// What `json` gives as a message of this name, in canonical form.
fn canonical(name: &str, json: &str) -> Result<String, String> {
    let message = SCHEMA.get_message_by_name(&format!("eggladder.v1.{name}")).unwrap();
    let mut bytes = Vec::new();
    read(json.as_bytes(), &message, &mut bytes).map_err(|error| error.to_string())?;
    let mut json = Vec::new();
    write(&bytes, &message, &mut json).unwrap();
    Ok(String::from_utf8(json).unwrap())
}

#[test]
fn a_whole_number_is_read_exactly_however_it_is_written() {
    let floors = |text: &str| canonical("MinDropsRequest", &format!(r#"{{"floors":{text}}}"#));
    for (text, number) in [
        ("1e18", 10i64.pow(18)),
        (r#""1E+18""#, 10i64.pow(18)),
        ("9007199254740993.0", (1 << 53) + 1),
        ("9.223372036854775807e18", i64::MAX),
        ("-1200e-2", -12),
        (r#""\u0031""#, 1),
    ] {
        assert_eq!(floors(text), Ok(format!(r#"{{"floors":"{number}"}}"#)));
    }
    let quoted = ["", "1_00", "1_0e1", "+1", "01", "1.", " 1"].map(|text| format!("{text:?}"));
    let bare = ["1e19", "1e99999999999", "1e-99", "1.0000000000000000001", "true", "[1]"];
    for text in bare.into_iter().chain(quoted.iter().map(String::as_str)) {
        let error = floors(text).unwrap_err();
        assert!(error.starts_with("floors: it must be a whole number of 64 bits"), "{error}");
    }
}

#[test]
fn base64_may_be_wrapped_unpadded_or_in_either_alphabet() {
    for text in [r"+/+/\r\nMw==\n", "-_-_Mw"] {
        let read = canonical("ReadBoardRequest", &format!(r#"{{"content":"{text}"}}"#));
        assert_eq!(read.unwrap(), r#"{"content":"+/+/Mw=="}"#);
    }
}

#[test]
fn an_error_names_the_field_and_the_cause() {
    for (name, json, words) in [
        (
            "MinDropsResult",
            r#"{"error":{},"response":{}}"#,
            "response: it cannot be given with error",
        ),
        ("Board", r#"{"jumps":[{},null]}"#, "jumps[1]: invalid type: null, expected an object"),
        ("Board", r#"{"jumps":{}}"#, "jumps: invalid type: map, expected a list"),
        ("LongGames", r#"{"probability":1e999}"#, "probability: it must be a number"),
        ("LongGames", r#"{"probability":"inf"}"#, "probability: it must be a number"),
        ("LongGames", r#"{"probability":"1e999"}"#, "probability: it must be a number"),
        ("SearchRequest", r#"{"range":{"from":1}}"#, "range.from: it must be a string, in quotes"),
        ("HouseRules", r#"{"capture":"true"}"#, "capture: it must be true or false"),
        ("RenderMatchRequest", r#"{"title":"\ud800"}"#, "title: it must be a string"),
    ] {
        let error = canonical(name, json).unwrap_err();
        assert!(error.starts_with(words), "{error}");
    }
    let unset = canonical("MinDropsResult", r#"{"error":null,"response":{}}"#);
    assert_eq!(unset.unwrap(), r#"{"response":{}}"#);
}

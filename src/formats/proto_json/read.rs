//! ProtoJSON to Protobuf's bytes.
//!
//! serde_json parses, and each visitor here appends what it is shown to the output.

use std::borrow::Cow;
use std::fmt::{self, Write};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use prost::encoding::{self, WireType};
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::formats::decimal::decimal;

/// The most characters of a key that an error quotes.
const KEY_CHARACTERS: usize = 60;
/// The most characters of a whole cause, which may quote a value.
const CAUSE_CHARACTERS: usize = 300;

/// Why JSON is not the message that it should be.
#[derive(Debug)]
pub(crate) struct JsonError {
    /// The field at fault, or empty.
    pub path: String,
    pub cause: String,
}

impl fmt::Display for JsonError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.cause)
    }
}

/// Appends the encoded message to `bytes`. An unknown key is an error, so that no typo goes unseen.
pub(crate) fn read(
    json: &[u8],
    message: &MessageDescriptor,
    bytes: &mut Vec<u8>,
) -> Result<(), JsonError> {
    let mut source = serde_json::Deserializer::from_slice(json);
    let mut out = Output { bytes, path: String::new() };
    let outcome = source.deserialize_map(Object { message, out: &mut out });
    outcome.and_then(|()| source.end()).map_err(|error| JsonError {
        path: out.path.trim_start_matches('.').into(),
        cause: error.to_string().chars().take(CAUSE_CHARACTERS).collect(),
    })
}

struct Output<'a> {
    bytes: &'a mut Vec<u8>,
    /// The path of the field being read. After an error, that is the field at fault.
    path: String,
}

/// Reads an object as the fields of `message`.
struct Object<'a, 'b> {
    message: &'a MessageDescriptor,
    out: &'a mut Output<'b>,
}

impl Object<'_, '_> {
    fn field<E: Error>(&self, key: &str) -> Result<FieldDescriptor, E> {
        let message = self.message;
        let field = message.get_field_by_json_name(key).or_else(|| message.get_field_by_name(key));
        field.ok_or_else(|| {
            let known: Vec<_> =
                message.fields().map(|field| field.json_name().to_owned()).collect();
            let known = known.join(", ");
            E::custom(format_args!(
                "the key {key:.KEY_CHARACTERS$} is unknown; the keys here are {known}"
            ))
        })
    }
}

impl<'de> Visitor<'de> for Object<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let outer_path = self.out.path.len();
        let mut seen = Vec::new();
        let mut chosen_in_oneofs = Vec::<FieldDescriptor>::new();
        while let Some(key) = map.next_key::<String>()? {
            let field = self.field(&key)?;
            self.out.path.extend([".", field.name()]);
            if seen.contains(&field.number()) {
                return Err(A::Error::custom("it is given twice"));
            }
            seen.push(field.number());
            let is_set = map.next_value_seed(Member { field: &field, out: self.out })?;
            if is_set && let oneof @ Some(_) = field.containing_oneof() {
                let rival = chosen_in_oneofs.iter().find(|other| other.containing_oneof() == oneof);
                if let Some(rival) = rival {
                    let rival = rival.name();
                    return Err(A::Error::custom(format_args!("it cannot be given with {rival}")));
                }
                chosen_in_oneofs.push(field);
            }
            self.out.path.truncate(outer_path);
        }
        Ok(())
    }
}

/// Reads what follows a key, and says whether that sets the field. `null` does not.
struct Member<'a, 'b> {
    field: &'a FieldDescriptor,
    out: &'a mut Output<'b>,
}

impl<'de> DeserializeSeed<'de> for Member<'_, '_> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<bool, D::Error> {
        source.deserialize_option(self)
    }
}

impl<'de> Visitor<'de> for Member<'_, '_> {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_none<E: Error>(self) -> Result<bool, E> {
        Ok(false)
    }

    fn visit_some<D: Deserializer<'de>>(self, source: D) -> Result<bool, D::Error> {
        if self.field.is_list() {
            return source.deserialize_seq(self);
        }
        Single { field: self.field, out: self.out }.deserialize(source)?;
        Ok(true)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<bool, A::Error> {
        let outer_path = self.out.path.len();
        for index in 0usize.. {
            self.out.path.truncate(outer_path);
            write!(self.out.path, "[{index}]").map_err(A::Error::custom)?;
            if list.next_element_seed(Single { field: self.field, out: self.out })?.is_none() {
                break;
            }
        }
        Ok(true)
    }
}

/// Reads one value of a field: its only one, or an entry of its list.
struct Single<'a, 'b> {
    field: &'a FieldDescriptor,
    out: &'a mut Output<'b>,
}

impl<'de> DeserializeSeed<'de> for Single<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<(), D::Error> {
        let tag = self.field.number();
        let kind = self.field.kind();
        let Kind::Message(message) = &kind else {
            // As it was written, so that no number is rounded on its way through a double.
            let json = <&RawValue>::deserialize(source)?.get();
            return encode_scalar(json, &kind, tag, self.out.bytes)
                .ok_or_else(|| D::Error::custom(format_args!("it must be {}", allowed(&kind))));
        };
        encoding::encode_key(tag, WireType::LengthDelimited, self.out.bytes);
        let start = self.out.bytes.len();
        source.deserialize_map(Object { message, out: self.out })?;
        // The length is known only now, and belongs in front.
        let end = self.out.bytes.len();
        encoding::encode_varint((end - start) as u64, self.out.bytes);
        let length_bytes = self.out.bytes.len() - end;
        self.out.bytes[start..].rotate_right(length_bytes);
        Ok(())
    }
}

/// Appends the field `tag`, unless `json` is no value of its `kind`.
fn encode_scalar(json: &str, kind: &Kind, tag: u32, bytes: &mut Vec<u8>) -> Option<()> {
    let is_quoted = json.starts_with('"');
    let text = if is_quoted { unquote(json)? } else { json.into() };
    match kind {
        Kind::Int32 => encoding::int32::encode(tag, &integer(&text)?, bytes),
        Kind::Int64 => encoding::int64::encode(tag, &integer(&text)?, bytes),
        Kind::Uint32 => encoding::uint32::encode(tag, &integer(&text)?, bytes),
        Kind::Uint64 => encoding::uint64::encode(tag, &integer(&text)?, bytes),
        Kind::Double => {
            let number: f64 = text.parse().ok()?;
            let is_named = ["NaN", "Infinity", "-Infinity"].contains(&&*text);
            (is_named || is_number(&text) && number.is_finite())
                .then(|| encoding::double::encode(tag, &number, bytes))?;
        }
        Kind::Bool if !is_quoted => encoding::bool::encode(tag, &text.parse().ok()?, bytes),
        Kind::Enum(choices) if is_quoted => {
            encoding::int32::encode(tag, &choices.get_value_by_name(&text)?.number(), bytes);
        }
        Kind::Enum(_) => encoding::int32::encode(tag, &integer(&text)?, bytes),
        Kind::String if is_quoted => encoding::string::encode(tag, &text.into_owned(), bytes),
        Kind::Bytes if is_quoted => encoding::bytes::encode(tag, &base64(&text)?, bytes),
        _ => return None,
    }
    Some(())
}

/// What [`encode_scalar`] takes for a `kind`, in words.
fn allowed(kind: &Kind) -> String {
    match kind {
        Kind::Int32 => "a whole number of 32 bits".into(),
        Kind::Int64 => "a whole number of 64 bits".into(),
        Kind::Uint32 => "a whole number of 32 bits, with no sign".into(),
        Kind::Uint64 => "a whole number of 64 bits, with no sign".into(),
        Kind::Double => "a number".into(),
        Kind::Bool => "true or false".into(),
        Kind::Enum(choices) => {
            let names: Vec<_> = choices.values().map(|value| value.name().to_owned()).collect();
            format!("one of {}", names.join(", "))
        }
        Kind::String => "a string, in quotes".into(),
        Kind::Bytes => "a string of base64, in quotes".into(),
        other => format!("left out, since no {other:?} can be read from JSON"),
    }
}

/// The text of a JSON string.
fn unquote(json: &str) -> Option<Cow<'_, str>> {
    if json.contains('\\') {
        return serde_json::from_str(json).ok();
    }
    Some(json.strip_prefix('"')?.strip_suffix('"')?.into())
}

/// Whether it is a number by JSON's grammar. Rust's parsers take more, such as `1_00` and `inf`.
fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| b"0123456789+-.eE".contains(&byte))
        && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// Exactly the number that is written, such as `12`, `12.0` or `1e18`, if it is whole and fits.
fn integer<T: TryFrom<i128>>(text: &str) -> Option<T> {
    if !is_number(text) {
        return None;
    }
    if let Ok(plain) = text.parse::<i128>() {
        return plain.try_into().ok();
    }
    let number = decimal(text).ok().filter(|number| number.is_integer())?;
    number.normalize().mantissa().try_into().ok()
}

/// Either alphabet, padded or not. Lines may be wrapped, as the `base64` command wraps them.
fn base64(text: &str) -> Option<Vec<u8>> {
    let digits: String = text.split_ascii_whitespace().collect();
    let digits = digits.trim_end_matches('=');
    STANDARD_NO_PAD.decode(digits).or_else(|_| URL_SAFE_NO_PAD.decode(digits)).ok()
}

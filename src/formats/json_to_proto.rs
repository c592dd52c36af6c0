//! ProtoJSON straight to Protobuf's bytes.
//!
//! A dynamic message would take hundreds of bytes for each `{}`. This builds nothing but its output,
//! so lists can be counted afterwards like any request's. No message contains itself, so the
//! descriptors bound the nesting.

use std::fmt::{self, Write};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use prost::encoding::{self as wire, WireType};
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::decimal::decimal;

/// The most characters of a key that an error quotes.
const QUOTED: usize = 60;

/// Why JSON is not the message that it should be.
#[derive(Debug)]
pub(crate) struct JsonError {
    /// The field at fault, or empty.
    pub path: String,
    pub cause: String,
}

/// Appends the encoded message to `bytes`. An unknown key is an error, so that no typo goes unseen.
pub(crate) fn transcode(
    json: &[u8],
    message: &MessageDescriptor,
    bytes: &mut Vec<u8>,
) -> Result<(), JsonError> {
    let (mut source, mut out) =
        (serde_json::Deserializer::from_slice(json), Output { bytes, path: String::new() });
    let read =
        source.deserialize_map(Fields { message, out: &mut out }).and_then(|()| source.end());
    read.map_err(|error| JsonError {
        path: out.path.trim_start_matches('.').into(),
        cause: error.to_string().chars().take(300).collect(),
    })
}

struct Output<'a> {
    bytes: &'a mut Vec<u8>,
    /// Where the reader is. An error leaves it so.
    path: String,
}

struct Fields<'a, 'b> {
    message: &'a MessageDescriptor,
    out: &'a mut Output<'b>,
}

impl<'de> Visitor<'de> for Fields<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let (outer, mut seen) = (self.out.path.len(), Vec::new());
        while let Some(key) = map.next_key::<String>()? {
            let Some(field) = self
                .message
                .get_field_by_json_name(&key)
                .or_else(|| self.message.get_field_by_name(&key))
            else {
                let known: Vec<_> =
                    self.message.fields().map(|field| field.json_name().to_owned()).collect();
                return Err(A::Error::custom(format_args!(
                    "the key {key:.QUOTED$} is unknown; the keys here are {}",
                    known.join(", ")
                )));
            };
            self.out.path.extend([".", field.name()]);
            if seen.contains(&field.number()) {
                return Err(A::Error::custom("it is given twice"));
            }
            seen.push(field.number());
            map.next_value_seed(Value {
                field: &field,
                is_list: field.is_list(),
                may_be_null: true,
                out: self.out,
            })?;
            self.out.path.truncate(outer);
        }
        Ok(())
    }
}

struct Value<'a, 'b> {
    field: &'a FieldDescriptor,
    is_list: bool,
    may_be_null: bool,
    out: &'a mut Output<'b>,
}

impl Value<'_, '_> {
    fn mismatch<E: Error>(&self) -> E {
        E::custom(format_args!("it must be {}", self as &dyn serde::de::Expected))
    }

    fn integer<E: Error>(self, number: i128) -> Result<(), E> {
        let (tag, bytes) = (self.field.number(), &mut *self.out.bytes);
        match (self.field.kind(), i32::try_from(number), i64::try_from(number)) {
            _ if self.is_list => return Err(self.mismatch()),
            (Kind::Int32 | Kind::Enum(_), Ok(number), _) => {
                wire::int32::encode(tag, &number, bytes)
            }
            (Kind::Int64, _, Ok(number)) => wire::int64::encode(tag, &number, bytes),
            (Kind::Double, ..) => wire::double::encode(tag, &(number as f64), bytes),
            _ => return Err(self.mismatch()),
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Value<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<(), D::Error> {
        source.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Value<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.field.kind() {
            _ if self.is_list => f.write_str("a list"),
            Kind::Message(_) => f.write_str("an object"),
            Kind::Enum(choices) => write!(
                f,
                "one of {}",
                choices
                    .values()
                    .map(|value| value.name().to_owned())
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
            Kind::Int32 => f.write_str("a whole number of 32 bits"),
            Kind::Int64 => f.write_str("a whole number of 64 bits"),
            Kind::Double => f.write_str("a number"),
            Kind::Bool => f.write_str("true or false"),
            Kind::Bytes => f.write_str("a string in base64"),
            _ => f.write_str("a string"),
        }
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        if self.may_be_null { Ok(()) } else { Err(self.mismatch()) }
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        if self.is_list || self.field.kind() != Kind::Bool {
            return Err(self.mismatch());
        }
        wire::bool::encode(self.field.number(), &value, self.out.bytes);
        Ok(())
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<(), E> {
        self.integer(number.into())
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<(), E> {
        self.integer(number.into())
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<(), E> {
        match self.field.kind() {
            Kind::Double if !self.is_list => {
                wire::double::encode(self.field.number(), &number, self.out.bytes)
            }
            // Past 2^53, a double may not be the number that was written.
            _ if number.fract() == 0.0 && number.abs() < 2f64.powi(53) => {
                return self.integer(number as i128);
            }
            _ => return Err(self.mismatch()),
        }
        Ok(())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        let tag = self.field.number();
        let written = match self.field.kind() {
            _ if self.is_list => None,
            Kind::Int32 | Kind::Int64 => {
                match decimal(text).ok().filter(|number| number.is_integer()) {
                    Some(number) => return self.integer(number.normalize().mantissa()),
                    None => None,
                }
            }
            Kind::Enum(choices) => choices
                .get_value_by_name(text)
                .map(|value| wire::int32::encode(tag, &value.number(), self.out.bytes)),
            Kind::Double => {
                text.parse().ok().map(|number| wire::double::encode(tag, &number, self.out.bytes))
            }
            Kind::String => Some(text.as_bytes().to_vec())
                .map(|text| wire::bytes::encode(tag, &text, self.out.bytes)),
            Kind::Bytes => {
                let digits = text.trim_end_matches('=');
                let decoded =
                    STANDARD_NO_PAD.decode(digits).or_else(|_| URL_SAFE_NO_PAD.decode(digits));
                decoded.ok().map(|bytes| wire::bytes::encode(tag, &bytes, self.out.bytes))
            }
            _ => None,
        };
        written.ok_or_else(|| self.mismatch())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        if !self.is_list {
            return Err(self.mismatch());
        }
        let outer = self.out.path.len();
        for index in 0usize.. {
            self.out.path.truncate(outer);
            write!(self.out.path, "[{index}]").map_err(A::Error::custom)?;
            if list
                .next_element_seed(Value {
                    field: self.field,
                    is_list: false,
                    may_be_null: false,
                    out: self.out,
                })?
                .is_none()
            {
                break;
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<(), A::Error> {
        let (Kind::Message(message), false) = (self.field.kind(), self.is_list) else {
            return Err(self.mismatch());
        };
        wire::encode_key(self.field.number(), WireType::LengthDelimited, self.out.bytes);
        let start = self.out.bytes.len();
        Fields { message: &message, out: self.out }.visit_map(map)?;
        // The length is known only now, and belongs in front.
        let end = self.out.bytes.len();
        wire::encode_varint((end - start) as u64, self.out.bytes);
        let length_bytes = self.out.bytes.len() - end;
        self.out.bytes[start..].rotate_right(length_bytes);
        Ok(())
    }
}

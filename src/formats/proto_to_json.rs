//! Protobuf's bytes straight to canonical ProtoJSON, for messages that prost has encoded.
//!
//! prost leaves out what ProtoJSON leaves out, and keeps a list's entries together. So each field can
//! be written as it comes, with no dynamic message in between.

use std::error::Error;
use std::io::Write;

use prost::encoding::{WireType, decode_key, decode_varint};
use prost_reflect::{DynamicMessage, Kind, MessageDescriptor};

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

/// Appends the JSON to `json`.
pub(crate) fn transcode(
    mut bytes: &[u8],
    message: &MessageDescriptor,
    json: &mut Vec<u8>,
) -> Outcome {
    // Maps and `Any` have forms of their own, and occur only in the small messages of other packages.
    if !message.full_name().starts_with("eggladder.") {
        return Ok(serde_json::to_writer(json, &DynamicMessage::decode(message.clone(), bytes)?)?);
    }
    json.push(b'{');
    let mut separator = "";
    while !bytes.is_empty() {
        let key = decode_key(&mut bytes)?;
        let field = message.get_field(key.0).ok_or("a field is not in its descriptor")?;
        let kind = field.kind();
        json.extend(
            [std::mem::replace(&mut separator, ","), "\"", field.json_name(), "\":"]
                .iter()
                .flat_map(|part| part.bytes()),
        );
        if !field.is_list() {
            value(&mut bytes, &kind, json)?;
            continue;
        }
        json.push(b'[');
        if key.1 == WireType::LengthDelimited && field.is_packed() {
            let mut packed = delimited(&mut bytes)?;
            while !packed.is_empty() {
                value(&mut packed, &kind, json)?;
                json.push(b',');
            }
        } else {
            loop {
                value(&mut bytes, &kind, json)?;
                json.push(b',');
                let mut rest = bytes;
                if rest.is_empty() || decode_key(&mut rest)? != key {
                    break;
                }
                bytes = rest;
            }
        }
        json.pop_if(|last| *last == b',');
        json.push(b']');
    }
    json.push(b'}');
    Ok(())
}

fn delimited<'a>(bytes: &mut &'a [u8]) -> Outcome<&'a [u8]> {
    let length = decode_varint(bytes)? as usize;
    Ok(bytes.split_off(..length).ok_or("a field is cut short")?)
}

fn value(bytes: &mut &[u8], kind: &Kind, json: &mut Vec<u8>) -> Outcome {
    match kind {
        Kind::Message(message) => transcode(delimited(bytes)?, message, json)?,
        Kind::String => serde_json::to_writer(json, str::from_utf8(delimited(bytes)?)?)?,
        Kind::Bool => serde_json::to_writer(json, &(decode_varint(bytes)? != 0))?,
        Kind::Int32 => serde_json::to_writer(json, &(decode_varint(bytes)? as i32))?,
        Kind::Int64 => write!(json, "\"{}\"", decode_varint(bytes)?.cast_signed())?,
        Kind::Enum(choices) => {
            let choice = choices
                .get_value(decode_varint(bytes)? as i32)
                .ok_or("a value is not in its enum")?;
            serde_json::to_writer(json, choice.name())?;
        }
        Kind::Double => match f64::from_le_bytes(
            bytes.split_off(..8).ok_or("a number is cut short")?.try_into()?,
        ) {
            number if number.is_finite() => serde_json::to_writer(json, &number)?,
            other => write!(json, "\"{}\"", other.to_string().replace("inf", "Infinity"))?,
        },
        other => return Err(format!("no response has a field of the kind {other:?}").into()),
    }
    Ok(())
}

//! Protobuf's bytes to canonical ProtoJSON, for messages that prost has encoded.
//!
//! prost leaves out what ProtoJSON leaves out, and keeps a list's entries together. So each field can
//! be written as it comes.

use std::error::Error;
use std::io::Write;

use base64::display::Base64Display;
use base64::engine::general_purpose::STANDARD;
use prost::Message;
use prost::encoding::{WireType, decode_key, decode_varint};
use prost_reflect::prost_types::{Any, Duration};
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

/// Appends the JSON of an encoded `message` to `json`.
pub(crate) fn write(bytes: &[u8], message: &MessageDescriptor, json: &mut Vec<u8>) -> Outcome {
    // The two well-known types that errors hold have forms of their own.
    if message.full_name() == "google.protobuf.Duration" {
        return Ok(write!(json, "\"{}\"", Duration::decode(bytes)?)?);
    }
    json.push(b'{');
    if message.full_name() == "google.protobuf.Any" {
        let any = Any::decode(bytes)?;
        let name = any.type_url.rsplit('/').next().unwrap_or_default();
        let held = message.parent_pool().get_message_by_name(name);
        json.extend(b"\"@type\":");
        serde_json::to_writer(&mut *json, &any.type_url)?;
        json.push(b',');
        members(&any.value, &held.ok_or("an Any holds an unknown type")?, json)?;
    } else {
        members(bytes, message, json)?;
    }
    close(b'}', json);
    Ok(())
}

/// Writes each field of a message as `"key":value,`.
fn members(mut bytes: &[u8], message: &MessageDescriptor, json: &mut Vec<u8>) -> Outcome {
    while !bytes.is_empty() {
        let (tag, wire_type) = decode_key(&mut bytes)?;
        let field = message.get_field(tag).ok_or("a field is not in its descriptor")?;
        json.push(b'"');
        json.extend(field.json_name().as_bytes());
        json.extend(b"\":");
        if field.is_packed() && wire_type == WireType::LengthDelimited {
            packed_list(delimited(&mut bytes)?, &field.kind(), json)?;
        } else if field.is_list() || field.is_map() {
            entries(&mut bytes, &field, json)?;
        } else {
            value(&mut bytes, &field.kind(), json)?;
        }
        json.push(b',');
    }
    Ok(())
}

/// Writes a list of numbers that follow one another with no keys between them.
fn packed_list(mut bytes: &[u8], kind: &Kind, json: &mut Vec<u8>) -> Outcome {
    json.push(b'[');
    while !bytes.is_empty() {
        value(&mut bytes, kind, json)?;
        json.push(b',');
    }
    close(b']', json);
    Ok(())
}

/// Writes a list or a map whose entries each have a key. The first key has been read.
fn entries(bytes: &mut &[u8], field: &FieldDescriptor, json: &mut Vec<u8>) -> Outcome {
    let kind = field.kind();
    json.push(if field.is_map() { b'{' } else { b'[' });
    loop {
        match &kind {
            Kind::Message(pair) if field.is_map() => map_entry(delimited(bytes)?, pair, json)?,
            _ => value(bytes, &kind, json)?,
        }
        json.push(b',');
        if !skip_key(bytes, field)? {
            break;
        }
    }
    close(if field.is_map() { b'}' } else { b']' }, json);
    Ok(())
}

/// Writes `"key":value`.
fn map_entry(mut bytes: &[u8], pair: &MessageDescriptor, json: &mut Vec<u8>) -> Outcome {
    let mut write_part = |field: FieldDescriptor, json: &mut Vec<u8>| {
        if skip_key(&mut bytes, &field)? {
            return value(&mut bytes, &field.kind(), json);
        }
        // A default is left out of the bytes, and zeros encode the default of every kind.
        value(&mut &[0; 8][..], &field.kind(), json)
    };
    if pair.map_entry_key_field().kind() != Kind::String {
        return Err("only a map with strings for keys can be written as JSON".into());
    }
    write_part(pair.map_entry_key_field(), json)?;
    json.push(b':');
    write_part(pair.map_entry_value_field(), json)
}

fn value(bytes: &mut &[u8], kind: &Kind, json: &mut Vec<u8>) -> Outcome {
    match kind {
        Kind::Message(message) => write(delimited(bytes)?, message, json)?,
        Kind::String => serde_json::to_writer(json, str::from_utf8(delimited(bytes)?)?)?,
        Kind::Bytes => write!(json, "\"{}\"", Base64Display::new(delimited(bytes)?, &STANDARD))?,
        Kind::Bool => serde_json::to_writer(json, &(decode_varint(bytes)? != 0))?,
        Kind::Int32 => serde_json::to_writer(json, &(decode_varint(bytes)? as i32))?,
        Kind::Uint32 => serde_json::to_writer(json, &(decode_varint(bytes)? as u32))?,
        Kind::Int64 => write!(json, "\"{}\"", decode_varint(bytes)?.cast_signed())?,
        Kind::Uint64 => write!(json, "\"{}\"", decode_varint(bytes)?)?,
        Kind::Enum(choices) => {
            let number = decode_varint(bytes)? as i32;
            match choices.get_value(number) {
                Some(choice) => serde_json::to_writer(json, choice.name())?,
                // A newer server may have sent it.
                None => serde_json::to_writer(json, &number)?,
            }
        }
        Kind::Double => {
            let bits = bytes.split_off(..8).ok_or("a number is cut short")?;
            match f64::from_le_bytes(bits.try_into()?) {
                f64::INFINITY => json.extend(b"\"Infinity\""),
                f64::NEG_INFINITY => json.extend(b"\"-Infinity\""),
                number if number.is_nan() => json.extend(b"\"NaN\""),
                number => serde_json::to_writer(json, &number)?,
            }
        }
        other => return Err(format!("no {other:?} can be written as JSON").into()),
    }
    Ok(())
}

/// Skips the next key if it is that of `field`, and says whether it was.
fn skip_key(bytes: &mut &[u8], field: &FieldDescriptor) -> Outcome<bool> {
    let mut rest = *bytes;
    if rest.is_empty() || decode_key(&mut rest)?.0 != field.number() {
        return Ok(false);
    }
    *bytes = rest;
    Ok(true)
}

/// Takes a length, and then that many bytes.
fn delimited<'a>(bytes: &mut &'a [u8]) -> Outcome<&'a [u8]> {
    let length = decode_varint(bytes)? as usize;
    Ok(bytes.split_off(..length).ok_or("a field is cut short")?)
}

/// Ends an object or a list, in place of the comma after its last entry.
fn close(bracket: u8, json: &mut Vec<u8>) {
    json.pop_if(|last| *last == b',');
    json.push(bracket);
}

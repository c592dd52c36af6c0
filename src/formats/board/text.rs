//! From the bytes of a file to text.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

const NOT_TEXT: &str = "it is not text in UTF-8, UTF-16 or a Windows code page";
/// The most bytes outside ASCII that a file in a code page may have.
const MOST_ACCENTS: usize = 8 << 20;

/// The text, with every line ending as `\n`.
pub(super) fn decode(bytes: &[u8]) -> Result<String, &'static str> {
    let encoding = match bytes {
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            return Err("it is a workbook or an archive; save the sheet as CSV");
        }
        _ if Encoding::for_bom(bytes).is_some() => UTF_8, // `decode` follows the mark.
        [1..=255, 0, ..] => UTF_16LE,
        [0, 1..=255, ..] => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        // Only titles and notes hold more than ASCII, so the exact code page does not matter.
        _ => WINDOWS_1252,
    };
    // Such a byte takes up to three in UTF-8.
    if encoding == WINDOWS_1252
        && bytes.iter().filter(|byte| !byte.is_ascii()).count() > MOST_ACCENTS
    {
        return Err(NOT_TEXT);
    }
    let (text, _, damaged) = encoding.decode(bytes);
    if damaged || text.contains('\0') {
        return Err(NOT_TEXT);
    }
    // Old Windows tools end a file with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\x1a');
    let mut clean = String::with_capacity(text.len());
    for (index, part) in text.split('\r').enumerate() {
        if index > 0 && !part.starts_with('\n') {
            clean.push('\n');
        }
        clean.push_str(part);
    }
    Ok(clean)
}

/// The line that holds an offset, from 1.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

/// The offset at which a line starts, counting lines from 1.
pub(super) fn start_of_line(text: &str, line: usize) -> usize {
    text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum()
}

/// A piece of the file, short enough for a message. It holds no backtick but the two around it.
pub(super) fn quoted(piece: &str) -> String {
    const MOST: usize = 40;
    let cut = if piece.chars().nth(MOST).is_some() { "..." } else { "" };
    format!("`{}{cut}`", piece.chars().take(MOST).collect::<String>().replace('`', "'"))
}

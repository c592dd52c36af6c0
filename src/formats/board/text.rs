//! From the bytes of a file to text, and back from an offset to a line.

/// The text, with every line ending as `\n`. What is not UTF-8, or UTF-16 after its byte order mark,
/// is replaced: only titles and notes hold more than ASCII.
pub(super) fn decode(bytes: &[u8]) -> Result<String, &'static str> {
    let mut text = encoding_rs::UTF_8.decode(bytes).0.into_owned();
    if text.contains('\0') {
        return Err("it is not text; save it in UTF-8, and a workbook as CSV");
    }
    // Files that were joined keep their marks, and old Windows tools end one with Ctrl-Z.
    text.retain(|c| c != '\u{feff}' && c != '\x1a');
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

/// The line that holds an offset, from 1.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

/// Where a slice of `text` starts.
pub(super) fn offset_in(text: &str, slice: &str) -> usize {
    slice.as_ptr().addr() - text.as_ptr().addr()
}

/// A piece of the file, for a message. It holds no backtick but the two around it.
pub(super) fn quoted(piece: &str) -> String {
    format!("`{}`", crate::words::quoted(piece).replace('`', "'"))
}

//! Reads the variable-length numbers in git's binary files.

/// Reads one number. Unlike in LEB128, each further byte also adds one.
pub fn read_varint(mut next_byte: impl FnMut() -> Option<u8>) -> Option<usize> {
    let mut byte = next_byte()?;
    let mut number = usize::from(byte & 0x7f);
    while byte & 0x80 != 0 {
        byte = next_byte()?;
        number = number.checked_add(1)?.checked_mul(0x80)? | usize::from(byte & 0x7f);
    }
    Some(number)
}

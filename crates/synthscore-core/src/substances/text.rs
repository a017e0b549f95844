//! Byte-pair coding: text at about two fifths of its size, of which any line can be read alone.

/// Gives `text` with each byte value that it lacks standing for a common string, and for each of
/// the 256 values its string. A newline stays a newline.
pub fn compress(mut text: Vec<u8>) -> (Vec<u8>, Vec<Vec<u8>>) {
    let mut strings: Vec<_> = (0..=u8::MAX).map(|byte| vec![byte]).collect();
    let unused: Vec<_> = (0..=u8::MAX).filter(|byte| !text.contains(byte)).collect();
    for code in unused {
        let mut counts = vec![0u32; 1 << 16];
        for pair in text.windows(2).filter(|pair| pair[0] != b'\n' && pair[1] != b'\n') {
            counts[usize::from(u16::from_be_bytes([pair[0], pair[1]]))] += 1;
        }
        let commonest = (0..=u16::MAX).max_by_key(|&pair| counts[usize::from(pair)]);
        let Some(pair) = commonest.filter(|&pair| counts[usize::from(pair)] > 0) else { break };
        let pair = pair.to_be_bytes();
        strings[usize::from(code)] = pair.map(|byte| &strings[usize::from(byte)][..]).concat();
        let (mut from, mut to) = (0, 0);
        while from < text.len() {
            let is_pair = text[from] == pair[0] && text.get(from + 1) == Some(&pair[1]);
            text[to] = if is_pair { code } else { text[from] };
            (from, to) = (from + 1 + usize::from(is_pair), to + 1);
        }
        text.truncate(to);
    }
    (text, strings)
}

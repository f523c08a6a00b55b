//! The invocation's stream. A handler must have released all of it by its return.

use crate::{sys, File};

wrap! {
    fn length() -> u32 = weir_stream_length();
    fn window() -> u32 = weir_window();
    fn buffer_end(position: u32) -> u32 = weir_buffer_end(position);
    /// Waits until the first `end` bytes have come, or all that there are, and returns how many that is.
    fn wait_for(end: u32) -> u32 = weir_stream_await(end);
    /// Frees the buffers that lie wholly below that position.
    fn release(end: u32) = weir_release(sys::weir_stream().wrapping_add(end as usize));
    fn release_all() = weir_release_all();
    /// Has a storage node fill the stream from `position`.
    fn read(position: u32, file: &File, offset: u64, length: u32) = weir_stream_read(position, file, offset, length);
}

/// Shows `visit` each buffer in place, as it arrives, and then releases it.
pub fn for_each_buffer(mut visit: impl FnMut(&[u8])) {
    let is_open_ended = length() == sys::MAX_STREAM_BYTES;
    let mut at = 0;
    loop {
        let end = if is_open_ended { wait_for(buffer_end(at)) } else { buffer_end(at).min(length()) };
        if end <= at {
            return release_all();
        }
        visit(unsafe { core::slice::from_raw_parts(sys::weir_stream().add(at as usize), (end - at) as usize) });
        release(end);
        at = end;
    }
}

/// Copies part of the stream, and releases all up to its end.
pub fn take(to: &mut [u8], position: u32) {
    unsafe { sys::weir_stream_take(to.as_mut_ptr(), position, to.len() as u32) }
}

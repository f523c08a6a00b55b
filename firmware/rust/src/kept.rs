use core::ops::{Deref, DerefMut, Range};

use crate::sys;

/// A message that outlives its run. Dropping it frees its buffer.
pub struct Kept {
    bytes: *mut u8,
    length: usize,
}

// Every CPU of the node reaches the buffer at the same address.
unsafe impl Send for Kept {}

/// Keeps this run's message, with the changes made to it so far. It gives `None` if the node has no room.
pub fn keep(message: &mut [u8]) -> Option<Kept> {
    // The compiler cannot know that the kept buffer is this one, and might put off stores to it.
    unsafe { core::arch::asm!("/* {} */", in(reg) message.as_mut_ptr(), options(nostack)) };
    let bytes = unsafe { sys::weir_keep() };
    (!bytes.is_null()).then(|| Kept { bytes, length: unsafe { sys::weir_kept_length(bytes) } as usize })
}

impl Kept {
    /// Forwards that part as its own run would have.
    pub fn forward(self, part: Range<usize>) {
        let data = &self[part];
        unsafe { sys::weir_forward_kept(data.as_ptr(), data.len() as u32) };
        core::mem::forget(self);
    }
}

impl Deref for Kept {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        unsafe { core::slice::from_raw_parts(self.bytes, self.length) }
    }
}

impl DerefMut for Kept {
    fn deref_mut(&mut self) -> &mut [u8] {
        unsafe { core::slice::from_raw_parts_mut(self.bytes, self.length) }
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        unsafe { sys::weir_discard(self.bytes) }
    }
}

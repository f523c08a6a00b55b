//! State that several runs share.

use core::cell::UnsafeCell;
use core::ops::{Deref, DerefMut};
use core::sync::atomic::AtomicU32;

use crate::sys;

fn words(first: *mut u32, count: usize) -> &'static [AtomicU32] {
    unsafe { core::slice::from_raw_parts(first.cast(), count) }
}

/// Fast memory that all handlers of the node share.
pub fn scratchpad() -> &'static [AtomicU32] {
    unsafe { words(sys::weir_scratchpad(), sys::weir_scratchpad_bytes() as usize / 4) }
}

/// Fast memory of the running team.
pub fn team_words() -> &'static [AtomicU32] {
    words(unsafe { sys::weir_team_words() }, sys::TEAM_WORDS)
}

/// Fast memory of the runs of one message.
pub fn message_state() -> &'static [AtomicU32] {
    words(unsafe { sys::weir_message_state() }, sys::MESSAGE_STATE_BYTES / 4)
}

/// Waits until the word differs from `value`, and returns it.
pub fn wait_while(word: &AtomicU32, value: u32) -> u32 {
    unsafe { sys::weir_wait_while(word.as_ptr(), value) }
}

/// A count of 64 bits, for which RV32 has no atomic type.
#[derive(Default)]
pub struct Counter(UnsafeCell<[u32; 2]>);

unsafe impl Sync for Counter {}

impl Counter {
    pub const fn new() -> Self {
        Self(UnsafeCell::new([0; 2]))
    }

    pub fn add(&self, amount: u32) {
        unsafe { sys::weir_counter_add(self.0.get().cast(), amount) }
    }

    pub fn read(&self) -> u64 {
        unsafe { sys::weir_counter_read(self.0.get().cast()) }
    }
}

/// A lock whose waiters give up their CPUs.
#[derive(Default)]
pub struct Mutex<T> {
    lock: AtomicU32,
    value: UnsafeCell<T>,
}

unsafe impl<T: Send> Sync for Mutex<T> {}

/// The value of a locked mutex. Dropping it unlocks that.
pub struct MutexGuard<'a, T> {
    lock: &'a AtomicU32,
    value: &'a UnsafeCell<T>,
}

impl<T> Mutex<T> {
    pub const fn new(value: T) -> Self {
        Self { lock: AtomicU32::new(0), value: UnsafeCell::new(value) }
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        unsafe { sys::weir_lock(self.lock.as_ptr()) };
        MutexGuard { lock: &self.lock, value: &self.value }
    }

    pub fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        unsafe { sys::weir_try_lock(self.lock.as_ptr()) }.then(|| MutexGuard { lock: &self.lock, value: &self.value })
    }
}

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        unsafe { &*self.value.get() }
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        unsafe { &mut *self.value.get() }
    }
}

impl<T> Drop for MutexGuard<'_, T> {
    fn drop(&mut self) {
        unsafe { sys::weir_unlock(self.lock.as_ptr()) }
    }
}

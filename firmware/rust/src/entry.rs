//! What the macros put in an image's tables.

use crate::sys;

/// A `struct weir_handler_entry`.
#[repr(C)]
pub struct Entry {
    function: unsafe extern "C" fn(*mut u8, u32),
    name: [u8; sys::HANDLER_NAME_BYTES],
}

impl Entry {
    pub const fn new(function: unsafe extern "C" fn(*mut u8, u32), text: &str) -> Self {
        assert!(text.len() < sys::HANDLER_NAME_BYTES, "the handler's name is too long");
        let mut name = [0; sys::HANDLER_NAME_BYTES];
        let mut at = 0;
        while at < text.len() {
            name[at] = text.as_bytes()[at];
            at += 1;
        }
        Self { function, name }
    }

    pub fn command_timer(&'static self, command: u32, key: u32, nanoseconds: u64) -> bool {
        let id = unsafe { sys::weir_id_of_entry(core::ptr::from_ref(self).cast()) };
        unsafe { sys::weir_command_timer(command | u32::from(id), key, nanoseconds) }
    }
}

#[doc(hidden)]
#[macro_export]
macro_rules! entry {
    ($name:ident, $call:expr) => {
        unsafe extern "C" fn weir_enter(message: *mut u8, length: u32) {
            let call: fn(&mut [u8]) = $call;
            call(unsafe { ::core::slice::from_raw_parts_mut(message, length as usize) })
        }
        #[used]
        #[unsafe(export_name = concat!("weir_entry_", stringify!($name)))]
        #[unsafe(link_section = ".weir_handlers")]
        static WEIR_ENTRY: $crate::entry::Entry = $crate::entry::Entry::new(weir_enter, stringify!($name));
    };
}

/// Defines a handler of any kind but a timer's: `fn name(message: &mut [u8]) { ... }`. The slice is its arguments, or
/// the packet that started it.
#[macro_export]
macro_rules! handler {
    ($(#[$attribute:meta])* fn $name:ident $parameters:tt $body:block) => {
        $(#[$attribute])*
        fn $name $parameters $body
        const _: () = { $crate::entry!($name, $name); };
    };
}

/// Defines a timer's handler: `fn name(key: u32) { ... }`. Its timers are then set with `name::start(key, delay_ns)`,
/// `name::repeat(key, period_ns)` and `name::cancel(key)`, which return whether the timer was running.
#[macro_export]
macro_rules! timer_handler {
    ($(#[$attribute:meta])* fn $name:ident $parameters:tt $body:block) => {
        $(#[$attribute])*
        fn $name $parameters $body
        #[allow(non_camel_case_types)]
        pub enum $name {}
        const _: () = {
            $crate::entry!($name, |key| $name(key.first_chunk().copied().map_or(0, u32::from_le_bytes)));
            #[allow(dead_code)]
            impl $name {
                pub fn start(key: u32, delay_ns: u64) -> bool {
                    WEIR_ENTRY.command_timer($crate::sys::TIMER_ONCE, key, delay_ns)
                }
                pub fn repeat(key: u32, period_ns: u64) -> bool {
                    WEIR_ENTRY.command_timer($crate::sys::TIMER_REPEAT, key, period_ns)
                }
                pub fn cancel(key: u32) -> bool {
                    WEIR_ENTRY.command_timer($crate::sys::TIMER_CANCEL, key, 0)
                }
            }
        };
    };
}

/// Defines a start-up hook: `fn name() { ... }`.
#[macro_export]
macro_rules! startup {
    ($(#[$attribute:meta])* fn $name:ident() $body:block) => {
        $(#[$attribute])*
        extern "C" fn $name() $body
        const _: () = {
            #[used]
            #[unsafe(export_name = concat!("weir_entry_", stringify!($name)))]
            #[unsafe(link_section = ".weir_startups")]
            static WEIR_ENTRY: extern "C" fn() = $name;
        };
    };
}

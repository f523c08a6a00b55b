//! The API of a Weir handler. Each function calls the one of `<weir/handler.h>` that has its name after `weir_`, and
//! that header has the details.
//!
//! ```ignore
//! weir::handler! {
//!     fn echo(message: &mut [u8]) {
//!         weir::reply(message);
//!     }
//! }
//! ```
#![no_std]

/// Safe functions that pass their arguments on. A slice after a semicolon becomes its address and length.
macro_rules! wrap {
    ($($(#[$doc:meta])* fn $name:ident($($parameter:ident: $type:ty),*) $(-> $result:ty)?
        = $function:ident($($argument:expr),* $(; $bytes:ident)?);)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name($($parameter: $type),*) $(-> $result)? {
            unsafe { $crate::sys::$function($($argument,)* $($bytes.as_ptr(), $bytes.len() as u32)?) }
        }
    )*};
}

#[doc(hidden)]
pub mod entry;
mod kept;
#[doc(hidden)]
pub mod runtime;
mod shared;
pub mod stream;
pub mod sys;

use core::ffi::CStr;

pub use kept::{keep, Kept};
pub use shared::{message_state, scratchpad, team_words, wait_while, Counter, Mutex, MutexGuard};
pub use sys::{ANY_CPU, HOST_PORT, NO_PORT};

pub type Node = u16;

/// A file on a storage node.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct File {
    pub size: u64,
    pub node: Node,
    pub number: u16,
}

/// A handler on one node.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Handler {
    pub node: Node,
    pub id: u8,
    pub cpus: u8,
}

/// A stream that a host has opened, for a handler to fill.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct StreamName {
    pub node: Node,
    pub low: u16,
    pub high: u32,
}

wrap! {
    /// Adds to a metric in result.json.
    fn metric(name: &CStr, amount: i64) = weir_metric(name.as_ptr(), amount);
    /// Prints the message, and ends the run as failed.
    fn fail(message: &CStr) -> ! = weir_fail(message.as_ptr());
    /// Ends the run because its input is bad.
    fn refuse(cause: &CStr) -> ! = weir_refuse(cause.as_ptr());
    /// A node or a multicast group. It ends the run if there is none.
    fn node_named(name: &CStr) -> Node = weir_node_named(name.as_ptr());
    /// A handler on this node. It ends the run if there is none.
    fn handler_named(name: &CStr) -> Handler = weir_handler_named(name.as_ptr());

    fn mtu() -> u32 = weir_mtu();
    /// The node that the handler runs on.
    fn this_node() -> Node = weir_self();
    fn cpu() -> u32 = weir_cpu();
    fn cpus() -> u32 = weir_cpus();
    fn most_invocations() -> u32 = weir_most_invocations();
    fn source() -> Node = weir_source();
    fn reply_queue() -> u16 = weir_reply_queue();
    /// Simulated time in nanoseconds.
    fn now() -> u64 = weir_now();

    fn team_rank() -> u32 = weir_team_rank();
    fn team_size() -> u32 = weir_team_size();
    fn turn_wait(turn: u32) = weir_turn_wait(turn);
    fn turn_pass(turn: u32) = weir_turn_pass(turn);

    fn send(to: Node, queue: u16, data: &[u8]) = weir_send(to, queue; data);
    fn send_part(to: Node, queue: u16, data: &[u8]) = weir_send_part(to, queue; data);
    fn reply(data: &[u8]) = weir_reply(; data);
    fn reply_part(data: &[u8]) = weir_reply_part(; data);
    fn send_through(handler: Handler, to: Node, queue: u16, data: &[u8]) = weir_send_through(handler, to, queue; data);
    fn invoke(handler: Handler, cpu: u8, args: &[u8]) = weir_invoke(handler, cpu; args);
    fn invoke_with_queue(handler: Handler, cpu: u8, queue: u16, args: &[u8])
        = weir_invoke_with_queue(handler, cpu, queue; args);
    fn feed(to: StreamName, position: u32, data: &[u8]) = weir_feed(to, position; data);
    fn feed_end(to: StreamName, position: u32) = weir_feed_end(to, position);
    fn write(file: &File, offset: u64, data: &[u8]) = weir_write(file, offset; data);
    fn reply_when_written(file: &File) = weir_reply_when_written(file);

    fn destination() -> Node = weir_destination();
    fn redirect(to: Node, queue: u16) = weir_redirect(to, queue);
    /// Sends to where the message is bound. A part of the message itself goes with no copy.
    fn forward(data: &[u8]) = weir_forward(; data);
    fn forward_part(data: &[u8]) = weir_forward_part(; data);
    fn ports() -> u32 = weir_ports();
    fn neighbour(port: u32) -> Node = weir_neighbour(port);
    fn ingress() -> u32 = weir_ingress();
    fn set_egress(port: u32) = weir_set_egress(port);
    fn is_congested() -> bool = weir_is_congested();
    fn set_reliable(is_reliable: bool) = weir_set_reliable(is_reliable);

    fn message_offset() -> u32 = weir_message_offset();
    fn is_last_packet() -> bool = weir_is_last_packet();
    fn most_kept() -> u32 = weir_most_kept();

    /// The size of a region that the host has registered, or 0.
    fn host_bytes(region: u32) -> u32 = weir_host_bytes(region);
    fn host_write(region: u32, offset: u32, data: &[u8]) = weir_host_write(region, offset; data);
}

pub fn host_read(region: u32, offset: u32, to: &mut [u8]) {
    unsafe { sys::weir_host_read(region, offset, to.as_mut_ptr(), to.len() as u32) }
}

/// The VALUE of NAME=VALUE in the node's `settings`, or else `otherwise`. It searches, so call it at start-up.
pub fn setting(name: &CStr, otherwise: &'static CStr) -> &'static CStr {
    unsafe { CStr::from_ptr(sys::weir_setting(name.as_ptr(), otherwise.as_ptr())) }
}

pub fn find_node(name: &CStr) -> Option<Node> {
    let mut node = 0;
    unsafe { sys::weir_find_node(name.as_ptr(), &mut node) }.then_some(node)
}

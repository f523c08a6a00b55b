//! The C functions of `<weir/handler.h>`, as they are. That header says what each does.

use core::ffi::{c_char, c_void};

use crate::{File, Handler, Node, StreamName};

pub const ANY_CPU: u8 = 0xff;
pub const HANDLER_NAME_BYTES: usize = 60;
pub const HOST_PORT: u32 = 0xfffe;
pub const NO_PORT: u32 = 0xffff;
pub const MAX_STREAM_BYTES: u32 = 0x70000000;
pub const MESSAGE_STATE_BYTES: usize = 64;
pub const TEAM_WORDS: usize = 15;
pub const TIMER_CANCEL: u32 = 0x000;
pub const TIMER_ONCE: u32 = 0x100;
pub const TIMER_REPEAT: u32 = 0x200;

extern "C" {
    pub fn weir_metric(name: *const c_char, amount: i64);
    pub fn weir_fail(message: *const c_char) -> !;
    pub fn weir_refuse(cause: *const c_char) -> !;
    pub fn weir_find_node(name: *const c_char, node: *mut Node) -> bool;
    pub fn weir_node_named(name: *const c_char) -> Node;
    pub fn weir_counter_add(counter: *mut u32, amount: u32);
    pub fn weir_counter_read(counter: *const u32) -> u64;
    pub fn weir_wait_while(word: *const u32, value: u32) -> u32;

    pub fn weir_mtu() -> u32;
    pub fn weir_self() -> Node;
    pub fn weir_cpu() -> u32;
    pub fn weir_cpus() -> u32;
    pub fn weir_most_invocations() -> u32;
    pub fn weir_source() -> Node;
    pub fn weir_args_length() -> u32;
    pub fn weir_reply_queue() -> u16;
    pub fn weir_handler_named(name: *const c_char) -> Handler;
    pub fn weir_setting(name: *const c_char, otherwise: *const c_char) -> *const c_char;

    pub fn weir_stream() -> *mut u8;
    pub fn weir_window() -> u32;
    pub fn weir_stream_length() -> u32;
    pub fn weir_buffer_end(position: u32) -> u32;
    pub fn weir_release(end: *const u8);
    pub fn weir_release_all();
    pub fn weir_stream_await(end: u32) -> u32;
    pub fn weir_stream_take(to: *mut u8, position: u32, length: u32);
    pub fn weir_stream_read(position: u32, file: *const File, offset: u64, length: u32);

    pub fn weir_team_rank() -> u32;
    pub fn weir_team_size() -> u32;
    pub fn weir_team_words() -> *mut u32;
    pub fn weir_turn_wait(turn: u32);
    pub fn weir_turn_pass(turn: u32);
    pub fn weir_scratchpad() -> *mut u32;
    pub fn weir_scratchpad_bytes() -> u32;

    pub fn weir_send_buffer() -> *mut u8;
    pub fn weir_send(to: Node, queue: u16, data: *const u8, length: u32);
    pub fn weir_send_part(to: Node, queue: u16, data: *const u8, length: u32);
    pub fn weir_reply(data: *const u8, length: u32);
    pub fn weir_reply_part(data: *const u8, length: u32);
    pub fn weir_send_through(handler: Handler, to: Node, queue: u16, data: *const u8, length: u32);
    pub fn weir_invoke(handler: Handler, cpu: u8, args: *const u8, length: u32);
    pub fn weir_invoke_with_queue(handler: Handler, cpu: u8, reply_queue: u16, args: *const u8, length: u32);
    pub fn weir_feed(to: StreamName, position: u32, data: *const u8, length: u32);
    pub fn weir_feed_end(to: StreamName, position: u32);
    pub fn weir_write(file: *const File, offset: u64, data: *const u8, length: u32);
    pub fn weir_reply_when_written(file: *const File);

    pub fn weir_destination() -> Node;
    pub fn weir_redirect(to: Node, queue: u16);
    pub fn weir_forward(data: *const u8, length: u32);
    pub fn weir_forward_part(data: *const u8, length: u32);
    pub fn weir_ports() -> u32;
    pub fn weir_neighbour(port: u32) -> Node;
    pub fn weir_ingress() -> u32;
    pub fn weir_set_egress(port: u32);
    pub fn weir_is_congested() -> bool;
    pub fn weir_set_reliable(is_reliable: bool);

    pub fn weir_message_offset() -> u32;
    pub fn weir_is_last_packet() -> bool;
    pub fn weir_message_state() -> *mut u32;

    pub fn weir_keep() -> *mut u8;
    pub fn weir_most_kept() -> u32;
    pub fn weir_kept_length(kept: *const u8) -> u32;
    pub fn weir_discard(kept: *const u8);
    pub fn weir_forward_kept(data: *const u8, length: u32);

    pub fn weir_now() -> u64;
    pub fn weir_command_timer(command: u32, key: u32, nanoseconds: u64) -> bool;
    pub fn weir_id_of_entry(entry: *const c_void) -> u8;

    pub fn weir_lock(lock: *mut u32);
    pub fn weir_try_lock(lock: *mut u32) -> bool;
    pub fn weir_unlock(lock: *mut u32);

    pub fn weir_host_bytes(region: u32) -> u32;
    pub fn weir_host_write(region: u32, offset: u32, data: *const u8, length: u32);
    pub fn weir_host_read(region: u32, offset: u32, to: *mut u8, length: u32);
}
